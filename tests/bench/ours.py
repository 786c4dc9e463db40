"""Times gridtune on one case, through one of its interfaces."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from case import Case
from timing import Finished, MissingError, Timing, fastest, run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def timing_of(answer: str) -> Timing:
    """From the line of JSON with which every timing script answers."""
    fields = json.loads(answer)
    if "missing" in fields:
        raise MissingError(fields["missing"])
    return Timing(**fields)


@dataclass
class Gridtune:
    build: Path
    folder: Path  # of the tables, in which every job runs
    python: str
    rscript: str

    def time(self, case: Case, through: str) -> Timing:
        if case.job.startswith("boosting"):
            return self.boosting(case, "gbm")
        if through == "command":
            return self.search(case) if case.job == "search" else self.fit_or_predict(case)
        request = json.dumps(asdict(case) | {"formula": case.formula(), "file": case.file()})
        environment = self.environment(case)
        if through == "C":
            command = self.library_command(case)
        elif through.startswith("R"):
            command = [self.rscript, HERE / "r_package.R", self.r_library, through, request]
        else:
            command = [self.python, HERE / "python_package.py", through, json.dumps(asdict(case))]
            environment |= self.python_environment()
        finished = run(command, self.folder, environment)
        return replace(timing_of(finished.output), megabytes=finished.megabytes)

    def environment(self, case: Case) -> dict[str, str]:
        """gridtune gets the same release of XGBoost or DuckDB as the peers."""
        if case.model != "xgboost" and not case.data.endswith(".parquet"):
            return dict(case.environment)
        return case.environment | {"LD_LIBRARY_PATH": str(Path(self.python).parents[1] / "lib")}

    def python_environment(self) -> dict[str, str]:
        (library,) = self.build.glob("lib*/libgridtune.so")
        return {"GRIDTUNE_LIBRARY": str(library), "PYTHONPATH": str(ROOT / "bindings/python")}

    @cached_property
    def r_library(self) -> Path:
        """The R package holds a copy of the build, so each run installs it afresh."""
        library = self.folder / "r-library"
        library.mkdir(exist_ok=True)
        install = (
            "options(warn = 2);"  # a failure is only a warning
            "install.packages(commandArgs(TRUE)[1], commandArgs(TRUE)[2], repos = NULL,"
            " quiet = TRUE, INSTALL_opts = c('--clean', '--no-docs'))"
        )
        command = [self.rscript, "-e", install, ROOT / "bindings/r", library]
        run(command, self.folder, {"GRIDTUNE_BUILD": str(self.build)})
        return library

    def command(self, case: Case, *words: str) -> Finished:
        words = [self.build / "bin/gridtune", *filter(None, words)]
        return run(words, self.folder, self.environment(case))

    def holdout_files(self, name: str) -> tuple[str, str]:
        train, test = f"{name}.train.csv", f"{name}.test.csv"
        if not (self.folder / test).exists():
            with (
                open(self.folder / f"{name}.csv") as rows,
                open(self.folder / train, "w") as first,
                open(self.folder / test, "w") as second,
            ):
                second.write(header := next(rows))
                first.write(header)
                for row in rows:
                    (second if row.endswith(",0\n") else first).write(row)
        return train, test

    def arguments(self, case: Case) -> tuple[str, list[str], dict[str, str]]:
        """The file, the values and the options."""
        values = [f"{name}={','.join(map(str, items))}" for name, items in case.grid.items()]
        # As the peers do, it fits no probabilities that nothing asks for.
        options = {"no-calibration": "true"} | case.options
        options |= {"metric": case.metric} if case.metric else {}
        path = case.file()
        if case.job != "search" or case.is_sparse():
            return path, values, options
        if case.splits == "holdout":
            path, options["validation"] = self.holdout_files(case.data)
        else:
            options |= {"loo": "true"} if case.splits == "loo" else {"fold-column": "fold"}
        return path, values, options

    def library_command(self, case: Case) -> list:
        path, values, options = self.arguments(case)
        words = [case.job, case.model, path, case.formula(), " ".join(values)]
        settings = [word for option in options.items() for word in option]
        return [self.build / "tests/bench_library", *words, *settings]

    def search(self, case: Case) -> Timing:
        """The whole command, with its start, reading and final fit."""
        path, values, options = self.arguments(case)
        flags = [f"--{name}={value}" for name, value in options.items()]
        words = ["search", case.model, path, case.formula(), *values, *flags, "--json", "--quiet"]
        seconds, finished = fastest(lambda: self.command(case, *words))
        return Timing(seconds, json.loads(finished.output)["best"]["score"], finished.megabytes)

    def fit_or_predict(self, case: Case) -> Timing:
        """A whole `fit --save` or `predict`. The score is the model's error on its own rows."""
        (path, values, _), model = self.arguments(case), "command.gtm"
        words = ["fit", case.model, path, case.formula(), *values, "--no-calibration"]
        words += ["--save", model]
        if case.job == "predict":
            self.command(case, *words, "--quiet")
            words = ["predict", model, path]
        seconds, finished = fastest(lambda: self.command(case, *words, "--quiet"))
        scored = self.command(case, "score", model, path, "--json", "--quiet")
        scores = json.loads(scored.output)["scores"]
        return Timing(seconds, scores.get("error", scores.get("rmse")), finished.megabytes)

    def boosting(self, case: Case, program: str) -> Timing:
        """One row of the table that boosting.py prints, for gbm or for a peer."""
        settings = [f"--{name}={value}" for name, value in case.values().items()]
        settings += [f"--job={case.job.split()[-1]}", f"--only={program}"]
        command = [self.python, HERE / "boosting.py", *settings]
        finished = run(command, self.folder, self.python_environment())
        *_, seconds, loss = finished.output.strip("| \n").split("|")
        return Timing(float(seconds), float(loss), finished.megabytes)
