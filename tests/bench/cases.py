"""What is timed, and against whom. A slow peer is left out where another is known to be faster."""

from dataclasses import replace
from itertools import product

from case import Case, Grid


def powers(base: float, first: int, last: int, step: int = 1) -> list[float]:
    return [base**exponent for exponent in range(first, last + 1, step)]


SVM_GRID: Grid = {"cost": powers(4, -1, 4), "gamma": powers(2, -9, -1, 2)}
SMALL_SVM_GRID: Grid = {"cost": [0.5, 4, 32], "gamma": [0.004, 0.016, 0.064]}
SKLEARN, INTELEX = ("scikit-learn",), ("intelex",)
BOTH = INTELEX + SKLEARN


def boosting(model: str, depths: list[int], rounds: list[int], rates: list[float]) -> Grid:
    if model == "gbm":
        grid = {"interaction.depth": depths, "n.trees": rounds, "shrinkage": rates}
        grid |= {"n.minobsinnode": [10], "second.order": ["false"]}
        return grid | {"l2.penalty": [0], "level.smoothing": [0]}
    grid = {"num_leaves": [depth + 1 for depth in depths], "num_iterations": rounds}
    grid |= {"learning_rate": rates, "min_data_in_leaf": [10]}
    return grid | {"bagging_fraction": [0.5], "bagging_freq": [1]}


def network(widths: list[int], batch_size: int, n_epochs: int) -> Grid:
    """Two hidden layers of ReLU units and nothing more, as the peers have."""
    values = {"layers": 2, "activation": "relu", "bins": 0, "networks": 1, "epochs": n_epochs}
    values |= {"batch.size": batch_size, "learning.rate": 0.002}
    values |= {"dropout": 0, "weight.decay": 0, "early.stopping": 0}
    return {"width": widths} | {name: [value] for name, value in values.items()}


def new_case(model: str, data: str, grid: Grid, peers: tuple, note: str = "", **more) -> Case:
    """It is named for its job, model and table."""
    name = " ".join(filter(None, [more.get("job"), model, data]))
    return Case(f"{name}, {note}" if note else name, model, data, grid, peers, **more)


def headline() -> list[Case]:
    """The grids and tables that the solvers were tuned on."""
    cases = []
    for data, peers in ("attrition", INTELEX), ("spam", SKLEARN), ("Satellite", SKLEARN):
        cases += [
            new_case("ksvm", data, SVM_GRID, peers),
            new_case("ksvm", data, SVM_GRID, peers, "AVX2", environment={"GRIDTUNE_ISA": "avx2"}),
            new_case("svm", data, SVM_GRID, peers),
        ]
    trees = boosting("gbm", list(range(1, 7)), list(range(500, 5001, 500)), [0.001, 0.01, 0.1])
    forests = {"num.trees": [500], "mtry": [2, 4, 8], "min.node.size": [1, 5, 10]}
    kernels = {"cost": powers(10, -3, 2), "kernel": ["linear", "radial"]}
    pruning = {"cp": powers(2, -12, -3), "minsplit": [5, 10, 20, 40]}
    ridge = {"lambda": powers(3, -11, -1), "alpha": [0]}
    ks, costs = {"k": list(range(1, 50, 2))}, {"cost": powers(2, -10, 10, 2)}
    from_r = {"options": {"coding": "r"}, "through": ("command", "R")}
    return [
        *cases,
        new_case("gbm", "attrition", trees, ("LightGBM",), slack=0.015),
        new_case("ksvm", "heart", kernels, ("e1071",), **from_r),
        new_case("svm", "heart", kernels, ("e1071",), **from_r),
        new_case("ranger", "spam", forests, INTELEX, slack=0.01),
        new_case("rpart", "spam", pruning, ("rpart",)),
        new_case("knn", "spam", ks, ("intelex", "intelex, shared")),
        new_case("glm", "spam", ridge, ("scikit-learn, path", "glmnet")),
        new_case("linear", "spam", costs, ("scikit-learn", "liblinear -C"), slack=0.01),
    ]


