"""Each weight against time."""

from statrl_cli.figures import footer
from statrl_cli.figures.chart import Chart
from statrl_cli.figures.page import Page
from statrl_cli.figures.rows import varying
from statrl_cli.figures.states import with_intervals
from statrl_cli.figures.theory import check_lines, predictions
from statrl_cli.spec.figures import Weights


def draw_weights(page: Page[Weights]) -> None:
    entry, results = page.entry, page.results
    rows = with_intervals(page.narrowed(page.table("weights")))
    footer.note_runs(page, "Mean", "bands are 95% confidence intervals")
    # With several weights a colour each, configurations can be told apart only by panel.
    placed = [entry.color, entry.style, *entry.panels]
    apart = [name for name in results.keys if name not in placed] if varying(rows, ["weight"]) else []
    check_lines(page, rows, answers := results.tables.get("reference_weights"))
    if answers is not None:
        answers = answers[answers["weight"].isin(rows["weight"])]
    chart = Chart(
        page,
        rows,
        results.time,
        ["weight", *results.keys],
        y_label=lambda _: page.label("weight"),
        theory=lambda panel: predictions(page, panel.keys, answers, results.time),
        panel_columns=apart,
    )
    chart.draw()
    chart.finish()
