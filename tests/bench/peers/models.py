"""Fitting, saving, loading and predicting with a model, scored by its error on its own rows."""

import importlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from case import N_SINGLE_ROWS, Case
from peers.boosters import lightgbm_settings
from peers.estimators import estimator
from peers.tables import CORES, Data, load, loss, read_frame
from threadpoolctl import threadpool_limits
from timing import fastest

PICKLE = Path("peer.pickle")


class TorchNetwork:
    """Two hidden layers of ReLU units, for two classes."""

    def __init__(self, values: dict, n_threads: int) -> None:
        self.values, self.torch = values, importlib.import_module("torch")
        self.torch.set_num_threads(n_threads)

    def fit(self, x: np.ndarray, y: np.ndarray) -> "TorchNetwork":
        torch, nn, width = self.torch, self.torch.nn, self.values["width"]
        torch.manual_seed(0)
        hidden = [nn.Linear(x.shape[1], width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]
        self.network = nn.Sequential(*hidden, nn.Linear(width, 2))
        optimiser = torch.optim.Adam(
            self.network.parameters(), self.values["learning.rate"], betas=(0.9, 0.95), fused=True
        )
        rows, classes = torch.from_numpy(x), torch.from_numpy(y)
        for _ in range(self.values["epochs"]):
            for batch in torch.randperm(len(rows)).split(self.values["batch.size"]):
                optimiser.zero_grad()
                nn.functional.cross_entropy(self.network(rows[batch]), classes[batch]).backward()
                optimiser.step()
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.network(self.torch.from_numpy(x)).argmax(1).numpy()


def n_threads(peer: str) -> int:
    return 1 if peer.endswith("one thread") else CORES


def fitter(case: Case, peer: str, data: Data) -> Callable[[Any], Any]:
    if peer == "LightGBM":
        lightgbm = importlib.import_module("lightgbm")
        (settings,), (rounds,) = lightgbm_settings(case, data)
        return lambda x: lightgbm.train(settings, lightgbm.Dataset(x, data.y), rounds)
    if peer.startswith("PyTorch"):
        network = TorchNetwork(case.values(), n_threads(peer))
        return lambda x: network.fit(x, data.y)
    pipeline, grid = estimator(case, peer, data)
    pipeline.set_params(**{name: values[0] for name, values in grid.items()})
    if case.model == "ranger" and case.job != "row":
        pipeline.set_params(model__n_jobs=CORES)
    return lambda x: (pipeline[-1] if case.model == "mlp" else pipeline).fit(x, data.y)


def predictors(case: Case, data: Data) -> Any:
    """As gridtune gets them; but for a network standardised, and in single precision."""
    if case.model == "mlp":
        return ((data.x - data.x.mean(axis=0)) / data.x.std(axis=0)).astype(np.float32)
    if "pandas" in case.through:
        return read_frame(case.file()).drop(columns=["y", "fold"])
    return data.x


def save(model: Any) -> None:
    PICKLE.write_bytes(pickle.dumps(model))


def restore() -> Any:
    return pickle.loads(PICKLE.read_bytes())


def time_case(case: Case, peer: str) -> tuple[float, float]:
    """Beside the command, the peer reads the file with pandas, and writes a pickle or CSV."""
    data = load(case.data)
    x, fit = predictors(case, data), fitter(case, peer, data)

    def read() -> np.ndarray:
        return pd.read_csv(case.file()).drop(columns=["y", "fold"]).to_numpy()

    def answers(model: Any, x: Any) -> np.ndarray:
        return model.predict(x) if data.regression else np.round(model.predict(x)).astype(int)

    from_file = "command" in case.through
    if case.job == "fit":
        with threadpool_limits(n_threads(peer)):
            seconds, model = fastest(lambda: save(fit(read())) if from_file else fit(x))
        model = restore() if from_file else model
    else:
        save(model := fit(x))
        rows = [x[i : i + 1] for i in range(N_SINGLE_ROWS if case.job == "row" else 0)]
        jobs = {
            "save": lambda: save(model),
            "load": restore,
            "predict": lambda: model.predict(x),
            "row": lambda: [model.predict(row) for row in rows],
        }
        if from_file:
            jobs["predict"] = lambda: pd.Series(answers(restore(), read())).to_csv(index=False)
        seconds, _ = fastest(jobs[case.job])
    own = answers(model, x)
    return seconds, loss(case, data.y, own) if data.regression else np.mean(own != data.y)
