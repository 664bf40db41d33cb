"""The report: for each experiment its figures, source, checks, departures, spec and command."""

import base64
from collections.abc import Sequence
from pathlib import Path

import yaml

from statrl_cli.core.errors import InputError
from statrl_cli.core.wording import counted
from statrl_cli.figures.draw import render
from statrl_cli.report.markup import Markup, element
from statrl_cli.report.tables import checks_table, summary_table, verdict
from statrl_cli.results.results import Results

_OPEN_UP_TO = 12  # rows; a longer table starts folded


def report(results: Sequence[Results]) -> str:
    """An HTML page that needs no other file and runs no script."""
    if not results:
        raise InputError("there are no results to report on")
    several = len(results) > 1
    title = counted(len(results), "reinforcement learning experiment") if several else _title(results[0])
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", title),
        element("style", Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))),
    )
    sections = [_section(one, f"e{index}", 2 if several else 1) for index, one in enumerate(results)]
    contents = element("header", element("h1", title), _contents(results)) if several else None
    body = element("body", element("main", contents, *sections))
    return f"<!doctype html>\n{element('html', head, body, lang='en')}\n"


def _title(results: Results) -> str:
    return str(results.spec.get("title") or results.name)


def _tally(results: Results) -> Markup | None:
    if not (checks := results.manifest.get("checks")):
        return None
    passed = sum(bool(check["passed"]) for check in checks)
    return verdict(passed == len(checks), f"{passed} of {len(checks)} agree")


def _contents(results: Sequence[Results]) -> Markup:
    links = (element("a", _title(one), href=f"#e{index}") for index, one in enumerate(results))
    return element(
        "nav", element("ol", *(element("li", link, " ", _tally(one)) for link, one in zip(links, results)))
    )


def _section(results: Results, anchor: str, rank: int) -> Markup:
    spec, manifest = results.spec, results.manifest

    def listed(heading: str, texts: Sequence[str] | None) -> list[Markup]:
        items = [element("li", text) for text in texts or []]
        return [element(f"h{rank + 1}", heading, class_="minor"), element("ul", *items)] if items else []

    def folded(content: Markup, *heading: object, start_open: bool = False) -> Markup:
        return element(
            "details", element("summary", *heading), content, **({"open": ""} if start_open else {})
        )

    parts: list[Markup] = [element(f"h{rank}", _title(results))]
    if spec.get("source"):
        parts.append(element("p", "Source: ", spec["source"], class_="aside"))
    if manifest.get("quick"):
        parts.append(element("p", "Quick run: fewer runs than the spec asks for.", class_="warning"))
    parts += [
        element("p", paragraph) for paragraph in (spec.get("description") or "").split("\n\n") if paragraph
    ]
    parts += _figures(results)
    parts += listed("Departures from the source", spec.get("departures"))
    parts += listed("Runs that failed", manifest.get("failures"))
    parts += listed("Notes", manifest.get("notes"))
    if checks := manifest.get("checks"):
        start_open = len(checks) <= _OPEN_UP_TO or not all(check["passed"] for check in checks)
        parts.append(
            folded(
                checks_table(checks),
                "Our numbers beside the expected ones ",
                _tally(results),
                start_open=start_open,
            )
        )
    parts.append(
        folded(
            summary_table(results),
            "Summary",
            start_open=not checks and len(results["summary"]) <= _OPEN_UP_TO,
        )
    )
    written = yaml.safe_dump(spec, sort_keys=False, allow_unicode=True, default_flow_style=None, width=90)
    parts.append(folded(element("pre", written), "Spec"))
    parts.append(element("pre", manifest.get("command") or f"statrl sweep {results.name}", class_="command"))
    versions = ", ".join(f"{name} {version}" for name, version in (manifest.get("versions") or {}).items())
    return element("section", *parts, element("p", versions, class_="aside small"), id=anchor)


def _figures(results: Results) -> list[Markup]:
    try:
        files = render(results, ["png"])
    except InputError as error:
        return [element("p", f"The figures cannot be drawn: {error}", class_="warning")]
    return [
        element(
            "img",
            src=f"data:image/{name.rpartition('.')[2]};base64,{base64.b64encode(content).decode()}",
            alt=f"Figure {index} of {_title(results)}",
        )
        for index, (name, content) in enumerate(files.items(), 1)
    ]
