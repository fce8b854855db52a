"""The seconds that the first `dhgnn train` spends compiling: with an empty cache, less a full one.

    python benchmarks/first_run.py [FLAGS OF dhgnn train]

To measure another version, put its source first on PYTHONPATH.
"""

import os
import statistics
import sys
import tempfile
from contextlib import chdir

from measure import DHGNN, measure, print_header, print_row

REPEATS = 3


def first_and_second() -> list[float]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["NUMBA_CACHE_DIR"] = os.path.abspath("kernels")
        command = [*DHGNN, "train", "--splits=0", *sys.argv[1:]]
        return [measure(*command, f"--runs-dir={runs}").seconds for runs in ("first", "second")]


if __name__ == "__main__":
    times = [first_and_second() for _ in range(REPEATS)]
    first, second = map(statistics.median, zip(*times, strict=True))
    print_header("First run, s", "Second run, s", "Compiling, s")
    print_row(*(f"{seconds:.1f}" for seconds in (first, second, first - second)))
