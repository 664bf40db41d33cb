title: Sarsa and Q-learning on the cliff walk
lecture: RL algorithms
topic: Temporal differences
order: 1330
source: Sutton & Barto (2018), Example 6.6
description: >-
  Q-learning learns the shortest path, along the edge, and pays for it whenever it explores. Sarsa learns the
  values of the policy that it follows, exploration included, and keeps away.
departures:
  - The book gives no step size, run count or smoothing. A step size of 0.5 matches its curves.
  - Sarsa's greedy path depends on the seed, so the most common one is drawn.
env: cliff_walking
agents:
  Sarsa: sarsa
  Q-learning: q_learning
params: {alpha: 0.5, epsilon: 0.1}
runs: 5000
episodes: 500
score: {last: 400}
metrics: [return]
record: {trajectory: [500], runs: 200, steps: 30}
figures:
  - {y: return, ylim: [-100, 0], smooth: 9, lines: [best_epsilon_greedy, epsilon_greedy]}
  - {kind: grid, name: paths, title: The greedy paths after 500 episodes, path: true}
expect:
  - {metric: return, by: agent, value: {Sarsa: -25.6, Q-learning: -47.4}, within: 4, basis: published}
  - {metric: return, by: agent, value: {Sarsa: -27.68, Q-learning: -49.91}, within: 0.2, basis: simulated,
     program: independent/gridworlds.py}
  - {table: values, where: {agent: Q-learning, state: "3,0"}, value: -13, within: 0.001, basis: exact}
  - table: action_values
    where: {agent: Q-learning, state: "3,0"}
    statistic: exact
    by: action
    value: {up: -13, down: -14, left: -14, right: -113}
    basis: exact
