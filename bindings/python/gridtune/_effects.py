"""What drives a model."""

from __future__ import annotations

from typing import Any

from ._calls import encode, printable
from ._tables import number, table_of

_LINES_SHOWN = 20


class Effects:
    """What `Model.effects` measured.

    Its tables are pandas DataFrames or, where pandas is not installed, NumPy record arrays.
    """

    __module__ = "gridtune"

    importance: Any
    """A table of `predictor`, `importance` and `sd`, with the most important first."""
    dependence: dict[str, Any]
    """For each leading variable, a table of `value`, `share` and `prediction` or `prob_CLASS`."""
    details: dict[str, Any]
    """The members of `gridtune explain --effects --json`."""

    def __init__(self, details: dict[str, Any]):
        self.details = details
        effects = details["effects"]
        self.importance = table_of(
            {"predictor": [effect["predictor"] for effect in effects]}
            | {name: [number(effect[name]) for effect in effects] for name in ("importance", "sd")}
        )
        self.dependence = {
            curve["variable"]: self._table(curve["points"])
            for effect in effects
            for curve in effect["dependence"]
        }

    def _table(self, points: list[dict[str, Any]]) -> Any:
        columns = {
            "value": [point["value"] for point in points],
            "share": [number(point["share"]) for point in points],
        }
        if "classes" not in self.details:
            columns["prediction"] = [number(point["prediction"]) for point in points]
        for k, label in enumerate(self.details.get("classes", ())):
            columns[f"prob_{label}"] = [number(point["prediction"][k]) for point in points]
        return table_of(columns)

    def __repr__(self) -> str:
        metric = self.details["metric"]
        lines = [f"Importance, as the {f'loss of {metric}' if metric else 'change in prediction'}:"]
        for effect in self.details["effects"][:_LINES_SHOWN]:
            trend = "".join(
                f": {curve['trend']}"
                for curve in effect["dependence"]
                if curve["variable"] == effect["predictor"]
            )
            lines.append(f"{number(effect['importance']):10.4g}  {effect['predictor']}{trend}")
        return printable(encode("\n".join(lines)))