def svm_grid() -> list[Case]:
    """The headline's SVM grid on tables that the solver was not tuned on, and the grid of LIBSVM's
    guide beside liquidSVM, which has no offset and not quite the same folds."""
    guide = {"cost": powers(2, -5, 15, 2), "gamma": powers(2, -15, 3, 2)}
    peers = {"musk": BOTH, "Vowel": BOTH, "concrete": BOTH, "DNA": INTELEX}
    return [
        *(new_case("ksvm", data, SVM_GRID, peers[data]) for data in peers),
        *(
            new_case("ksvm", data, guide, ("liquidSVM",), "110 candidates", slack=0.015)
            for data in ("cells", "spam", "musk")
        ),
    ]


def usual_search(model: str, data: str, size: str) -> Case:
    """A grid of 2 to 20 candidates, for a table that is small, large or wide."""
    if model in ("svm", "ksvm"):
        grid = {"cost": [0.5, 4], "gamma": [1e-4, 2e-4]} if size == "wide" else SMALL_SVM_GRID
        peers, slack = INTELEX if size == "large" else BOTH, 0.012
    elif model in ("gbm", "lightgbm"):
        rounds = {"small": [50, 100, 200], "large": [50, 100], "wide": [10, 20]}[size]
        grid = boosting(model, [2, 6], rounds, [0.03, 0.1])
        peers, slack = ("LightGBM" if model == "gbm" else "LightGBM, refit",), 0.04
    elif model == "xgboost":
        rounds = [25, 50, 100] if size == "small" else [10, 20]
        grid = {"max_depth": [3, 6], "eta": [0.1, 0.3], "nrounds": rounds}
        peers, slack = ("xgboost.cv",), 0.02
    elif model == "ranger":
        grid = {"num.trees": [25 if size == "large" else 100], "min.node.size": [3, 10]}
        grid["mtry"] = [50, 100] if size == "wide" else [3, 6]
        peers, slack = ("intelex", "ranger") if size == "small" else INTELEX, 0.04
    elif model == "rpart":
        grid, peers, slack = {"cp": powers(2, -12, -3), "minsplit": [10, 40]}, ("rpart",), 0.02
    elif model == "knn":
        grid = {"k": list(range(1, 30, 2))}
        peers, slack = ("intelex, shared", "scikit-learn, shared"), 0.02
    elif model == "glm":
        grid, peers, slack = {"lambda": powers(3, -7, 0), "alpha": [0, 0.5]}, ("glmnet",), 0.015
    elif model == "mlp":
        grid, peers, slack = network([32, 64], 32, 20), SKLEARN, 0.04
    else:
        grid, peers, slack = {"cost": powers(4, -4, 2)}, SKLEARN, 0.012
    if size == "wide" and model in ("ranger", "knn"):
        slack *= 2  # 300 rows, with random columns or with many distances that knn takes for ties
    is_one_split = size == "large" and model != "glm"
    case = new_case(model, data, grid, peers, slack=slack)
    if model == "knn" and size != "large" and not case.is_sparse():
        case = replace(case, through=("command", "pandas"))  # reading is much of the command's time
    if model == "linear" and case.is_regression():
        case = replace(case, grid=grid | {"solver": ["squared-svr"]})
    return replace(case, name=f"{case.name}, holdout", splits="holdout") if is_one_split else case


def models() -> list[Case]:
    """Every model on two classes, many classes and regression, at each size."""
    small = dict.fromkeys(["musk", "Vowel", "concrete"], "small")
    cases = []
    for model in "ksvm", "svm", "linear", "glm", "rpart", "ranger", "gbm", "lightgbm", "knn":
        rows = 5000 if model in ("svm", "ksvm") else 50_000
        large = {f"{task}-{rows}x30": "large" for task in ("two", "many", "numbers")}
        wide = {"two-300x1000" if model == "rpart" else "two-300x5000": "wide"}
        cases += [usual_search(model, *table) for table in (small | large | wide).items()]
    cases += [usual_search("xgboost", "musk", "small"), usual_search("mlp", "musk", "small")]
    return [*cases, usual_search("xgboost", "two-50000x30", "large")]


def sparse() -> list[Case]:
    cases = []
    for model in "ksvm", "svm", "glm", "knn":
        case = usual_search(model, "sparse-3000x20000", "small")
        cases.append(replace(case, grid=case.grid | {"scale": ["false"]}, slack=0.04))
    cases += [usual_search(model, "sparse-3000x20000", "wide") for model in ("gbm", "lightgbm")]
    forests = {"num.trees": [25], "min.node.size": [3, 10], "mtry": [50, 100]}
    costs = {"cost": [0.1, 1], "scale": ["false"]}
    return [
        *cases,
        new_case("ranger", "sparse-3000x20000", forests, SKLEARN, slack=0.04),
        new_case("linear", "sparse-20000x50000", costs, SKLEARN, slack=0.015),
    ]


