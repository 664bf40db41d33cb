title: Blackjack by Monte Carlo control with exploring starts
lecture: RL algorithms
topic: Monte Carlo
order: 1220
source: Sutton & Barto (2018), Figure 5.2
description: The learned policy beside the exact one. They differ only where hitting and sticking nearly tie.
departures:
  - A natural counts as an ordinary 21.
  - The first policy is random, since all estimates tie at 0. The book's sticks on 20 and 21.
env: blackjack
agents:
  Monte Carlo: {type: mc_control, exploring_starts: true}
  Exact: policy_iteration
runs: 20
episodes: 2_000_000
points: {count: 30, log: true}
score: last
metrics: [policy_value]
figures:
  - {kind: heatmap, of: action, x: dealer_card, y: player_sum, panels: [usable_ace, agent], xticks: {1: A}}
  - {name: learning, where: {agent: Monte Carlo}, title: The true value of the greedy policy, lines: [optimal]}
expect:
  - {where: {agent: Exact}, value: -0.046556, within: 5e-7, basis: exact}
  - {where: {agent: Monte Carlo}, value: -0.046556, within: 0.001, basis: exact}
  # The smallest sums on which the book's policy sticks, and the largest on which it hits.
  - table: policy
    where:
      agent: Exact
      action: stick
      state: ["17,1,hard", "13,2,hard", "13,3,hard", "12,4,hard", "12,6,hard", "17,7,hard", "17,10,hard",
              "19,1,usable", "18,2,usable", "18,8,usable", "19,9,usable", "19,10,usable"]
    value: 1
    basis: published
  - table: action_values
    where: {agent: Exact, action: hit, state: ["16,1,hard", "12,2,hard", "12,3,hard", "16,7,hard", "16,10,hard", "18,1,usable", "17,2,usable", "18,9,usable"]}
    above: {action: stick}
    basis: published
