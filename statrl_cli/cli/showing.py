"""The commands that present results."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from statrl_cli.cli import options
from statrl_cli.core.errors import InputError

if TYPE_CHECKING:
    from statrl_cli.results.results import Results


def _stored(given: str) -> tuple["Results", Path]:
    """The results in this folder, or those of this spec with the wording and figures that it has now."""
    from dataclasses import replace

    from statrl_cli.core.catalogue import experiments, spec_path
    from statrl_cli.results.folder import MANIFEST, read_results
    from statrl_cli.spec.yaml_text import read_spec_file

    if (Path(given) / MANIFEST).exists() or (Path(given).is_dir() and given not in experiments()):
        return read_results(given), Path(given)
    path = spec_path(given)
    folder, scratch = options.RESULTS / path.stem, options.RESULTS / "scratch" / path.stem
    folder = scratch if scratch.is_dir() and not folder.is_dir() else folder
    results, written = read_results(folder), read_spec_file(path, given).data
    if isinstance(written, dict) and not results.manifest["command"].startswith("statrl run"):
        spec = results.spec | {key: written.get(key) for key in ("title", "description", "source", "figures")}
        results = replace(
            results, manifest={**results.manifest, "spec": {k: v for k, v in spec.items() if v is not None}}
        )
    return results, folder


@click.command()
@click.argument(
    "given", metavar="SPEC_OR_RESULTS...", nargs=-1, required=True, shell_complete=options.complete_spec
)
@options.looks
@options.out
def plot(given: tuple[str, ...], formats: list[str], style: str, out: Path | None) -> None:
    """Redraw figures from stored tables, without simulating."""
    from statrl_cli.api.drawing import save_figures
    from statrl_cli.cli.terminal import say
    from statrl_cli.spec.yaml_text import Document, Source

    for name in given:
        results, folder = _stored(name)
        with Source(Document(name)).blamed():
            paths = save_figures(results, out or folder, formats, style)
        say("\n".join(map(str, paths)))


@click.command()
@options.one_spec
@options.computing
@options.out
@click.option("--metric", help="By default, the spec's first.")
@click.option(
    "--prefer", type=click.Choice(["higher", "lower"]), help="By default, lower for errors and steps."
)
@click.option(
    "--level",
    type=click.FloatRange(0.5, 1, max_open=True),
    default=0.95,
    show_default=True,
    help="The chance that all the intervals hold together.",
)
def compare(
    spec: str,
    settings: tuple[str, ...],
    quick: bool,
    out: Path | None,
    metric: str | None,
    level: float,
    prefer: Any,
    **how: Any,
) -> None:
    """Say which differences between agents are real.

    It prints paired differences at equal settings and, for a sweep, each agent's best setting, chosen on some
    runs and scored on the others. Runs that a sweep has finished are reused. SPEC may also be a results folder
    written with --per-run.
    """
    from statrl_cli.cli.simulating import simulate
    from statrl_cli.cli.terminal import say, show_table
    from statrl_cli.results import compare as comparing
    from statrl_cli.results.folder import MANIFEST, read_results

    if (Path(spec) / MANIFEST).exists():
        results = read_results(spec)
    else:
        loaded = next(options.load_specs((spec,), settings, quick))
        results = simulate(loaded, options.folder_for(loaded, out, trial=True), per_run=True, **how)
    if results.manifest["failures"]:
        raise SystemExit(1)
    swept = set(results.keys) - {"agent", "regime"}
    if len(results.manifest["agents"]) > 1 or not swept:
        say(f"Paired differences; all intervals hold together with chance {level:g}:")
        try:
            show_table(comparing.compare(results, metric, level, prefer), most=None)
        except InputError as error:
            if not swept:
                raise
            say(f"none: {error}")
    if swept:
        say("\nBest settings, chosen on some runs and scored on the others:")
        show_table(comparing.best_settings(results, metric, prefer), most=None)


@click.command()
@click.argument(
    "given", metavar="SPEC_OR_RESULTS...", nargs=-1, required=True, shell_complete=options.complete_spec
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), default="report.html", show_default=True
)
def report(given: tuple[str, ...], out: Path) -> None:
    """Write one self-contained HTML page about stored results.

    A folder of results folders, such as results/, stands for them all.
    """
    from statrl_cli.cli.terminal import say
    from statrl_cli.core import storage
    from statrl_cli.report.page import report
    from statrl_cli.results.folder import MANIFEST, writing

    names = [
        each
        for name in given
        for each in sorted(str(path.parent) for path in Path(name).glob(f"*/{MANIFEST}")) or [name]
    ]
    page = report([_stored(name)[0] for name in names])
    with writing(out):
        storage.write_whole(out, page.encode())
    say(out)
