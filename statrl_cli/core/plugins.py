"""Users' own code: loading it, knowing when it has changed, and sending it to other processes."""

import hashlib
import importlib.util
import linecache
import sys
import sysconfig
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import cloudpickle

from statrl_cli.core import registry, sources
from statrl_cli.core.catalogue import load_components
from statrl_cli.core.errors import InputError

_PREFIX = "statrl_plugin_"
_plugin_sources: dict[str, tuple[str, bytes]] = {}


def users_line(error: BaseException) -> str:
    """The last line of users' own code that this error passed through, if any."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if any(frame.filename == file for file, _ in _plugin_sources.values()):
            return f"{frame.filename}, line {frame.lineno}: "
    return ""


def _unload(name: str) -> None:
    _plugin_sources.pop(name, None)
    sys.modules.pop(name, None)
    registry.unregister(name)


def _execute(name: str, file: str, source: bytes) -> None:
    if _plugin_sources.get(name) == (file, source):
        return
    _unload(name)
    module = sys.modules[name] = ModuleType(name)
    module.__file__, _plugin_sources[name] = file, (file, source)
    try:
        linecache.cache[file] = (
            len(source),
            None,
            importlib.util.decode_source(source).splitlines(True),
            file,
        )
        exec(compile(source, file, "exec"), module.__dict__)
    except Exception as error:
        place = f"{file}, line {error.lineno}: " if isinstance(error, SyntaxError) else users_line(error)
        _unload(name)
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(f"{place or f'{file}: '}{type(error).__name__}: {cause}") from error


def load_plugin(path: str | Path) -> None:
    """Run a file that registers agents, environments or features."""
    load_components()
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the plugin {path}: {error.strerror}") from error
    folder = hashlib.sha256(bytes(Path(path).resolve())).hexdigest()[:8]
    _execute(f"{_PREFIX}{folder}", str(path), source)


@dataclass(frozen=True)
class Bundle:
    """All that another process needs to know the same components as this one."""

    files: dict[str, tuple[str, bytes]]
    others: bytes  # components defined in a notebook or in an imported module
    digests: dict[str, str]

    def install(self) -> None:
        load_components()
        for name in _plugin_sources.keys() - self.files.keys():  # an earlier sweep's, on a cluster's worker
            _unload(name)
        for name, (file, source) in self.files.items():
            _execute(name, file, source)
        if sources.user_code != self.digests:
            for component in cloudpickle.loads(self.others):
                registry.components[component.kind][component.name] = component
            sources.set_user_code(self.digests)


def _local_modules() -> dict[str, str]:
    """The imported files that are neither installed libraries nor ours; users' parts may call any of them."""
    installed = (
        *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
        str(sources.PACKAGE),
    )
    files = {name: getattr(module, "__file__", None) or "" for name, module in list(sys.modules.items())}
    local = {
        name: file for name, file in files.items() if file.endswith(".py") and not file.startswith(installed)
    }
    return {name: file for name, file in local.items() if not name.startswith((_PREFIX, "__"))}


def bundle() -> Bundle:
    """Also records the digests of users' code, on which the keys of kernels and chunks depend."""
    components = [component for kind in registry.components.values() for component in kind.values()]
    others = [
        registry.Component(component.kind, component.name, component.builder)
        for component in components
        if not component.builder.__module__.startswith(("statrl_cli.", _PREFIX))
    ]
    pickled = cloudpickle.dumps(others)
    texts = {name: source for name, (_, source) in _plugin_sources.items()} | (
        {"": pickled} if others else {}
    )
    digests = {name: hashlib.sha256(text).hexdigest() for name, text in texts.items()}
    for name, file in _local_modules().items() if texts else ():
        # A module edited since it was imported still runs its old code, until a reload gives it a new spec.
        spec = sys.modules[name].__spec__
        if not hasattr(spec, "statrl_digest") and spec and Path(file).is_file():
            spec.statrl_digest = hashlib.sha256(Path(file).read_bytes()).hexdigest()  # type: ignore[attr-defined]
        digests[name] = getattr(spec, "statrl_digest", "")
    sources.set_user_code(digests)
    return Bundle(dict(_plugin_sources), pickled, digests)
