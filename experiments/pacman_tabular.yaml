title: A table masters a tiny maze, and fails in one a little larger
lecture: RL algorithms
topic: Function approximation
order: 1410
source: Berkeley CS188, reinforcement learning project; the Pacman videos of UCSB CS292F, lecture 5
description: >
  Tabular Q-learning plays 2,000 games in each maze. The small one has few enough states to meet each many
  times. In the medium one nearly every state is new, and a table knows nothing of a state that it has not met.
departures:
  - The game is written from its rules, and is not Berkeley's engine.
  - Curves are means over 100 runs, where the source shows one.
env: pacman
agents:
  Q-learning: q_learning
params: {alpha: 0.2, epsilon: 0.05}
gamma: 0.8
sweep:
  env.maze: [small, medium]
runs: 100
episodes: 2000
points: 20
metrics: [return, test_won, test_return]
record: {trajectory: [100, 2000], runs: 1, steps: 100}
figures:
  - {y: [return, test_won], color: env.maze, colors: {small: blue, medium: red}}
  - {kind: replay}
expect:
  - {where: {env.maze: small}, metric: test_won, episode: 2000, at_least: 0.9, basis: published}
  - where: {env.maze: small}
    metric: return
    episode: 900
    at_most: 0
    basis: published
    note: the mean of 100 training games turns positive after 1,000 to 1,400 games
  - {where: {env.maze: small}, metric: return, episode: 1400, at_least: 0, basis: published}
  - {where: {env.maze: small}, metric: return, episode: 2000, at_least: 100, at_most: 350, basis: published}
  - where: {env.maze: medium}
    metric: return
    episode: [500, 1000, 1500, 2000]
    at_most: 0
    basis: published
    note: the training mean stays negative
  - where: {env.maze: medium}
    metric: test_won
    episode: 2000
    at_most: 0.1
    basis: chosen
    note: the source expects a loss in nearly every test game
