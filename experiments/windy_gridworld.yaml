title: Sarsa in the windy gridworld
lecture: RL algorithms
topic: Temporal differences
order: 1320
source: Sutton & Barto (2018), Example 6.5
description: >-
  The curve's rising slope shows the goal being reached ever sooner. The shortest path takes 15 steps, and
  exploring adds about two.
departures: [The book shows one run; this is the mean of many.]
env: windy_gridworld
agents:
  Sarsa: {type: sarsa, alpha: 0.5, epsilon: 0.1}
runs: 1000
steps: 8000
points: 160
score: last
metrics: [episodes_completed]
record: {trajectory: [8000], runs: 100, steps: 30}
figures:
  - {y: episodes_completed}
  - {kind: grid, name: path, title: "Greedy routes after 8,000 steps: many do not yet reach the goal", path: true}
expect:
  # The book's one run is within about 20 episodes of a typical one.
  - {by: step, value: {4000: 20, 6000: 76, 7850: 170}, within: 20, basis: published}
  - {table: values, where: {state: "3,0"}, statistic: exact, value: -15, basis: published}
