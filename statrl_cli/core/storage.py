"""Files that are whole or absent, whenever the process dies."""

import contextlib
import hashlib
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

TEMPORARY_SUFFIX = ".part"


@contextlib.contextmanager
def staged(folder: Path, files: dict[str, bytes]) -> Iterator[Callable[[], None]]:
    """Write the files under temporary names, and give the function that puts them in place, in order."""
    waiting = {name: folder / f".{uuid.uuid4().hex}{TEMPORARY_SUFFIX}" for name in files}

    def commit() -> None:
        for name in files:
            waiting[name].replace(folder / name)
            del waiting[name]

    try:
        for name, content in files.items():
            waiting[name].write_bytes(content)
        yield commit
    finally:
        for temporary in waiting.values():
            temporary.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with staged(path.parent, {path.name: content}) as commit:
        commit()


def write_sealed(path: Path, content: bytes) -> None:
    write_whole(path, hashlib.sha256(content).digest() + content)


def read_sealed(path: Path) -> bytes | None:
    """What `write_sealed` wrote, or None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    seal, content = stored[:32], stored[32:]
    return content if hashlib.sha256(content).digest() == seal else None
