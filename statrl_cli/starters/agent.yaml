# Run it with: statrl sweep NAME.yaml --plugin rule.py
# Check it with: statrl verify NAME.yaml --plugin rule.py
title: My rule against Q-learning
env: cliff_walking
agents:
  Mine: cautious_q
  Q-learning: q_learning
params: {alpha: 0.5, epsilon: 0.1}
runs: 500
episodes: 300
figures:
  - {y: return, ylim: [-100, 0], lines: [best_epsilon_greedy]}
