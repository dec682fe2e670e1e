"""The time of `--method entities` and of its first calibration, against the paper's method.

python -m benchmarks.entities.speed fever.jsonl
"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import latentgraph
from benchmarks.entities.accuracy import check
from latentgraph.ingest.settings import open_method
from latentgraph.methods.entities import calibration
from latentgraph.methods.tagger import Tagger
from latentgraph.model import DEFAULT_MODEL


def timed(function, *args):
    start = time.perf_counter()
    return function(*args), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--model", type=latentgraph.load_model, default=DEFAULT_MODEL)
    parser.add_argument("--claims", type=int, default=32)
    args = parser.parse_args()
    claims = latentgraph.read_claims(args.file, sample=args.claims, seed=7)
    Tagger()
    opening, each = {}, {}
    with TemporaryDirectory() as empty:
        for name in ("entities", "paper"):
            with mock.patch.object(calibration, "user_cache_path", lambda _: Path(empty)):
                method, opening[name] = timed(
                    open_method, {"model": args.model, "method": name}, ""
                )
                args.model.prefixes.clear()  # as in a process that finds the calibration kept
                each[name] = timed(list, method.read(claims))[1] / len(claims)
            print(f"{name}: ready in {opening[name]:.1f} s, then {each[name]:.2f} s a claim")
    met = [
        check("a claim, against paper", each["entities"] / each["paper"], most=0.4),
        check("calibration, in paper claims", opening["entities"] / each["paper"], most=3),
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
