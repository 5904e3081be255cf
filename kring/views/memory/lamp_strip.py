"""Lamps on a graph: which are on, which are left in the dark, and where light is wasted."""

import math
from collections.abc import Sequence
from typing import Any

from kring.memory.algorithm import Algorithm
from kring.memory.states import written
from kring.memory.trace import Moment, as_trace
from kring.support.inputs import TooBig, one_each
from kring.support.words import listed
from kring.views import svg
from kring.views.memory.drawing import Style
from kring.views.memory.stills import drawing_of
from kring.views.picture import Picture

ON, OFF, LIT, DARK = "on", "off", "off, lit by a neighbour", "in the dark"
FILLS = {ON: "#ffd84d", OFF: svg.WHITE, LIT: svg.WHITE, DARK: "#30343a"}
PER_ROW, MAX_PANELS, GAP = 4, 12, 16


def _kinds(algorithm: Algorithm, config: Sequence[Any]) -> list[str]:
    return [
        ON if config[i] else LIT if any(config[j] for j in seen) else DARK
        for i, seen in enumerate(algorithm.seen)
    ]


def _waste(algorithm: Algorithm, config: Sequence[Any]) -> list[tuple[int, int]]:
    links = [(algorithm.index[p], algorithm.index[q]) for p, q in algorithm.graph.edges]
    return [(i, j) for i, j in links if i != j and config[i] and config[j]]


def _title(moment: Moment) -> str:
    if not moment.moves:
        return "after the faults" if moment.faults else "start"
    if len(moment.moves) > 2:
        return f"{len(moment.moves)} have moved"
    names = listed(written(move.process) for move in moment.moves)
    return f"{names} {'has' if len(moment.moves) == 1 else 'have'} moved"


def _described(algorithm: Algorithm, moment: Moment) -> str:
    names, config = list(map(written, algorithm.processes)), moment.config
    dark = [name for name, kind in zip(names, _kinds(algorithm, config)) if kind == DARK]
    words = [algorithm.text(config), *([f"{listed(dark)} in the dark"] if dark else [])]
    words += [f"waste between {names[i]} and {names[j]}" for i, j in _waste(algorithm, config)]
    if moment.privileged:
        words.append(f"{listed(map(written, moment.privileged))} privileged")
    return ", ".join(words)


def _legend(y: float, marks: bool, privileges: bool) -> tuple[str, float]:
    """The key to the picture, and its width."""
    x, parts = 24.0, []
    keys = [ON, LIT, DARK, "waste"] if marks else [ON, OFF]
    for key in [*keys, "privileged"] if privileges else keys:
        if key in FILLS:
            parts.append(svg.circle((x, y), 9, FILLS[key], svg.GREY, 1.5))
        elif key == "waste":
            parts.append(svg.lines([[(x - 10, y), (x + 10, y)]], svg.PURPLE, 7))
        else:
            parts.append(svg.diamond((x, y), 8))
        parts.append(svg.text((x + 16, y), key, 16, anchor="start"))
        x += 46 + svg.text_width(key, 16)
    return "".join(parts), x - 20


def lamp_strip(trace: Any, labels: Sequence[object] = (), marks: bool = True) -> Picture:
    """A film strip of lamps that are off (0) or on (1), and light their neighbours. It marks
    darkness, waste (two neighbours that are on) and privileges, unless `marks` is false."""
    trace = as_trace(trace)
    algorithm, moments = trace.algorithm, trace.moments
    if any(set(domain.values) != {0, 1} for domain in algorithm.domains):
        raise ValueError("a lamp's states are 0 and 1: for other states, use kring.film_strip")
    if len(moments) > MAX_PANELS:
        raise TooBig(f"this picture holds {MAX_PANELS} configurations, not {len(moments):,}")
    titles = one_each(labels, "labels", [_title(moment) for moment in moments])
    drawing = drawing_of(algorithm, Style(privileges=False), 70)
    across, down, parts = drawing.width + GAP, drawing.height + 28, []
    for number, (moment, title) in enumerate(zip(moments, titles)):
        panel = [svg.text((drawing.width / 2, -12), title, 18, bold=True), drawing.backdrop()]
        for i, j in _waste(algorithm, moment.config) if marks else ():
            panel.append(svg.lines([[drawing.place[i], drawing.place[j]]], svg.PURPLE, 7))
        for i, kind in enumerate(_kinds(algorithm, moment.config)):
            at, kind = drawing.place[i], kind if marks or kind == ON else OFF
            red = marks and algorithm.processes[i] in moment.privileged
            outline = (svg.RED, 3) if red else (svg.GREY, 1.5)
            ink = svg.WHITE if kind == DARK else svg.BLUE
            panel.append(svg.circle(at, drawing.r, FILLS[kind], *outline))
            panel.append(svg.text(at, written(moment.config[i]), drawing.r * 1.3, ink, bold=True))
            panel.append(drawing.privilege(i, ()) if red else "")
        row, column = divmod(number, PER_ROW)
        parts.append(svg.moved(column * across, row * down + 28, "".join(panel)))
    floor = math.ceil(len(moments) / PER_ROW) * down
    legend, wide = _legend(floor, marks, marks and any(m.privileged for m in moments))
    told = (_described(algorithm, m) if marks else algorithm.text(m.config) for m in moments)
    width = max(min(len(moments), PER_ROW) * across, wide)
    return Picture(width, floor + 20, "".join(parts) + legend, f"Lamps: {'; then '.join(told)}.")
