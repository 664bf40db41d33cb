"""One self-contained HTML page for one or many results."""

from statrl_cli.report.page import report

__all__ = ["report"]
