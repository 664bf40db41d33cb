"""Replacing several files of a folder at once: all of them or none, whenever a write fails or the process dies.

The new files wait in a hidden folder, and the old ones move there. While its journal exists, the swap can be undone.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from statrl_cli.core import storage

SWAP = ".statrl-swap"


def unfinished(folder: Path) -> bool:
    return (folder / SWAP / "journal").exists()


def swap(folder: Path, files: dict[str, bytes], leaving: Iterable[str] = ()) -> None:
    """Take the `leaving` files out, then put the new ones in, each in order."""
    new, old, journal = (folder / SWAP / name for name in ("new", "old", "journal"))
    undo(folder)
    try:
        new.mkdir(parents=True)
        old.mkdir()
        for name, content in files.items():
            (new / name).write_bytes(content)
        digests = {name: storage.content_digest(content) for name, content in files.items()}
        storage.write_whole(journal, json.dumps(digests).encode())
        for name in leaving:
            (folder / name).replace(old / name)
        for name in files:
            (new / name).replace(folder / name)
        journal.unlink()
    finally:
        with contextlib.suppress(OSError):  # the next command tries again
            undo(folder)


def undo(folder: Path) -> None:
    """Put back what an unfinished swap took out, and tidy up. A file that the user has put there since stays."""
    place = folder / SWAP
    if unfinished(folder):
        for listed, digest in reversed(json.loads((place / "journal").read_bytes()).items()):
            placed, waiting = folder / Path(listed).name, place / "new" / Path(listed).name
            if (
                not waiting.exists()
                and placed.is_file()
                and storage.content_digest(placed.read_bytes()) == digest
            ):
                placed.replace(waiting)
        for path in sorted((place / "old").iterdir()):
            if not os.path.lexists(folder / path.name):
                path.replace(folder / path.name)
        (place / "journal").unlink()
    if place.exists():
        shutil.rmtree(place)
