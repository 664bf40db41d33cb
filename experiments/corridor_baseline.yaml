title: A baseline lets REINFORCE take steps 16 times as large
lecture: RL algorithms
topic: Policy gradients
order: 1530
source: Sutton & Barto (2018), Figure 13.2
description: One learned number as the baseline cuts the variance enough for a step size 16 times larger.
departures:
  - "The book states no first policy and no cap; these are as in corridor_reinforce. 2,000 runs rather than 100."
  - >-
    With the baseline, about 1 run in 400 collapses, which puts the true mean near -17 at episode 50 and -14 at
    episode 100. The book's 100 runs show no collapse, so its curve is set against our median.
env: short_corridor
agents:
  REINFORCE: {type: reinforce, alpha: 2^-13}
  With baseline:
    type: reinforce
    alpha: 2^-9
    critic: {type: linear, features: {type: aggregation, groups: 1}}
    critic_alpha: 2^-6
params:
  actor: {type: linear, initial: [1.47, -1.47]}
runs: 2000
episodes: 1000
points: 100
metrics: [return]
figures:
  - {ylim: [-90, 0], lines: [{value: -11.656854, label: Best policy}]}
expect:
  - {where: {agent: With baseline}, statistic: median, by: episode, value: {50: -13, 100: -12, 500: -12, 1000: -12}, within: 1, basis: published}
  - {where: {agent: With baseline}, statistic: median, by: episode, value: {20: -25.3, 50: -13.8, 100: -11.9}, within: 0.15, basis: simulated,
     program: independent/short_corridor.py}
  - {where: {agent: With baseline}, episode: 1000, statistic: median, value: -11.66, within: 0.5, basis: exact}
  - {where: {agent: With baseline}, episode: [50, 100, 200], statistic: median, above: {agent: REINFORCE}, basis: published}
