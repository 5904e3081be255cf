"""Still pictures: one configuration, a film strip, a fork."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from kring.memory.algorithm import Algorithm, check_algorithm, moves_in
from kring.memory.ring import Ring
from kring.memory.rules import Move
from kring.memory.runs import run
from kring.memory.states import written
from kring.memory.trace import Moment, as_trace
from kring.support.inputs import TooBig, one_each, whole
from kring.support.words import counted, listed
from kring.views import svg
from kring.views.memory.drawing import Drawing, Style, counts_privileges, marked
from kring.views.memory.on_a_circle import RingDrawing
from kring.views.memory.on_a_graph import GraphDrawing
from kring.views.picture import Picture

MAX_PANELS, MAX_CHOICES = 60, 8


@lru_cache(maxsize=32)
def drawing_of(algorithm: Algorithm, style: Style, radius: float | None = None) -> Drawing:
    """With a `radius`, a small one for a panel."""
    if isinstance(algorithm, Ring):
        return RingDrawing(algorithm, style, radius)
    return GraphDrawing(algorithm, style, radius)


def _moment(algorithm: Algorithm, config: Any) -> Moment:
    return run(algorithm, config, steps=0).moments[0]


def _describe(drawing: Drawing, moment: Moment) -> str:
    algorithm, text = drawing.algorithm, drawing.algorithm.text(moment.config)
    if not drawing.style.privileges:
        return text
    red = [written(process) for process in marked(algorithm, moment)]
    who = listed(red, "process", "processes") if red else "nobody"
    return f"{text}, with {who} {'holding a token' if algorithm.goal.own_token else 'privileged'}"


def config_picture(
    algorithm: Algorithm, config: Any = None, arrows: bool = False, privileges: bool = True
) -> Picture:
    drawing, moment = drawing_of(algorithm, Style(arrows, privileges)), _moment(algorithm, config)
    body = drawing.whole(moment) + drawing.summary(*drawing.rows(moment))
    alt = f"The {algorithm.name} in {_describe(drawing, moment)}."
    return Picture(drawing.width, drawing.height, body, alt)


def film_strip(
    trace: Any,
    first: int = 0,
    last: int | None = None,
    labels: Iterable[object] | None = None,
    arrows: bool = False,
    privileges: bool = True,
) -> Picture:
    """One small picture for each step from `first` to `last`, and one for each burst of faults."""
    trace = as_trace(trace)
    first = whole(first, "first", 0, trace.steps)
    last = trace.steps if last is None else whole(last, "last", first, trace.steps)
    if last - first >= MAX_PANELS:
        raise TooBig(
            f"a film strip holds {MAX_PANELS} steps, not {last - first + 1:,}: "
            "give first= and last=, or use kring.space_time"
        )
    drawing = drawing_of(trace.algorithm, Style(arrows, privileges), 70)
    moments = [moment for moment in trace.moments if first <= moment.step <= last]
    usual = [_title(moment, privileges) for moment in moments]
    titles = one_each(() if labels is None else labels, "labels", usual)
    fit = max(1, int(1.25 * svg.WIDTH // drawing.width))
    rows = math.ceil(len(moments) / fit)
    columns, height = math.ceil(len(moments) / rows), drawing.height + 30
    panels = [
        svg.moved(
            i % columns * drawing.width,
            i // columns * height + 28,
            svg.text((drawing.width / 2, -12), title, 18, bold=True) + drawing.whole(moment),
        )
        for i, (moment, title) in enumerate(zip(moments, titles))
    ]
    alt = "A film strip: " + "; then ".join(_describe(drawing, m) for m in moments) + "."
    return Picture(columns * drawing.width, rows * height, "".join(panels), alt)


def _title(moment: Moment, name_movers: bool) -> str:
    if moment.faults:
        return counted(len(moment.faults), "fault")
    if len(moment.moves) == 1 and name_movers:
        name = written(moment.moves[0].process)
        return f"process {name} has moved" if len(name) < 4 else f"{name} has moved"
    return f"step {moment.step}" if moment.step else "start"


def _branches(algorithm: Algorithm, moment: Moment) -> dict[Move, list[str]]:
    """Each different move, and the two lines of words on its arrow."""
    branches: dict[Move, list[str]] = {}
    for process in moment.privileged:
        options = algorithm.menu(moment.config, algorithm.index[process]).options
        several = len({move.state for move in moves_in(process, options)}) > 1
        for option in options:
            for state, chance in option.chances:
                does = f"takes {written(state)}" if several else "moves"
                does += f" ({chance:.0%})" if chance < 1 else ""
                branches[Move(process, "", state)] = [f"process {written(process)}", does]
    return branches


def fork(ring: Algorithm, config: Any, arrows: bool = False, privileges: bool = True) -> Picture:
    """A configuration, and where each of the central daemon's choices can lead."""
    check_algorithm(ring)
    drawing, start = drawing_of(ring, Style(arrows, privileges), 88), _moment(ring, config)
    branches = _branches(ring, start)
    if len(branches) > MAX_CHOICES:
        raise TooBig(f"a fork shows at most {MAX_CHOICES} choices, and there are {len(branches)}")
    ends = [_moment(ring, ring.after(start.config, [move])) for move in branches]
    w, h = drawing.width, drawing.height + 30

    def panel(x: float, y: float, moment: Moment) -> str:
        standing = drawing.rows(moment)[:1] if privileges else []
        if privileges and moment.legitimate and not counts_privileges(ring):
            standing = ["legitimate"]
        title = ": ".join([ring.text(moment.config), *standing])
        title = title if svg.text_width(title, 19) < w else "".join(standing)
        heading = svg.text((w / 2, h - 18), title, 18, bold=True) if title else ""
        return svg.moved(x, y, drawing.whole(moment) + heading)

    side_by_side = len(branches) == 2
    longest = max(
        (svg.text_width(row, 19) for rows in branches.values() for row in rows), default=0
    )
    gap = max(108, longest + 8) if side_by_side else 108
    width = 3 * w + 2 * gap if side_by_side else w * max(1, len(branches))
    parts = [panel((width - w) / 2, 0, start)]
    for i, (rows, end) in enumerate(zip(branches.values(), ends)):
        if side_by_side:
            x, y, way = i * (width - w), 0.0, 2 * i - 1
            middle = width / 2 + way * (w + gap) / 2
            arrow = (middle - way * 34, h / 2), (middle + way * 34, h / 2)
            words = {h / 2 - 24: rows[0], h / 2 + 24: rows[1]}
        else:
            x, y, middle = i * w, h + gap, (i + 0.5) * w
            arrow = (width / 2 + (middle - width / 2) / 4, h), (middle, y - 30)
            words = {y - 14: " ".join(rows)}
        parts.append(svg.arrow(*arrow, svg.INK, 3) + panel(x, y, end))
        parts += [svg.text((middle, row), line, 18, bold=True) for row, line in words.items()]
    told = (f" If {' '.join(b)}: {_describe(drawing, e)}." for b, e in zip(branches.values(), ends))
    alt = f"A fork from {_describe(drawing, start)}.{''.join(told)}"
    return Picture(width, h if side_by_side or not branches else 2 * h + gap, "".join(parts), alt)
