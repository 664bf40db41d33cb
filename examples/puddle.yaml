# statrl sweep examples/puddle.yaml --plugin examples/puddle.py
title: Tile coding learns to walk around a puddle
env: puddle
agents:
  Sarsa: {type: sarsa, alpha: 0.3/8, value: {type: linear, features: tiles}}
runs: 50
episodes: 300
figures:
  - {y: return, ylim: [-400, 0]}
  - {kind: heatmap, x: x, y: y}
