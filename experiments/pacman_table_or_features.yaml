title: In the same maze, four features win and a table loses
lecture: RL algorithms
topic: Function approximation
order: 1425
source: Berkeley CS188, reinforcement learning project; the Pacman slides of UCSB CS292F, lecture 5
description: >-
  The rule, its settings and the medium maze are the same. Only the function that holds Q differs.
departures:
  - The game is written from its rules, and is not Berkeley's engine.
env: {type: pacman, maze: medium}
agents:
  Table: q_learning
  Four features: {type: q_learning, value: linear}
params: {alpha: 0.2, epsilon: 0.05}
gamma: 0.8
runs: 40
episodes: 1000
points: [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000]
score: last
test_episodes: 25
metrics: [test_won]
figures:
  - {xscale: log, xlabel: Training games, percent: true}
expect:
  - {where: {agent: Four features}, episode: [50, 1000], statistic: median, at_least: 0.95, basis: chosen,
     note: the source says that it wins nearly always}
  - {where: {agent: Table}, at_most: 0.1, basis: chosen, note: the source expects a loss in nearly every test game}
  - {where: {agent: Four features}, episode: 10, above: {agent: Table, episode: 1000}, basis: chosen}
