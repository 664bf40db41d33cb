title: LSTD and TD(0) on Boyan's chain
lecture: RL algorithms
topic: Function approximation
order: 1480
source: Boyan (2002), Technical update, least-squares temporal difference learning
description: Four features can represent the true values exactly. LSTD, with no step size, gets there on less data than TD.
departures:
  - Lambda is 0, as in the lecture; the paper uses 0.4.
  - State 0 is visited and then ends the episode with nothing, so that errors are over all 13 states.
env: boyan_chain
agents:
  LSTD: {type: lstd, ridge: 1e-6, runs: 600}
  TD: {type: td_prediction, value: linear, alpha: {type: by_episode, start: 0.1, offset: 100}}
  "TD, slower decay": {type: td_prediction, value: linear, alpha: {type: by_episode, start: 0.1, offset: 1000}}
  "TD, small steps": {type: td_prediction, value: linear, alpha: {type: by_episode, start: 0.01, offset: 1000}}
runs: 200
episodes: 10_000
points: {count: 41, log: true}
score: last
metrics: [rms_error]
record: {weights: [10_000]}
figures:
  - {xscale: log, yscale: log}
expect:
  - {episode: 0, value: 14.142, within: 0.0005, basis: exact}
  - {table: weights, where: {agent: LSTD}, by: weight, value: {1: -24, 2: -16, 3: -8, 4: 0}, within: 0.001, basis: exact}
  - {where: {agent: LSTD}, by: episode, value: {1: 1.649, 10: 0.514}, within: 0.02, basis: simulated,
     program: independent/boyan_lstd.py}
  - {where: {agent: LSTD}, by: episode, value: {100: 0.1603, 1000: 0.0513}, within: 0.002, basis: simulated,
     program: independent/boyan_lstd.py}
  - {where: {agent: [TD, "TD, slower decay", "TD, small steps"]}, episode: 100, above: {agent: LSTD}, basis: chosen,
     note: the paper shows this for lambda 0.4}