def penalties() -> list[Case]:
    """More columns than rows, where the time of a penalised fit depends most on when it stops."""

    def case(data: str, note: str, grid: Grid) -> Case:
        grid = {"lambda": powers(3, -7, 0)} | grid
        return new_case("glm", data, grid, ("glmnet",), note, slack=0.015)

    data, ridge, lasso = "numbers-1000x1500", {"alpha": [0]}, {"alpha": [1]}
    return [
        case(data, "ridge", ridge),
        case("sparse-20000x50000", "ridge", ridge),
        case("numbers-200x10000", "lasso", lasso),
        case(data, "lasso", lasso),
        case(data, "lasso, both at 1e-7", lasso | {"tolerance": [1e-7]}),
        case(data, "lasso, both at 1e-11", lasso | {"tolerance": [1e-11]}),
    ]


def svm_solvers() -> list[Case]:
    """svm beside the library that it wraps, and ksvm beside svm."""
    cases = [usual_search("svm", f"{task}-5000x30", "large") for task in ("two", "numbers")]
    linear, svm = {"kernel": ["linear"], "cost": [16, 64]}, ("gridtune's svm",)
    capped = {"splits": "holdout", "options": {"memory": "200M"}}
    return [
        *(replace(case, peers=("svm-train",)) for case in cases),
        new_case("ksvm", "cells", linear, svm, "linear kernel, holdout", splits="holdout"),
        new_case("ksvm", "two-10000x20", SMALL_SVM_GRID, svm, "over memory, holdout", **capped),
    ]


def strategies() -> list[Case]:
    """Other metrics, splits and ways to search."""
    svm = Case("", "ksvm", "cells", SMALL_SVM_GRID, INTELEX, slack=0.015)
    wide = replace(svm, grid={"cost": powers(2, -3, 6), "gamma": powers(2, -12, -3)})
    trees = boosting("gbm", [2, 6], [100, 200, 400], [0.03, 0.1])
    gbm = Case("", "gbm", "mlc_churn", trees, ("LightGBM",), slack=0.02)
    sizes = {"minsplit": powers(4, 1, 5), "minbucket": powers(4, 0, 4), "cp": [0]}
    halving = Case("", "rpart", "two-50000x30", sizes, ("scikit-learn, halving",), slack=0.01)
    probable = {"metric": "cross_entropy", "splits": "holdout", "peers": SKLEARN}
    random, tpe = ({"strategy": name, "trials": "24"} for name in ("random", "tpe"))
    racing = {"options": {"race": "true"}, "peers": ("intelex, halving",), "slack": 0.03}
    return [
        replace(svm, name="ksvm by AUC", metric="auc"),
        replace(svm, name="ksvm by cross-entropy, holdout", **probable),
        replace(gbm, name="gbm by cross-entropy", metric="cross_entropy"),
        replace(gbm, name="gbm with journal and report", options={"out": "run", "force": "true"}),
        replace(svm, name="ksvm, leave-one-out", data="wine", splits="loo", peers=SKLEARN),
        replace(wide, name="ksvm, random", options=random, peers=("intelex, random",)),
        replace(wide, name="ksvm, TPE", options=tpe, peers=("Optuna",)),
        replace(wide, name="ksvm, racing", **racing),
        replace(svm, name="ksvm, refining", options={"refine": "2"}),
        replace(halving, name="rpart, halving", options={"halving": "true"}),
    ]


CACHED = ("scikit-learn, cached",)


def nystroem(n_rows: int) -> Case:
    grid = {"components": [100], "gamma": [0.01], "lambda": powers(10, -7, -4)}
    grid |= {"alpha": [0], "scale": ["false"]}
    peers = (*CACHED, "scikit-learn, warm")
    return new_case("nystroem+glm", f"two-{n_rows}x20", grid, peers, "holdout", splits="holdout")


