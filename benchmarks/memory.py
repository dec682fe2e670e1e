"""Peak memory of a whole ingest, for few claims and for ten times as many.

python -m benchmarks.memory fever.jsonl --max-new-tokens 20
"""

import argparse
import os
import subprocess
import sys
from tempfile import TemporaryDirectory

from benchmarks.report import PEAK_UNIT
from tests.tiny import SMALL_MODEL

SIZES = (30, 300)
GROWTH = 1.05  # what the allocator's own variation is allowed


def peak_gigabytes(options):
    with TemporaryDirectory() as store:
        command = [sys.executable, "-m", "latentgraph", "ingest", "--store", store, *options]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The ingest failed.")
    return usage.ru_maxrss * PEAK_UNIT / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the ingest.")
    parser.add_argument("file", help="a claim file")
    parser.add_argument("--model", default=SMALL_MODEL)
    args, options = parser.parse_known_args()
    common = [args.file, f"--model={args.model}", *options]
    few, many = (peak_gigabytes([*common, f"--sample={size}"]) for size in SIZES)
    met = many <= GROWTH * few
    print(
        f"{SIZES[0]} claims {few:.2f} GB, {SIZES[1]} claims {many:.2f} GB: {many / few:.2f}x "
        f"(target {GROWTH}x: {'met' if met else 'MISSED'})"
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
