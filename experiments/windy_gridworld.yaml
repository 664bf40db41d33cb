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
  # The book shows one run, so each allowance is two standard deviations of a run.
  - {step: 6000, value: 76, within: 11, basis: published}
  - {step: 7850, value: 170, within: 19, basis: published}
  - step: 4000
    value: 20
    within: 6
    basis: published
    miss: >-
      By step 4,000 our runs finish 34 episodes, give or take 3, and the book's one run about 20, read by eye.
      An independent program also gets 34. We do not know why the book's run starts so slowly.
  - {by: step, value: {2000: 7.21, 4000: 34.15, 6000: 82.1, 8000: 160.05}, within: 0.4, basis: simulated,
     program: independent/gridworlds.py}
  - {table: values, where: {state: "3,0"}, statistic: exact, value: -15, basis: published}
