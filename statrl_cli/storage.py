"""Files that are whole or absent, whenever the process dies."""

import hashlib
import uuid
from pathlib import Path

TEMPORARY_SUFFIX = ".part"


def write_whole(path: Path, content: bytes) -> None:
    temporary = path.with_name(f".{uuid.uuid4().hex}{TEMPORARY_SUFFIX}")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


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
