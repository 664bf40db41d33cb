"""Which files statrl wrote, and so may replace. Any other is the user's, as is one of ours that has changed."""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from statrl_cli.core.errors import InputError
from statrl_cli.core.storage import content_digest

MANIFEST, CHUNKS = "manifest.json", ".chunks"
FIGURE_LIST = ".statrl.json"  # stands in for the manifest in a folder that has figures alone
_SEAL = b"<!-- statrl %s -->\n"


def json_at(path: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def manifest_in(folder: Path) -> dict[str, Any]:
    """Empty if the folder holds no finished results."""
    manifest = json_at(folder / MANIFEST)
    whole = {"format_version", "name", "spec", "keys", "time", "tables"} <= manifest.keys()
    return manifest if whole else {}


def our_files(folder: Path) -> dict[str, str]:
    """The tables and figures that are still as we wrote them, with their digests."""
    manifest = manifest_in(folder)
    listed = (manifest or json_at(folder / FIGURE_LIST)).get("written")
    names = _unlisted(folder, manifest) if listed is None else listed
    found = {}
    for path in folder.glob("*"):
        if path.name in names and path.is_file() and not path.is_symlink():
            digest = content_digest(content := path.read_bytes())
            if _looks_ours(path, content, manifest) if listed is None else digest == listed[path.name]:
                found[path.name] = digest
    return found


def refuse_to_replace(folder: Path, names: Iterable[str], ours: Iterable[str]) -> None:
    for name in sorted(set(names) - set(ours)):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} is not statrl's, or has been changed since statrl wrote it, so nothing was "
                "replaced; move it, or choose another place with --out"
            )


def sealed_page(page: bytes) -> bytes:
    """A report stands alone, so it carries its own digest."""
    return page + _SEAL % content_digest(page).encode()


def is_our_page(path: Path) -> bool:
    if not path.is_file() or path.is_symlink():
        return False
    with path.open("rb") as file:
        if file.read(15) != b"<!doctype html>":
            return False
    content = path.read_bytes().replace(b"\r\n", b"\n")
    page, seal, _ = content.rpartition(_SEAL.partition(b"%s")[0])
    if seal:
        return sealed_page(page) == content
    return b'<pre class="command">statrl ' in content and content.endswith(
        b"</section></main></body></html>\n"
    )


def _unlisted(folder: Path, manifest: dict[str, Any]) -> set[str]:
    """The names that 0.1.0 gave its files. Its manifests have no list of them."""
    names = set(json_at(folder / CHUNKS / "written.json").get("files", [])) - {MANIFEST}
    if manifest:
        entries = manifest["spec"].get("figures")
        usual = ["curves", "grid", "heatmap", "values", "policy"]
        ends = [entry.get("name") or entry.get("kind", "curves") for entry in entries or []]
        later = "|".join(re.escape(f"_{end}") for end in (usual if entries is None else ends[1:]))
        figure = re.compile(rf"{re.escape(manifest['name'])}(({later})(_\d+)*)?\.(png|pdf|svg|gif)")
        names |= {path.name for path in folder.iterdir() if entries != [] and figure.fullmatch(path.name)}
        names |= {f"{name}.csv" for name in manifest["tables"]}
    return names


def _looks_ours(path: Path, content: bytes, manifest: dict[str, Any]) -> bool:
    """With no digest to go by: our tables have their text columns, and our figures a palette or no date."""
    if path.suffix == ".csv":
        heading = content.partition(b"\n")[0].decode(errors="replace")
        return all(name in heading for name in manifest.get("tables", {}).get(path.stem, {}).get("text", []))
    if path.suffix == ".png":
        return content.startswith(b"\x89PNG") and content[25:26] == b"\x03"
    if path.suffix == ".gif":
        return content.startswith(b"GIF8")
    return b"Matplotlib" in content and b"/CreationDate" not in content and b"<dc:date>" not in content
