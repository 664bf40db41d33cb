"""What a check found about one row, and how a manifest keeps it."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

Verdict = Literal["passed", "failed", "undecided"]
Kind = Literal["value", "bound", "ordering", "absence"]


@dataclass(frozen=True)
class Finding:
    """One claim about one row.

    tolerance: how far the row may be from a value or past a bound; for an ordering, the gap that it needs.
    reason: why it did not pass, where the numbers do not say.
    miss: why we miss this value, if the entry says that we do. Such a row passes by showing the miss.
    """

    description: str
    expected: str
    measured: float = math.nan
    tolerance: float = math.nan
    verdict: Verdict = "failed"
    basis: str | None = None
    kind: Kind = "value"
    reason: str | None = None
    miss: str | None = None

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    @property
    def agrees(self) -> bool:
        """It matches a number from outside: more than keeping to a bound, or to a number of our choosing."""
        return self.passed and self.kind == "value" and self.basis not in (None, "chosen") and not self.miss

    def record(self) -> dict[str, Any]:
        """As JSON can hold it."""
        return {
            name: None if isinstance(value, float) and not math.isfinite(value) else value
            for name, value in asdict(self).items()
        } | {"passed": self.passed}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Finding":
        """The first manifests have no `verdict`, and their `expected` tells the kind."""
        kinds = {"at": "bound", "above": "ordering"}
        implied: dict[str, Any] = {
            "verdict": "passed" if record["passed"] else "failed",
            "kind": kinds.get(record["expected"].partition(" ")[0], "value"),
        }
        given = {
            field.name: record[field.name] for field in fields(cls) if record.get(field.name) is not None
        }
        return cls(**implied | given)
