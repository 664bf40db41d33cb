title: With four features, Pacman wins within a few games
lecture: RL algorithms
topic: Function approximation
order: 1420
source: Berkeley CS188, reinforcement learning project; the Pacman slides of UCSB CS292F, lecture 5
description: >
  The same Q-learning that fails with a table learns four weights instead, so that what one state teaches
  carries over to all that are like it. The features are a constant, the ghosts within a step, whether the
  move eats a dot in safety, and the distance to the nearest dot.
departures:
  - The game is written from its rules, and is not Berkeley's engine.
  - The large maze is our own. Like the source's, it is 20 by 11, with two ghosts and two capsules.
  - Curves are means over 100 runs, where the source shows one.
env: pacman
agents:
  Q-learning: {type: q_learning, value: linear}
params: {alpha: 0.2, epsilon: 0.05}
gamma: 0.8
sweep:
  env.maze: [medium, large]
runs: 100
episodes: 50
points: [1, 2, 3, 5, 10, 20, 30, 40, 50]
metrics: [test_won, test_return]
record: {trajectory: [0, 50], runs: 1, steps: 250}
figures:
  - {y: test_won, color: env.maze, colors: {medium: red, large: green}, percent: true, xscale: linear}
  - {kind: replay}
expect:
  - where: {env.maze: medium}
    metric: test_won
    episode: 50
    at_least: 0.95
    basis: chosen
    note: the source says that it wins nearly always
  - where: {env.maze: medium}
    metric: test_return
    episode: 50
    value: 527.6
    within: 1
    basis: chosen
    note: the mean of 100 test games in Berkeley's engine, which cannot be shipped
  - where: {env.maze: large}
    metric: test_won
    episode: 50
    at_least: 0.75
    basis: chosen
    note: Berkeley's engine won 44 of 50 games in its own maze of this size
