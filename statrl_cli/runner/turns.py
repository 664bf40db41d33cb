"""A lock that threads of one group may hold together."""

import contextlib
import threading
from collections.abc import Iterator


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._group: object = None
        self._holders = 0

    @contextlib.contextmanager
    def taken_by(self, group: object) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._holders or self._group == group)
            self._group, self._holders = group, self._holders + 1
        try:
            yield
        finally:
            with self._changed:
                self._holders -= 1
                if not self._holders:
                    self._changed.notify_all()
