title: Ordinary and weighted importance sampling
lecture: Fitted value functions and fitted dynamic programming
topic: Offline data
order: 2430
source: Sutton & Barto (2018), Figure 5.3
description: >-
  The value of one blackjack state under the policy that sticks on 20, from games that hit or stick at random.
  The weighted estimate is biased, but much better at first.
departures: ["10,000 runs rather than 100, and errors are from the exact value, -0.277204."]
env: {type: blackjack, start: "13,2,usable"}
agents:
  Ordinary: {type: importance_sampling, average: ordinary}
  Weighted: {type: importance_sampling, average: weighted}
params: {policy: stick_on_20, behaviour: uniform}
runs: 10_000
episodes: 10_000
points: {count: 41, log: true}
score: last
metrics: [start_squared_error]
figures:
  - {xscale: log, ylim: [0, 5]}
expect:
  - {table: values, where: {state: "13,2,usable"}, statistic: exact, value: -0.277204, within: 5e-7, basis: exact}
  - {table: values, where: {agent: Ordinary, state: "13,2,usable"}, value: -0.277204, basis: exact, note: it is unbiased}
  - {where: {agent: Ordinary}, episode: 1, at_least: 5, basis: published}
  - {where: {agent: Ordinary}, episode: 10, value: 1.2, within: 0.2, basis: published}
  - {where: {agent: Ordinary}, episode: 100, value: 0.125, within: 0.025, basis: published}
  # The book's 100 runs give about 0.25, 0.6 and 0.1, each +-20%.
  - {where: {agent: Weighted}, by: episode, value: {1: 0.1924, 6: 0.4763, 10: 0.5145}, within: 0.004, basis: simulated,
     program: independent/blackjack_off_policy.py}
  - {episode: 100, by: agent, value: {Ordinary: 0.1016, Weighted: 0.0898}, within: 0.0012, basis: simulated,
     program: independent/blackjack_off_policy.py}
  - {episode: 1000, at_most: 0.02, basis: published}
