"""Systems, or parts of them, small enough to draw every configuration and every step."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from kring.support.inputs import TooBig
from kring.support.words import listed
from kring.views import svg
from kring.views.picture import Picture
from kring.views.routes import arrow_along, route

MAX_MAPS, MAX_SIDE, R = 3, 4, 19

Step = tuple[str, str]
Flaws = tuple[list[str], list[Step]]  # configurations and steps to draw in red


def _read(text: str) -> tuple[list[str], list[Step]]:
    """The configurations, in the order in which they are first named, and the steps."""
    names, steps = list[str](), list[Step]()
    for word in text.split():
        ends = word.split(">")
        if len(ends) > 2 or len(set(ends)) < len(ends) or not all(0 < len(e) < 6 for e in ends):
            raise ValueError(
                "write a step as in 'A>B', with two different names of up to 5 characters, "
                f"not {word!r}"
            )
        names += ends
        if len(ends) == 2:
            steps.append((ends[0], ends[1]))
    return list(dict.fromkeys(names)), steps


def _flaws(names: list[str], steps: list[Step], good: Sequence[str]) -> Flaws:
    """The dead ends that are not legitimate; and the steps that leave the legitimate
    configurations, or lie on a loop outside them."""
    import networkx as nx

    graph = nx.DiGraph(steps)
    graph.add_nodes_from(names)
    outside = graph.subgraph(set(graph) - set(good))
    stuck = sorted(name for name in outside if not graph[name])
    return stuck, [
        (a, b) for a, b in steps if b not in good and (a in good or nx.has_path(outside, b, a))
    ]


def _round_about(
    names: Sequence[str], centre: svg.Point, wide: float, first: float
) -> dict[str, svg.Point]:
    """Clockwise from the angle `first`, on an oval whose half width is `wide`."""
    if len(names) > MAX_SIDE:
        raise TooBig(f"a map has at most {MAX_SIDE} configurations on each side, not {len(names)}")
    turns = [first + math.tau * i / len(names) for i in range(len(names))]
    xs = [wide * math.cos(turn) for turn in turns]
    shift = (min(xs, default=0) + max(xs, default=0)) / 2
    return {
        name: (centre[0] + x - shift, centre[1] + 62 * math.sin(turn))
        for name, x, turn in zip(names, xs, turns)
    }


def _half_width(name: str) -> float:
    return max(R, svg.text_width(name, 20) / 2 + 6)


def _map(title: str, text: str, legitimate: list[str], width: float, flaws: Flaws) -> str:
    names, steps = _read(text)
    good = [name for name in legitimate if name in names]
    bad = [name for name in names if name not in legitimate]
    level = 0 if len(bad) % 2 or not bad else math.pi / len(bad)
    place = _round_about(bad, (width / 4 + 2, 152), width / 6.4, math.pi + level)
    place |= _round_about(
        good, (3 * width / 4 - 2, 152), width / 6.4, math.pi / max(len(good), 1) - math.pi
    )
    stuck, wrong = flaws
    parts = [
        svg.text((width / 2, 16), title, 19, bold=True),
        svg.rect((8, 34, width - 16, 208), "#f3f4f6", svg.PALE, 1, corner=8),
        svg.rect((width / 2, 34, width / 2 - 8, 208), "#d3ecd9", svg.GREEN, 1.5, corner=8),
        svg.text((width / 4 + 4, 51), "not legitimate", 17, svg.GREY),
        svg.text((3 * width / 4 - 4, 51), "legitimate", 17, svg.GREEN),
    ]
    for a, b in steps:
        aside = svg.bearing(place[a], place[b]) - math.pi / 2  # keeps a two-way pair apart
        start, end = (svg.polar(place[name], 8 * ((b, a) in steps), aside) for name in (a, b))
        others = np.reshape([at for name, at in place.items() if name not in (a, b)], (-1, 2))
        style = (svg.RED, 4) if (a, b) in wrong else (svg.INK, 2)
        line = route(start, end, others, (max(map(_half_width, names)) + 6, R + 6))
        angle = svg.bearing(line[-2], end)
        rim = 1 / max(abs(math.cos(angle)) / _half_width(b), abs(math.sin(angle)) / R)
        parts.append(arrow_along(line, rim + 1, *style))
    for name, (x, y) in place.items():
        fill, ink = (svg.RED, svg.WHITE) if name in stuck else (svg.WHITE, svg.BLUE)
        box = (x - _half_width(name), y - R, 2 * _half_width(name), 2 * R)
        parts.append(svg.rect(box, fill, svg.GREY, 1.5, corner=4))
        parts.append(svg.text((x, y), name, 20, ink, bold=True))
    return "".join(parts)


def step_maps(
    maps: Mapping[str, str], legitimate: str, flaws: bool = True, partial: bool = False
) -> Picture:
    """Up to three maps side by side. Each is a title, and its steps; a name alone is a
    configuration with no step. Whatever breaks convergence or closure is
    red, unless `flaws=False`. A `partial` map leaves steps out, so it shows no deadlocks.

    >>> step_maps({"A leak": "A>B B>A"}, legitimate="B")
    A leak: A to B and B to A. In red: B to A. Legitimate: B.
    """
    if not maps or not (good := legitimate.split()):
        raise ValueError("give a map and what is legitimate, as in step_maps({'Mine': 'A>B'}, 'B')")
    if len(maps) > MAX_MAPS:
        raise TooBig(f"at most {MAX_MAPS} maps fit side by side, not {len(maps)}")
    width, parts, told = min(460, 960 / len(maps)), [], []
    for i, (title, text) in enumerate(maps.items()):
        names, steps = _read(text)
        stuck, wrong = _flaws(names, steps, good) if flaws else ([], [])
        stuck = [] if partial else stuck
        parts.append(svg.moved(i * width, 0, _map(title, text, good, width, (stuck, wrong))))
        told.append(f"{title}: {listed((f'{a} to {b}' for a, b in steps), most=64)}.")
        if red := [*stuck, *(f"{a} to {b}" for a, b in wrong)]:
            told.append(f"In red: {listed(red, most=64)}.")
    alt = f"{' '.join(told)} Legitimate: {listed(good)}."
    return Picture(len(maps) * width, 250, "".join(parts), alt)
