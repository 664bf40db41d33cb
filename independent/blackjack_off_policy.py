"""Importance sampling from a sum of 13 with a usable ace, against a 2 (Sutton & Barto, Example 5.4)."""

import numpy as np
from common import rng, show

RUNS, TRUE_VALUE = 200_000, -0.277204


def draw(total, usable, who):
    card = np.minimum(rng.integers(1, 14, RUNS), 10) * who
    high = (card == 1) & (total <= 10)
    total, usable = total + card + 10 * high, usable | high
    spent = usable & (total > 21)
    return total - 10 * spent, usable & ~spent


def game():
    """Played at random. Gives the return, and its weight under the policy that sticks on 20 and 21."""
    player, usable, playing, weight = np.full(RUNS, 13), np.ones(RUNS, bool), np.ones(RUNS, bool), 1.0
    while playing.any():
        hits = rng.random(RUNS) < 0.5
        weight = weight * np.where(playing, 2.0 * (hits == (player < 20)), 1)
        player, usable = draw(player, usable, playing & hits)
        playing &= hits & (player <= 21)
    dealer, usable = np.full(RUNS, 2), np.zeros(RUNS, bool)
    while (dealer < 17).any():
        dealer, usable = draw(dealer, usable, dealer < 17)
    return np.where(player > 21, -1, np.where(dealer > 21, 1, np.sign(player - dealer))), weight


weighted_sum = weights = np.zeros(RUNS)
for episode in range(1, 101):
    outcome, weight = game()
    weighted_sum, weights = weighted_sum + weight * outcome, weights + weight
    if episode in (1, 6, 10, 100):
        show(f"Ordinary, episode {episode}", (weighted_sum / episode - TRUE_VALUE) ** 2)
        show(f"Weighted, episode {episode}", (weighted_sum / np.maximum(weights, 1) - TRUE_VALUE) ** 2)
