"""Times the Python peers, in the folder of the tables, with one JSON request a line on its input.

Each answer is a line of JSON with the seconds of the job alone and its score, or with the module
that is missing. Imports, loading the table and starting joblib's processes are not counted.
"""

import importlib
import json
import sys

from case import Case

MODULES = {"search": "searches", "read": "readers", "explain": "explanations"}
MODULES |= {"effects": "explanations"}


def answer(case: Case, peer: str) -> dict:
    try:
        module = importlib.import_module(f"peers.{MODULES.get(case.job, 'models')}")
        seconds, score = module.time_case(case, peer)
    except ModuleNotFoundError as error:
        return {"missing": str(error)}
    return {"seconds": seconds, "score": float(score)}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(answer(Case(**request["case"]), request["peer"])), flush=True)
