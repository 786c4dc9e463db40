"""Times a peer on one case, by running its program or by asking a process that has it loaded."""

import json
import subprocess
from dataclasses import asdict, replace

from case import Case
from ours import HERE, Gridtune, timing_of
from peers import liquid_svm, programs
from timing import MissingError, Timing

R_PACKAGES = ("e1071", "rpart", "ranger", "glmnet", "pls", "data.table", "lightgbm")


class Server:
    """A long-lived Python or R, so that its imports are paid for once."""

    def __init__(self, command: list, gridtune: Gridtune) -> None:
        self.command, self.folder = command, gridtune.folder
        self.process: subprocess.Popen | None = None

    def time(self, case: Case, peer: str) -> Timing:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = self.process or subprocess.Popen(self.command, cwd=self.folder, **pipes)
        print(json.dumps({"case": asdict(case), "peer": peer}), file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline():
            return timing_of(answer)
        status, self.process = self.process.wait(), None
        raise subprocess.CalledProcessError(status, self.command)

    def close(self) -> None:
        if self.process:
            self.process.communicate()


class Peers:
    def __init__(
        self, gridtune: Gridtune, pythons: list[str], rscripts: list[str], liquid: str | None
    ) -> None:
        # A fixed choice of BLAS kernels would slow the peers down.
        start = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE"]
        for_python = [*start, f"PYTHONPATH={HERE}", "PYTHONWARNINGS=ignore"]
        for_r = [*start, "OPENBLAS_NUM_THREADS=1"]  # it forks twice
        r_scripts = [HERE / "peers/serve.R", HERE / "timing.R"]
        self.pythons = [Server([*for_python, p, "-m", "peers.serve"], gridtune) for p in pythons]
        self.rs = [Server([*for_r, rscript, *r_scripts], gridtune) for rscript in rscripts]
        self.gridtune, self.liquid = gridtune, liquid
        self.known: dict[str, Timing] = {}

    def time(self, case: Case, peer: str) -> Timing:
        """svm and ksvm have the same peers, which are timed once for both."""
        work = replace(case, name="", peers=(peer,), environment={}, slack=0)
        key = repr(replace(work, model=case.model.replace("ksvm", "svm")))
        if key not in self.known:
            self.known[key] = self.measure(case, peer)
        return self.known[key]

    def measure(self, case: Case, peer: str) -> Timing:
        if case.job.startswith("boosting"):
            return self.gridtune.boosting(case, peer)
        if peer == "liquidSVM":
            return liquid_svm.search(case, self.gridtune, self.liquid)
        if peer in programs.SEARCHES:
            return programs.SEARCHES[peer](case, self.gridtune)
        *others, last = self.rs if peer.split(",")[0] in R_PACKAGES else self.pythons
        for server in others:
            try:
                return server.time(case, peer)
            except MissingError:
                continue
        return last.time(case, peer)

    def close(self) -> None:
        for server in self.pythons + self.rs:
            server.close()
