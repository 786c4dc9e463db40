"""One job of the benchmark: what gridtune is asked, through which interfaces, and beside whom."""

from dataclasses import dataclass, field

Grid = dict[str, list]

WRAPPED_MODELS = ("svm", "linear", "lightgbm", "xgboost")
REGRESSIONS = ("Chicago", "concrete", "meats", "numbers")
N_SINGLE_ROWS = 1000  # the calls of the job "row"
N_EXPLAINED_ROWS = 1000


@dataclass(frozen=True)
class Case:
    name: str
    model: str
    data: str
    grid: Grid
    peers: tuple[str, ...]
    # Or read, fit, save, load, predict, row, explain, effects, or a search by boosting.py.
    job: str = "search"
    # Also C, pandas, Polars, NumPy, GridSearchCV (of gridtune.sklearn), R or "R matrix".
    through: tuple[str, ...] = ("command",)
    metric: str = ""  # by default error, or rmse
    splits: str = "folds"  # the data's five; or holdout, its fold 0; or loo
    options: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    slack: float = 0.005  # how far the scores may differ

    def is_regression(self) -> bool:
        return self.data.startswith(REGRESSIONS)

    def is_sparse(self) -> bool:
        return self.data.startswith("sparse")

    def file(self) -> str:
        if "." in self.data:
            return self.data
        return f"{self.data}.svm" if self.is_sparse() else f"{self.data}.csv"

    def formula(self) -> str:
        if self.is_sparse():
            return ""
        return "y ~ words(text, 100)" if self.data.startswith("prose") else "y ~ . - fold"

    def values(self) -> dict:
        """The first value of each parameter, for a job that fits one model."""
        return {name: values[0] for name, values in self.grid.items()}

    def agrees(self, score: float, peer_score: float) -> bool:
        """The slack is a share of any score that has a unit."""
        has_unit = self.is_regression() or self.job in ("read", "explain", "effects")
        return abs(score - peer_score) <= self.slack * (abs(peer_score) if has_unit else 1)

    def floor(self) -> int:
        """The ratio to reach: 2 for gridtune's own code, and 1 where a library does the work."""
        wraps = self.model in WRAPPED_MODELS and self.job in ("search", "fit", "save", "load")
        same_code = self.peers in (("the command",), ("scikit-learn, same estimator",))
        return 1 if wraps or same_code or self.data.endswith(".parquet") else 2
