"""A short run against a clock: how long each process stays privileged before it moves."""

import itertools
from collections.abc import Iterable
from typing import Any

from kring.memory.states import written
from kring.memory.trace import as_trace
from kring.support.inputs import TooBig, real
from kring.support.words import listed
from kring.views import svg
from kring.views.memory.blocks import round_ends
from kring.views.picture import Picture

MAX_STEPS, MAX_PROCESSES = 20, 12
LEFT, WIDTH, DOWN = 110, 760, 42


def wait_chart(
    trace: Any, seconds: Iterable[float], until: float = 0, rounds: bool = False
) -> Picture:
    """A row for each process, with a bar while it is privileged and a dot where it moves.
    `seconds` gives the time of each step, and the clock runs on to `until`, if that is later.
    `rounds` draws a line where each round ends."""
    trace, times = as_trace(trace), [0, *(real(time, "each time") for time in seconds)]
    algorithm = trace.algorithm
    if trace.steps > MAX_STEPS or algorithm.n > MAX_PROCESSES:
        raise TooBig(f"this chart shows at most {MAX_STEPS} steps of {MAX_PROCESSES} processes")
    if trace.faults or not trace.steps:
        raise ValueError("wait_chart needs a run of at least one step, with no faults")
    if len(times) != trace.steps + 1 or any(a >= b for a, b in itertools.pairwise(times)):
        raise ValueError(f"give {trace.steps} times above 0, each later than the one before")
    last = max(times[-1], real(until, "until"))
    axis = svg.TimeAxis((LEFT, 62, WIDTH, DOWN * algorithm.n), 0, last * 1.08)
    row = {p: axis.top + (i + 0.5) * DOWN for i, p in enumerate(algorithm.processes[::-1])}
    floor, parts, marks, told = axis.top + axis.height, [], [], []
    if trace.legitimate_at is not None:
        x, right = axis.x(times[trace.legitimate_at]), LEFT + WIDTH
        parts.append(svg.rect((x, axis.top, right - x, axis.height), "#d3ecd9"))
        if right - x > 130:
            marks.append(svg.text((x + 40, floor - DOWN / 2), "legitimate", 17, svg.GREEN, "start"))
        told.append(f"legitimate from {times[trace.legitimate_at]:g}")
    for time in svg.ticks(0, axis.end, 8):
        parts.append(svg.lines([[(axis.x(time), axis.top), (axis.x(time), floor)]], svg.PALE, 1))
        parts.append(svg.text((axis.x(time), floor + 16), f"{time:g}", 17, svg.GREY))
    parts.append(svg.text((8, floor + 16), "seconds", 17, svg.GREY, "start"))
    parts += [svg.text((8, y), f"process {written(p)}", 18, anchor="start") for p, y in row.items()]
    for before, now in itertools.pairwise(trace.moments):
        start, end = axis.x(times[before.step]), axis.x(times[now.step])
        bars = ([(start, row[p]), (end + 0.5, row[p])] for p in before.privileged)
        parts.append(svg.lines(bars, svg.RED, 10))
        marks += [svg.circle((end, row[move.process]), 11, svg.INK) for move in now.moves]
        movers = listed((written(move.process) for move in now.moves), "process", "processes")
        told.append(f"step {now.step} by {movers} at {times[now.step]:g}")
    stop = axis.x(times[-1])  # a stub shows who is still privileged there
    stubs = ([(stop, row[p]), (stop + 32, row[p])] for p in trace.moments[-1].privileged)
    parts.append(svg.lines(stubs, svg.RED, 10, dashed=True))
    ends = [times[step] for step in round_ends(trace)]
    free = 0.0  # where there is room for the next label
    for number, time in enumerate(ends if rounds else [], start=1):
        x = axis.x(time)
        parts.append(svg.lines([[(x, axis.top - 6), (x, floor)]], svg.PURPLE, 2, True))
        told.append(f"round {number} ends at {time:g}")
        if x >= free:
            parts.append(svg.text((x, axis.top - 18), f"round {number} ends", 17, svg.PURPLE))
            free = x + 120
    key = [
        svg.lines([[(LEFT, 16), (LEFT + 36, 16)]], svg.RED, 10),
        svg.text((LEFT + 44, 16), "privileged", 17, svg.GREY, "start"),
        svg.circle((LEFT + 180, 16), 10, svg.INK),
        svg.text((LEFT + 198, 16), "moves", 17, svg.GREY, "start"),
    ]
    alt = f"A run against a clock, in seconds: {', '.join(told)}."
    return Picture(LEFT + WIDTH + 20, floor + 32, "".join(parts + marks + key), alt)
