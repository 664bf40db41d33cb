"""The commands that say what exists."""

import click

from statrl_cli.cli import options
from statrl_cli.core.errors import unknown

TOPICS = (
    "experiments",
    "envs",
    "agents",
    "metrics",
    "values",
    "features",
    "regressors",
    "policies",
    "schedules",
    "explorations",
    "estimators",
)


def _entries(topic: str) -> dict[str, tuple[str, str]]:
    """For each name, one line and the whole story."""
    from statrl_cli.core import catalogue, registry
    from statrl_cli.spec import reference
    from statrl_cli.spec.yaml_text import read_spec_file

    if topic == "experiments":
        paths = catalogue.experiments().items()
        return {
            name: (read_spec_file(path, name).data["title"], path.read_text("utf-8").rstrip())
            for name, path in paths
        }
    if topic == "metrics":
        from statrl_cli.metrics.available import descriptions

        catalogue.load_components()
        return {name: (text, text) for name, text in descriptions().items()}
    catalogue.load_components()
    entries = {}
    for name, component in sorted(registry.components[reference.TOPICS[topic]].items()):
        rows = [
            f"  {key}{f' [{default}]' if default else ''}: {doc}"
            for key, default, doc in reference.parameter_rows(component)
        ]
        entries[name] = (
            reference.summary_of(component),
            "\n".join([component.doc, *["\nParameters:"] * bool(rows), *rows]),
        )
    return entries


def _markdown() -> str:
    from statrl_cli.core import catalogue, registry
    from statrl_cli.metrics.available import descriptions
    from statrl_cli.spec import reference

    catalogue.load_components()
    lines = [
        "# Components",
        "",
        "`make reference` writes this page from the registry; `statrl list` shows the same.",
        "",
    ]
    lines += [
        "## Top-level keys",
        "",
        *reference.table(("Key", "Default", "Meaning"), reference.key_rows()),
        "",
    ]
    lines += ["## Metrics", "", *reference.table(("Metric", "Meaning"), descriptions().items())]
    for topic, kind in reference.TOPICS.items():
        lines += ["", f"## {topic.capitalize()}"]
        for name, component in sorted(registry.components[kind].items()):
            lines += ["", f"### {name}", "", component.doc]
            if rows := reference.parameter_rows(component):
                lines += ["", *reference.table(("Parameter", "Default", "Meaning"), rows)]
    return "\n".join(lines)


@click.command("list")
@click.argument(
    "topic",
    required=False,
    shell_complete=lambda ctx, param, start: [t for t in TOPICS if t.startswith(start)],
)
@click.argument("name", required=False)
@click.option("--markdown", is_flag=True, help="Print the whole reference, as in docs/components.md.")
@options.plugin
def list_(topic: str | None, name: str | None, markdown: bool) -> None:
    """Show what exists; with a NAME, its equation, parameters and defaults.

    TOPIC is experiments, envs, agents, metrics, values, features, regressors, policies, schedules,
    explorations or estimators.
    """
    from statrl_cli.cli.terminal import say

    if markdown:
        click.echo(_markdown().encode())  # UTF-8, whatever the terminal has
        return
    topics = [topic] if topic in TOPICS else TOPICS if topic else TOPICS[:4]
    name = name if topic in TOPICS else topic
    listed = {each: _entries(each) for each in topics if each}
    if name:
        stories = [
            f"{name} ({each})\n\n{entries[name][1]}" for each, entries in listed.items() if name in entries
        ]
        if not stories:
            raise unknown("name", name, [*(key for entries in listed.values() for key in entries), *TOPICS])
        say("\n\n".join(stories))
        return
    for each, entries in listed.items():
        say(f"{each}:")
        for key, (line, _) in entries.items():
            say(f"  {key:<{max(map(len, entries))}}  {line.split('. ')[0].rstrip('.')}")


@click.command()
@options.plugin
def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    import json

    from statrl_cli.core.catalogue import load_components
    from statrl_cli.spec.schema import json_schema

    load_components()
    click.echo(json.dumps(json_schema(), indent=1))
