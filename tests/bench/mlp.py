#!/usr/bin/env python3
"""Times one fit of mlp beside scikit-learn's and PyTorch's multilayer perceptrons.

All have two hidden layers of ReLU units and the same rows, batch size, epochs and learning rate, in
single precision, with no dropout or early stopping. The peers get standardised rows and their
better number of threads; mlp scales the rows within its time, and may use all cores. It
needs the Python package, and prints the table of docs/benchmarks.md.
"""

import os
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import gridtune

RATE, N_TEST_ROWS, N_REPEATS = 0.002, 20_000, 2

Predictor = Callable[[np.ndarray], np.ndarray]


@dataclass
class Case:
    n_rows: int
    n_columns: int
    width: int
    batch_size: int
    n_epochs: int


CASES = [Case(2000, 10, 64, 32, 20), Case(100_000, 30, 128, 256, 5)]


def draw(n_rows: int, n_columns: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    x = random.normal(size=(n_rows, n_columns)).astype(np.float32)
    log_odds = 2 * x[:, 0] * x[:, 1] + 2 * np.sin(x[:, 2]) + x[:, 3:].mean(axis=1)
    return x, (random.logistic(size=n_rows) < log_odds).astype(np.int64)


def fit_mlp(x: np.ndarray, y: np.ndarray, case: Case) -> Predictor:
    values = {"width": case.width, "layers": 2, "activation": "relu", "bins": 0, "networks": 1}
    values |= {"epochs": case.n_epochs, "batch.size": case.batch_size, "learning.rate": RATE}
    values |= {"dropout": 0, "weight.decay": 0, "early.stopping": 0}
    return gridtune.fit("mlp", x, y, values).predict_proba


def fit_sklearn(x: np.ndarray, y: np.ndarray, case: Case) -> Predictor:
    model = MLPClassifier(
        (case.width, case.width),
        alpha=0,
        batch_size=case.batch_size,
        learning_rate_init=RATE,
        beta_2=0.95,
        max_iter=case.n_epochs,
        n_iter_no_change=case.n_epochs,
        random_state=0,
    )
    return model.fit(x, y).predict_proba


def fit_torch(x: np.ndarray, y: np.ndarray, case: Case) -> Predictor:
    torch.manual_seed(0)
    network = torch.nn.Sequential(
        torch.nn.Linear(case.n_columns, case.width),
        torch.nn.ReLU(),
        torch.nn.Linear(case.width, case.width),
        torch.nn.ReLU(),
        torch.nn.Linear(case.width, 2),
    )
    optimiser = torch.optim.Adam(network.parameters(), RATE, betas=(0.9, 0.95), fused=True)
    rows, classes = torch.from_numpy(x), torch.from_numpy(y)
    for _ in range(case.n_epochs):
        for batch in torch.randperm(len(rows)).split(case.batch_size):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(rows[batch]), classes[batch]).backward()
            optimiser.step()
    return lambda new: network(torch.from_numpy(new)).softmax(1).detach().numpy()


def measure(fit: Callable[..., Predictor], case: Case) -> tuple[float, float]:
    """The shortest time of a fit, and the cross-entropy on new rows."""
    x, y = draw(case.n_rows, case.n_columns, 1)
    new_x, new_y = draw(N_TEST_ROWS, case.n_columns, 2)
    seconds = []
    for n_threads in [1, os.cpu_count() or 1] * N_REPEATS:
        torch.set_num_threads(n_threads)
        with threadpool_limits(n_threads):
            start = time.perf_counter()
            predict = fit(x, y, case)
            seconds.append(time.perf_counter() - start)
    return min(seconds), log_loss(new_y, predict(new_x))


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    print("| Rows x columns | Width, batch, epochs | `mlp` | scikit-learn | PyTorch | Speed-up |")
    print("|---|---|--:|--:|--:|--:|")
    for case in CASES:
        results = [measure(fit, case) for fit in (fit_mlp, fit_sklearn, fit_torch)]
        cells = " | ".join(f"{seconds:.3g} s, {loss:.3f}" for seconds, loss in results)
        speed_up = min(seconds for seconds, _ in results[1:]) / results[0][0]
        shape = f"{case.width}, {case.batch_size}, {case.n_epochs}"
        print(f"| {case.n_rows:,} x {case.n_columns} | {shape} | {cells} | {speed_up:.1f}x |")


if __name__ == "__main__":
    main()
