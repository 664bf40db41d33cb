"""Digests of the code that decides numbers, so that neither stale kernels nor stale chunks are ever used."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent
_PRESENTATION = {"cli", "figures", "report", "results", "starters", "experiments"}

# The text of users' own code, by its name.
user_code: dict[str, bytes] = {}


def digest(*things: Any) -> str:
    return hashlib.sha256(json.dumps(things, default=repr).encode()).hexdigest()[:32]


@functools.cache
def package_digest() -> str:
    files = {path.relative_to(PACKAGE).parts: path for path in PACKAGE.rglob("*.py")}
    simulating = sorted(parts for parts in files if parts[0] not in _PRESENTATION)
    return digest([hashlib.sha256(files[parts].read_bytes()).hexdigest() for parts in simulating])


def code_digest() -> str:
    return digest(package_digest(), sorted(user_code.items()))


package_digest()  # read now, while the files are the ones being imported
