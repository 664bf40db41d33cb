"""A file that a spec names."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic_core import core_schema

MAX_FILE_BYTES = 4 * 2**30


@dataclass(frozen=True)
class InputFile:
    """Read once, so that every run sees the same bytes, and a cluster needs no shared disk."""

    name: str = field(repr=False, compare=False)  # as the spec wrote it
    content: bytes = field(repr=False, compare=False)
    digest: str

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        return cls(name, content, hashlib.sha256(content).hexdigest())

    @classmethod
    def read(cls, name: str, folder: Path) -> Self:
        path = folder / Path(name).expanduser()
        try:
            if path.exists() and not path.is_file():
                raise ValueError(f"{path} is not a file")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**30} GB")
            return cls.of(name, path.read_bytes())
        except OSError as error:
            raise ValueError(
                f"cannot read {path}: {error.strerror}; paths are relative to the spec"
            ) from error

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        def load(name: str, info: Any) -> "InputFile":
            opened, folder = info.context["files"], info.context["folder"]
            if name not in opened:
                opened[name] = cls.read(name, folder)
            return opened[name]

        return core_schema.with_info_after_validator_function(load, core_schema.str_schema())