def steps() -> list[Case]:
    """Chains, beside a scikit-learn pipeline that caches its steps, or beside R's pls."""
    twenty, few = {"components": list(range(1, 21))}, [5, 10, 20]
    singly = {"splits": "loo", "metric": "mae", "options": {"split-copies": "true"}}
    normal = {"method": ["yeo-johnson"]}
    cases = [
        new_case("pca+ksvm", "musk", {"components": few} | SVM_GRID, CACHED, slack=0.015),
        new_case("pls+lm", "meats", twenty, ("pls", "pls, validation")),
        new_case("pls+lm", "meats", twenty, ("pls",), "leave-one-out", **singly),
        new_case("normalize+lm", "Chicago", normal, CACHED, options={"as-given": "true"}),
        replace(nystroem(100_000), slack=0.01),
    ]
    for data in "numbers-200x10000", "numbers-50000x30":
        cases += [
            new_case("pls+lm", data, twenty, ("pls",)),
            new_case("pca+lm", data, {"components": few}, CACHED, slack=0.03),
            new_case("select+lm", data, {"top": few}, CACHED),
        ]
    return cases


def reading() -> list[Case]:
    csv, parquet = ("Polars", "PyArrow", "pandas", "data.table"), ("Polars", "PyArrow", "DuckDB")
    tables = ["lending_club", "two-300000x20", "two-300x5000", "mixed-300000x20"]
    peers = dict.fromkeys([*tables, "text-300000x20", "quoted-300000x20"], csv)
    peers |= dict.fromkeys(["two-1000000x20.parquet", "mixed-1000000x20.parquet"], parquet)
    peers |= dict.fromkeys(["sparse-20000x50000", "prose-50000x40"], SKLEARN)
    reads = {"job": "read", "through": ("C",), "slack": 1e-9}
    return [new_case("", data, {}, peers[data], **reads) for data in peers]


SINGLE_FITS: dict[str, tuple[Grid, tuple[str, ...]]] = {
    "ksvm": ({"cost": [4]}, BOTH),
    "svm": ({"cost": [4]}, SKLEARN),
    "knn": ({"k": [5]}, BOTH),
    "linear": ({"cost": [1]}, SKLEARN),
    "glm": ({}, BOTH),
    "rpart": ({"cp": [0], "maxdepth": [8], "minsplit": [20], "minbucket": [7]}, SKLEARN),
    "ranger": ({"num.trees": [100], "mtry": [4], "min.node.size": [1]}, INTELEX),
    "gbm": (boosting("gbm", [6], [300], [0.1]), ("LightGBM",)),
    "lightgbm": (boosting("lightgbm", [6], [300], [0.1]), ("LightGBM",)),
}


def one_model() -> list[Case]:
    """On rows that are held in arrays."""
    cases = [
        new_case(model, "two-5000x30", *SINGLE_FITS[model], job=job, through=("C",), slack=0.03)
        for job, model in product(["fit", "save", "load", "predict", "row"], SINGLE_FITS)
    ]
    peers = ("PyTorch", "PyTorch, one thread", "scikit-learn", "scikit-learn, one thread")
    fits = {"job": "fit", "through": ("NumPy",), "slack": 0.04}
    return [
        *cases,
        new_case("mlp", "two-5000x30", network([64], 32, 10), peers, **fits),
        new_case("mlp", "two-100000x20", network([128], 256, 5), peers, **fits),
    ]


def files() -> list[Case]:
    """From a file to a saved model, and from that and a file to predictions."""
    fits = SINGLE_FITS | {"lm": ({}, BOTH)}
    tables = dict.fromkeys(fits, "two-50000x30") | {"lm": "numbers-50000x30"}
    tables |= dict.fromkeys(["svm", "ksvm", "knn"], "two-10000x20")
    return [
        new_case(model, tables[model], *fits[model], job=job, slack=0.03)
        for job, model in product(["fit", "predict"], fits)
    ]


def explanations() -> list[Case]:
    def explain(model: str, data: str, note: str, grid: Grid) -> Case:
        peers = ("LightGBM" if model == "lightgbm" else "XGBoost", "shap")
        slack = 1e-9 if model == "lightgbm" else 1e-5  # XGBoost works in single precision
        return new_case(model, data, grid, peers, note, job="explain", slack=slack)

    trees = boosting("gbm", [6], [300], [0.1])
    cases = [
        explain("lightgbm", "two-5000x30", "8 leaves", boosting("lightgbm", [7], [300], [0.1])),
        explain("lightgbm", "Chicago", "127 leaves", boosting("lightgbm", [126], [30], [0.1])),
        explain("xgboost", "two-5000x30", "depth 6", {"nrounds": [100], "max_depth": [6]}),
        new_case("gbm", "concrete", trees, SKLEARN, job="effects", slack=0.1),
        new_case("gbm", "numbers-2000x20", trees, SKLEARN, job="effects", slack=0.1),
    ]
    return [replace(case, through=("NumPy",)) for case in cases]


