"""Blackjack from an infinite deck, as an exact outcome table."""

import functools
import itertools
from collections import Counter

import numpy as np

from statrl_cli.core.errors import unknown
from statrl_cli.core.parameters import Label
from statrl_cli.core.registry import register
from statrl_cli.envs.model import Model
from statrl_cli.envs.problem import Problem, finite_problem

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
HIT, STICK = range(2)

Hand = tuple[int, bool]  # its sum, and whether an ace counts 11 in it


def _with_card(hand: Hand, card: int) -> Hand:
    hard, has_ace = hand[0] - 10 * hand[1] + card, hand[1] or card == 1
    return (hard + 10, True) if has_ace and hard <= 11 else (hard, False)


@functools.cache
def _drawing_to(least: int, hand: Hand) -> dict[Hand, float]:
    """The chance of each final hand, for one who hits below `least`."""
    if hand[0] >= least:
        return {hand: 1.0}
    finals: dict[Hand, float] = {}
    for card, chance in CARDS.items():
        for final, further in _drawing_to(least, _with_card(hand, card)).items():
            finals[final] = finals.get(final, 0.0) + chance * further
    return finals


@register("env")
def blackjack(start: Label | None = None) -> Problem:
    """Blackjack (Sutton & Barto, Example 5.1), in which a natural is an ordinary 21.

    A state is "sum,dealer's card,usable" or "sum,dealer's card,hard", with 1 for an ace. Actions are hit
    and stick. The policy `stick_on_20` sticks on 20 and 21 only.

    Parameters:
        start: always begin in this state, rather than with a fresh deal
    """
    places = list(itertools.product(range(12, 22), range(1, 11), (False, True)))
    index = {place: state for state, place in enumerate(places)}
    labels = [f"{total},{dealer},{'usable' if usable else 'hard'}" for total, dealer, usable in places]
    outcomes: Counter[tuple[int, int, int, int, bool]] = Counter()
    for (total, dealer, usable), state in index.items():
        for card, chance in CARDS.items():
            new, soft = _with_card((total, usable), card)
            result = (state, -1, True) if new > 21 else (index[new, dealer, soft], 0, False)
            outcomes[state, HIT, *result] += chance  # type: ignore[assignment]
        for (theirs, _), chance in _drawing_to(17, _with_card((0, False), dealer)).items():
            outcomes[state, STICK, state, 1 if theirs > 21 else int(np.sign(total - theirs)), True] += chance  # type: ignore[assignment]
    rows = [
        (state, action, to, chance, reward, ends)
        for (state, action, to, reward, ends), chance in outcomes.items()
    ]
    dealt = _drawing_to(12, (0, False))
    opening = [dealt.get((total, usable), 0.0) * CARDS[dealer] for total, dealer, usable in places]
    if start is not None and start not in labels:
        raise unknown("state", start, labels, ("start",))
    coordinates = np.array(places, int)
    return finite_problem(
        Model.from_rows((len(places), 2), opening if start is None else labels.index(start), rows),
        states=labels,
        actions=("hit", "stick"),
        coordinates=coordinates,
        coordinate_names=("player_sum", "dealer_card", "usable_ace"),
        policies={"stick_on_20": np.eye(2)[(coordinates[:, 0] >= 20).astype(int)]},
    )
