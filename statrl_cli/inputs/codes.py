"""Numbers distinct 64-bit keys as they first appear, a batch at a time."""

import numpy as np

from statrl_cli.core.arrays import Array, shared
from statrl_cli.kernel.cache import Kernel

FIRST_ROOM = 2**12


@Kernel
def _encode(keys: Array, codes: Array, slots: Array, distinct: Array, count: int) -> tuple[int, int]:
    """Stops when `distinct` is full, and says how many keys it has done and how many are distinct."""
    last = np.uint64(len(slots) - 1)
    for row in range(len(keys)):
        key = keys[row]
        slot = ((key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & last
        while slots[slot] != 0 and distinct[slots[slot] - np.uint32(1)] != key:
            slot = (slot + np.uint64(1)) & last
        if slots[slot] == 0:
            if count == len(distinct):
                return row, count
            distinct[count] = key
            count += 1
            slots[slot] = count
        codes[row] = slots[slot] - np.uint32(1)
    return len(keys), count


class Coder:
    """Several times faster than `pandas.factorize`, and its codes take half the memory."""

    def __init__(self) -> None:
        self._make_room(FIRST_ROOM)

    def _make_room(self, room: int) -> None:
        self._slots, self._distinct, self._count = np.zeros(4 * room, np.uint32), np.zeros(room, np.uint64), 0

    @property
    def distinct(self) -> Array:
        return self._distinct[: self._count]

    def codes(self, keys: Array) -> Array:
        keys, codes, done = shared(keys).view(np.uint64), np.empty(len(keys), np.int32), 0
        while True:
            more, self._count = _encode(keys[done:], codes[done:], self._slots, self._distinct, self._count)
            done += more
            if done == len(keys):
                return codes
            known = self.distinct
            self._make_room(4 * len(known))
            self.codes(known)
