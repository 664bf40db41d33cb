title: REINFORCE on the short corridor
lecture: RL algorithms
topic: Policy gradients
order: 1520
source: Sutton & Barto (2018), Figure 13.1
description: >-
  The largest step size levels off far below the optimum because a few runs collapse to a nearly deterministic
  policy that never arrives. The typical run does best with it.
departures:
  - The book states no first policy. Its curves start where right has probability 0.05.
  - Episodes are cut at 1,000 steps, without which a collapsed run would not end.
  - "12,000 runs rather than 100, since each collapse among 100 would move the mean by 10."
  - >-
    For that reason the largest step size is not held to the book's -59 and -50 at episodes 50 and 100. Ours are
    -65 and -54, as are an independent program's.
env: short_corridor
agents:
  REINFORCE: {type: reinforce, actor: {type: linear, initial: [1.47, -1.47]}}
sweep:
  alpha: [2^-12, 2^-13, 2^-14]
runs: 12_000
episodes: 1000
points: 100
score: {last: 100}
metrics: [return, capped]
figures:
  - {x: episode, y: return, color: alpha, ylim: [-90, 0], lines: [{value: -11.656854, label: Best policy}]}
  - {x: episode, y: return, name: median, title: The typical run, color: alpha, show: median, ylim: [-90, 0], lines: [{value: -11.656854, label: Best policy}]}
  - {x: episode, y: capped, name: collapsed, title: Runs that have collapsed, color: alpha, percent: true}
expect:
  # A point is the mean of the ten episodes up to it, so where the curve is steep two points centre on the book's.
  - {metric: return, where: {alpha: 2^-13}, episode: {from: 50, to: 60}, value: -45, within: 3.5, basis: published}
  - {metric: return, where: {alpha: 2^-13}, episode: {from: 100, to: 110}, value: -31, within: 3.5, basis: published}
  - {metric: return, where: {alpha: 2^-13}, by: episode, value: {200: -23, 400: -17, 600: -15, 980: -13}, within: 3.5, basis: published}
  - {metric: return, where: {alpha: 2^-14}, by: episode, value: {50: -60, 100: -45, 200: -33, 400: -24, 600: -20, 980: -15.5}, within: 2.5, basis: published}
  - {metric: return, where: {alpha: 2^-12}, by: episode, value: {200: -45, 400: -43, 600: -42, 980: -43}, within: 2.5, basis: published}
  - {metric: capped, where: {alpha: 2^-12}, value: 0.031, within: 0.003, basis: simulated,
     program: independent/short_corridor.py}
  - {metric: return, where: {alpha: 2^-12}, by: episode, value: {50: -65.1, 100: -54.1}, within: 2.5, basis: simulated,
     program: independent/short_corridor.py}
