"""Sarsa and Q-learning on the cliff, and Sarsa in the wind (Sutton & Barto, Examples 6.6 and 6.5)."""

import numpy as np
from common import epsilon_greedy, show

RUNS, ALPHA, EPSILON = 4000, 0.5, 0.1
DOWN, RIGHT = np.array([-1, 1, 0, 0]), np.array([0, 0, -1, 1])
WIND = np.array([0, 0, 0, 1, 1, 1, 2, 2, 1, 0])


def cliff(row, column, action):
    row, column = np.clip(row + DOWN[action], 0, 3), np.clip(column + RIGHT[action], 0, 11)
    fell = (row == 3) & (column > 0) & (column < 11)
    return row, np.where(fell, 0, column), np.where(fell, -100.0, -1.0), (row == 3) & (column == 11)


def windy(row, column, action):
    row, column = np.clip(row + DOWN[action] - WIND[column], 0, 6), np.clip(column + RIGHT[action], 0, 9)
    return row, column, -1.0, (row == 3) & (column == 7)


def learn(move, on_policy):
    """After each step, yields every run's episode number and reward, and whether that episode has ended."""
    q, run, episode = np.zeros((RUNS, 7, 12, 4)), np.arange(RUNS), np.ones(RUNS, int)
    row, column = np.full(RUNS, 3), np.zeros(RUNS, int)
    action = epsilon_greedy(q[run, row, column], EPSILON)
    while True:
        next_row, next_column, reward, ended = move(row, column, action)
        ahead = q[run, next_row, next_column]  # the goal's stay 0
        next_action = epsilon_greedy(ahead, EPSILON)
        target = reward + (ahead[run, next_action] if on_policy else ahead.max(axis=1))
        q[run, row, column, action] += ALPHA * (target - q[run, row, column, action])
        yield episode, reward, ended
        episode = episode + ended
        row, column, action = np.where(ended, 3, next_row), np.where(ended, 0, next_column), next_action
        anew = ended | (not on_policy)  # Q-learning chooses after its update
        action[anew] = epsilon_greedy(q[run[anew], row[anew], column[anew]], EPSILON)


for name, on_policy in (("Sarsa", True), ("Q-learning", False)):
    total = np.zeros(RUNS)
    for episode, reward, _ in learn(cliff, on_policy):
        total += reward * ((episode > 100) & (episode <= 500))
        if episode.min() > 500:
            break
    show(f"Cliff, {name}, mean return of episodes 101 to 500", total / 400)

for step, (episode, _, ended) in zip(range(1, 8001), learn(windy, True)):
    if step in (2000, 4000, 6000, 8000):
        show(f"Wind, episodes completed by step {step}", episode - 1 + ended)
