"""What the benchmarks share."""

import statistics
import time


def seconds(work, repeats=5):
    """The median time of `work()`, and its last result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return statistics.median(times), result


def compare(what, ours, peer, theirs, goal):
    print(
        f"{what}: kring {ours * 1000:,.1f} ms, {peer} {theirs * 1000:,.1f} ms: "
        f"{theirs / ours:.1f}x (goal {goal}x)",
        flush=True,
    )
