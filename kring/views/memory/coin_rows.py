"""Steps of a ring of bits like Herman's, with where each new bit came from."""

from collections.abc import Sequence
from typing import Any

from kring.algorithms.herman import has_token
from kring.memory.ring import Ring
from kring.memory.trace import Moment, as_trace
from kring.support.inputs import TooBig, one_each
from kring.support.words import listed
from kring.views import svg
from kring.views.picture import Picture

MAX_PROCESSES, MAX_STEPS = 9, 6
LEFT, TOP, ACROSS, DOWN, RADIUS = 184, 56, 84, 100, 19


def _at(step: float, process: float) -> svg.Point:
    return LEFT + process * ACROSS, TOP + step * DOWN


def _row(moment: Moment, step: int) -> str:
    """The bits, with a pale copy of the last on the left, and = or ≠ between neighbours."""
    ghost = _at(step, -1)
    parts = [svg.circle(ghost, RADIUS, svg.WHITE, svg.PALE, 1.5, dashed=True)]
    parts.append(svg.text(ghost, moment.config[-1], 24, svg.GREY))
    for p, bit in enumerate(moment.config):
        here, between = _at(step, p), _at(step, p - 0.5)
        if p in moment.tokens:
            parts.append(svg.text(between, "=", 28, svg.RED, bold=True))
            parts.append(svg.circle(here, RADIUS, svg.PINK, svg.RED, 3))
        else:
            parts.append(svg.text(between, "≠", 22, svg.GREY))
            parts.append(svg.circle(here, RADIUS, svg.WHITE, svg.GREY, 1.5))
        parts.append(svg.text(here, bit, 24, svg.BLUE, bold=True))
    return "".join(parts)


def _origin(ring: Ring, before: Moment, now: Moment, p: int) -> str:
    """A coin above the new bit of `p`, or an arrow from the bit that it copied."""
    here = _at(now.step, p)
    if any(len(option.chances) > 1 for option in ring.menu(before.config, p).options):
        coin = _at(now.step - 0.56, p)
        drop = svg.arrow(coin, (here[0], here[1] - RADIUS - 3), svg.AMBER, 2)
        disc = svg.circle(coin, 15, svg.CREAM, svg.AMBER, 2)
        return drop + disc + svg.text(coin, now.config[p], 19, bold=True)
    if now.config[p] != before.config[p - 1]:
        raise ValueError(f"in step {now.step}, process {p} neither tosses nor copies from its left")
    there = _at(before.step, p - 1)
    way = svg.bearing(there, here)
    ends = svg.polar(there, RADIUS + 3, way), svg.polar(here, -RADIUS - 4, way)
    return svg.arrow(*ends, svg.BLUE, 2)


def coin_rows(trace: Any, notes: Sequence[object] = ()) -> Picture:
    """A synchronous run of Herman's ring, or of one like it, laid flat with a row for each step.
    Each new bit comes from a coin or from the left neighbour. `notes` go beside the rows."""
    trace = as_trace(trace)
    ring, moments = trace.algorithm, trace.moments
    if not isinstance(ring, Ring) or any(moment.faults for moment in moments):
        raise ValueError("expected a run of a ring such as kring.herman(5), with no faults")
    if ring.n > MAX_PROCESSES or trace.steps > MAX_STEPS:
        raise TooBig(f"this picture holds {MAX_PROCESSES} processes and {MAX_STEPS} steps")
    for moment in moments:
        bits = moment.config
        if set(moment.tokens) != {p for p in range(ring.n) if has_token(bits[p - 1], bits[p], 0)}:
            raise ValueError("a token must be a state that equals its left neighbour's")
    notes = one_each(notes, "notes", [""] * len(moments))

    parts = [svg.text((_at(0, p)[0], 16), p, 18) for p in range(ring.n)]
    parts.append(svg.text((_at(0, -1)[0], 16), f"({ring.n - 1})", 18, svg.GREY))
    parts.append(svg.text((4, 16), "process", 17, svg.GREY, "start"))
    told, right = [], _at(0, ring.n - 0.55)[0]
    for step, moment in enumerate(moments):
        name = f"step {step}" if step else "start"
        parts += [svg.text((4, _at(step, 0)[1]), name, 17, svg.GREY, "start"), _row(moment, step)]
        if step:
            parts += [_origin(ring, moments[step - 1], moment, p) for p in range(ring.n)]
        if notes[step]:
            parts.append(svg.text((right, _at(step, 0)[1]), notes[step], 17, anchor="start"))
        holders = listed(moment.tokens, "process", "processes") if moment.tokens else "nobody"
        told.append(f"{ring.text(moment.config)}, with {holders} holding a token")
    width = right + max((svg.text_width(str(note), 17) for note in notes), default=0) + 6
    alt = f"The ring laid flat: {'; then '.join(told)}."
    return Picture(width, _at(trace.steps, 0)[1] + RADIUS + 10, "".join(parts), alt)
