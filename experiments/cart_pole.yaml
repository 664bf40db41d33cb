title: Neural policy gradients on cart-pole, each with its own tuning
lecture: RL algorithms
topic: Policy gradients
order: 1540
source: Barto, Sutton & Anderson (1983), with the physics of Gymnasium's CartPole-v1
description: Three ways to train a network of 32 units. Gymnasium counts a return of 475 as solved.
departures: [There is no canonical curve. The step sizes were chosen with other seeds than this one.]
env: cart_pole
agents:
  REINFORCE:
    type: reinforce
    actor: &adam {type: mlp, features: &inputs {type: inputs, scale: [1, 1, 10, 1]}, spread: 0.7, optimizer: adam}
    update: episode
    alpha: 0.003
    runs: 200  # a third of them end below 475, so its median needs more
  With baseline:
    type: reinforce
    actor: *adam
    update: episode
    alpha: 0.002
    critic: &plain {type: mlp, features: *inputs, spread: 0.7}
    critic_alpha: 0.00003
  Actor-critic: {type: actor_critic, actor: *plain, critic: *plain, alpha: 0.0003, critic_alpha: 0.001}
runs: 50
episodes: 1500
points: 75
score: {last: 50}
metrics: [return]
figures:
  - {show: median, lines: [{value: 475, label: solved}]}
expect:
  - {statistic: median, at_least: 475, basis: chosen, note: Gymnasium's threshold; no paper says that these agents reach it}
