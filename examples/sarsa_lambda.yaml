# statrl sweep examples/sarsa_lambda.yaml --plugin examples/sarsa_lambda.py
title: Traces speed up Sarsa in the windy gridworld
env: windy_gridworld
agents:
  Sarsa: sarsa
  Sarsa(lambda): sarsa_lambda
params: {alpha: 0.5, epsilon: 0.1}
runs: 100
steps: 8000
score: last
metrics: [episodes_completed]