def packages() -> list[Case]:
    """Searches of a table in memory beside the whole command, which must give the same score; and
    predictions beside LightGBM's packages, with 100 trees of 31 leaves."""
    trees = boosting("gbm", [2, 4], [50, 100], [0.1])
    # The packages return a model with probabilities, so the command makes one too.
    same = {"through": ("C", "pandas", "Polars", "R"), "options": {"no-calibration": "false"}}
    cases = [
        new_case(model, data, grid, ("the command",), slack=1e-12, **same)
        for model, data, grid in [
            ("ksvm", "musk", SMALL_SVM_GRID),
            ("gbm", "mixed-50000x20", trees),
        ]
    ]
    trees = boosting("gbm", [30], [100], [0.1])
    jobs = [("row", "two-5000x30"), ("row", "mixed-2000x200"), ("predict", "mixed-50000x20")]
    for (job, data), through in product(jobs, ["pandas", "NumPy", "R", "R matrix"]):
        if through in ("pandas", "R") or not data.startswith("mixed"):
            peers = ("lightgbm",) if through.startswith("R") else ("LightGBM",)
            cases.append(
                new_case("gbm", data, trees, peers, job=job, through=(through,), slack=0.04)
            )
    return cases


def drop_in() -> list[Case]:
    """gridtune.sklearn. A model with a capital is scikit-learn's class of that name."""
    whole, alphas = ("scikit-learn, whole",), {"alpha": powers(1.5, -16, 3)}
    forests = {"num.trees": [100], "mtry": [4, 8], "min.node.size": [1, 5]}
    cases = [
        new_case("ksvm", "attrition", SVM_GRID, whole),
        new_case("ksvm", "concrete", SMALL_SVM_GRID, whole),
        new_case("knn", "spam", {"k": list(range(1, 20)), "weights": ["distance"]}, whole),
        new_case("LogisticRegression", "spam", {"C": powers(2, -10, 9)}, whole),
        *(new_case(name, "Chicago", alphas, whole) for name in ("Ridge", "Lasso", "ElasticNet")),
        new_case("ranger", "musk", forests, ("scikit-learn, same estimator",)),
    ]
    return [replace(case, through=("GridSearchCV",)) for case in cases]


def growth() -> list[Case]:
    """With no peer: a usual search, then ten times its rows, its columns and its candidates."""
    axes = {"ksvm": "cost", "svm": "cost", "linear": "cost", "glm": "lambda", "rpart": "minsplit"}
    axes |= {"ranger": "min.bucket", "gbm": "n.minobsinnode", "knn": "k"}
    sizes = [("1000x20", 2), ("10000x20", 2), ("1000x200", 2), ("1000x20", 20)]
    cases = []
    for (model, name), (shape, count) in product(axes.items(), sizes):
        first = {"cost": 1, "lambda": 0.001}.get(name)
        values = [first * (1 + i / count) if first else 5 + i for i in range(count)]
        grid = {name: values} | ({"num.trees": [100]} if model == "ranger" else {})
        cases.append(new_case(model, f"two-{shape}", grid, (), f"{count} candidates"))
    return cases


def million() -> list[Case]:
    """boosting.py has the table and the programs of the boosting cases."""
    cases = [nystroem(1_000_000)]
    for job, leaves, bag in product(["fit", "search"], [49, 255], [1, 0.5]):
        peers = ("LightGBM", "quantized", "XGBoost") + (SKLEARN if bag == 1 else ())
        name, grid = f"{job} gbm, {leaves} leaves, bag {bag}", {"leaves": [leaves], "bag": [bag]}
        cases.append(Case(name, "gbm", "", grid, peers, f"boosting {job}", ("NumPy",), slack=0.015))
    return cases


GROUPS = {
    cases.__name__.replace("_", "-"): cases
    for cases in (
        *(headline, svm_grid, models, sparse, penalties, svm_solvers, strategies, steps, reading),
        *(one_model, files, explanations, packages, drop_in, growth),
    )
}
LONG_GROUPS = {"million": million}
