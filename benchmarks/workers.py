"""Two workers beside one. It goes by the clock, so it needs two idle cores."""

import time

import numpy as np
from joblib import parallel_config

import sparsesvr as ss
from benchmarks._data import ten_effects
from benchmarks._measure import print_table, verdict

ROUNDS = 5


def two_workers(label, **config):
    model = ss.SparseSVR(*ten_effects())

    def elapsed(n_jobs):
        start = time.perf_counter()
        with parallel_config(**config):
            model.cross_validate(5, n_jobs=n_jobs)
        return time.perf_counter() - start

    model.fit_path(n_grid=3)
    one, two = np.transpose([(elapsed(1), elapsed(2)) for _ in range(ROUNDS + 1)])
    ratio = np.median((one / two)[1:])
    return {
        "Workers": label,
        "One worker, s": np.median(one),
        "Speed-up, first call": np.median(one) / two[0],
        "Speed-up, later calls": ratio,
        "Target": f"1.6: {verdict(ratio >= 1.6)}",
    }


def main():
    print_table(
        "`cross_validate(5)` on the ten effects, by the clock: how many times faster two workers "
        "are than one. Processes are joblib's default, and the first call has to start them.",
        [two_workers("Processes", backend="loky"), two_workers("Threads", backend="threading")],
    )


if __name__ == "__main__":
    main()
