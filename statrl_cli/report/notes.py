"""A run's notes as a page shows them: each once, and with no pointer to a table's file."""

import re

from statrl_cli.results.results import Results

_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")


def notes_by_kind(results: Results) -> list[list[str]]:
    """Those that differ only in their numbers, and in whom they are about, go together."""
    files = "|".join(re.escape(f"{name}.csv") for name in results.tables)
    labels = tuple(results.manifest["agents"])
    kinds: dict[str, list[str]] = {}
    for note in dict.fromkeys(
        re.sub(rf"[;,] see (?:{files})", "", note) for note in results.manifest.get("notes", ())
    ):
        said = note.partition(": ")[2] if note.startswith(labels) else note
        kinds.setdefault(_NUMBER.sub("", said), []).append(note)
    return list(kinds.values())
