"""The order of a report: by lecture and topic, as each spec declares."""

import math
from collections.abc import Callable, Iterable

from statrl_cli.core.parameters import as_number
from statrl_cli.results.results import Results

Groups = dict[str, list[Results]]


def _grouped(results: Iterable[Results], key: Callable[[Results], str]) -> Groups:
    groups: Groups = {}
    for one in results:
        groups.setdefault(key(one), []).append(one)
    return groups


def by_lecture_and_topic(results: Iterable[Results]) -> dict[str, Groups]:
    """Each comes where its first experiment does. What declares none is under the empty name."""
    ordered = sorted(
        results, key=lambda one: as_number(one.spec["order"]) if "order" in one.spec else math.inf
    )
    lectures = _grouped(ordered, lambda one: str(one.spec.get("lecture") or ""))
    return {
        lecture: _grouped(own, lambda one: str(one.spec.get("topic") or ""))
        for lecture, own in lectures.items()
    }
