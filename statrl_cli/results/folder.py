"""The results folder. It holds one experiment, and is never left half written over an earlier one."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from statrl_cli.core import storage
from statrl_cli.core.errors import InputError, RunError
from statrl_cli.results.csv import as_csv, read_csv, text_columns
from statrl_cli.results.migration import migrated
from statrl_cli.results.results import Results

FORMAT_VERSION = 1
MANIFEST, CHUNKS = "manifest.json", ".chunks"
_OWNER, _WRITTEN = "owner.json", "written.json"


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"cannot write to {folder}: {error.strerror or error}; earlier results are untouched"
        ) from error


def _json_at(path: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def _json(content: Any) -> bytes:
    return (json.dumps(content, indent=1, ensure_ascii=False, default=str) + "\n").encode()


def origin_of(spec_path: Path | None, folder: Path) -> str | None:
    return spec_path and Path(os.path.relpath(spec_path.resolve(), folder.resolve())).as_posix()  # type: ignore[return-value]


def _refuse_if_anothers(folder: Path, name: str, origin: str | None) -> None:
    manifest = _json_at(folder / MANIFEST)
    owner = manifest if "format_version" in manifest else _json_at(folder / CHUNKS / _OWNER)
    held = [path.name for path in folder.glob("[!.]*")]
    elsewhere = "; choose another folder with --out"
    if not held:
        return
    if not owner:
        raise InputError(f"{folder} holds files that are not statrl's results, such as {held[0]}{elsewhere}")
    if owner.get("name") != name:
        raise InputError(f"{folder} holds the results of {owner.get('name')}{elsewhere}")
    other = owner.get("origin")
    if other and other != origin and (folder / other).is_file():
        raise InputError(
            f"{folder} holds the results of another spec, {os.path.normpath(folder / other)}{elsewhere}"
        )
    if manifest.get("format_version", 1) > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer statrl{elsewhere}")


@contextlib.contextmanager
def claimed(folder: Path, name: str, origin: str | None, fresh: bool = False) -> Iterator[Path]:
    """Hold the folder against other processes, and give the place for its checkpoints."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, not a folder")
    _refuse_if_anothers(folder, name, origin)
    chunks = folder / CHUNKS
    with writing(folder):
        chunks.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(chunks / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another statrl is writing to {folder}; wait for it, or use --out") from None
        with lock:
            leftovers = [
                path for place in (folder, chunks) for path in place.glob(f".*{storage.TEMPORARY_SUFFIX}")
            ]
            for path in [*leftovers, *(chunks.glob("*.chunk") if fresh else ())]:
                path.unlink()
            storage.write_whole(chunks / _OWNER, _json({"name": name, "origin": origin}))
            yield chunks


def _our_files(folder: Path) -> set[str]:
    """What we wrote here before: the manifest's tables, and the figures that we noted."""
    tables = {f"{name}.csv" for name in _json_at(folder / MANIFEST).get("tables", {})}
    return tables | set(_json_at(folder / CHUNKS / _WRITTEN).get("files", []))


def write_tables(folder: Path, results: Results) -> None:
    """Replaces the earlier results, figures included, and touches no file of the user's."""
    manifest = {
        **results.manifest,
        "tables": {name: {"text": text_columns(table)} for name, table in results.tables.items()},
    }
    files = {f"{name}.csv": as_csv(table) for name, table in results.tables.items()} | {
        MANIFEST: _json(manifest)
    }
    old = _our_files(folder)
    with storage.staged(folder, files) as commit:
        storage.write_whole(folder / CHUNKS / _WRITTEN, _json({"files": sorted(old | set(files))}))
        for path in folder.iterdir():
            if path.name == MANIFEST or path.name in old - set(files):
                path.unlink()
        commit()


def write_figures(folder: Path, files: dict[str, bytes]) -> None:
    (folder / CHUNKS).mkdir(parents=True, exist_ok=True)
    with storage.staged(folder, files) as commit:
        storage.write_whole(
            folder / CHUNKS / _WRITTEN, _json({"files": sorted(_our_files(folder) | set(files))})
        )
        commit()


def read_results(folder: str | Path) -> Results:
    """The results that a sweep wrote to this folder."""
    folder = Path(folder)
    manifest = _json_at(folder / MANIFEST)
    if not {"format_version", "name", "spec", "keys", "time", "tables"} <= manifest.keys():
        raise InputError(f"{folder} holds no finished results; `statrl sweep` makes them")
    if manifest["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{folder} is in results format {manifest['format_version']}, which needs a newer statrl"
        )
    tables = {}
    for name, about in manifest["tables"].items():
        path = folder / f"{Path(name).name}.csv"
        try:
            tables[name] = read_csv(path, about["text"], manifest["keys"])
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"cannot read {path}: {getattr(error, 'strerror', None) or error}; `statrl sweep` writes it anew"
            ) from error
    return Results(tables, migrated(manifest))
