"""Made-up systems, small enough to draw every configuration and every step."""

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


def _steps(text: str) -> list[Step]:
    steps = []
    for word in text.split():
        before, _, after = word.partition(">")
        if not (0 < len(before) < 3 and 0 < len(after) < 3) or before == after or ">" in after:
            raise ValueError(
                f"write a step as in 'A>B', with two different names of one or two letters, "
                f"not {word!r}"
            )
        steps.append((before, after))
    return steps


def _flaws(steps: list[Step], good: Sequence[str]) -> tuple[list[str], list[Step]]:
    """The dead ends that are not legitimate; and the steps that leave the legitimate
    configurations, or lie on a loop outside them."""
    import networkx as nx

    graph = nx.DiGraph(steps)
    outside = graph.subgraph(set(graph) - set(good))
    stuck = sorted(name for name in outside if not graph[name])
    return stuck, [
        (a, b) for a, b in steps if b not in good and (a in good or nx.has_path(outside, b, a))
    ]


def _round_about(names: Sequence[str], centre: svg.Point, first: float) -> dict[str, svg.Point]:
    """Clockwise from the angle `first`, on an oval that is as wide as there is room for."""
    if len(names) > MAX_SIDE:
        raise TooBig(f"a map has at most {MAX_SIDE} configurations on each side, not {len(names)}")
    turns = [first + math.tau * i / len(names) for i in range(len(names))]
    xs = [50 * math.cos(turn) for turn in turns]
    shift = (min(xs, default=0) + max(xs, default=0)) / 2
    return {
        name: (centre[0] + x - shift, centre[1] + 62 * math.sin(turn))
        for name, x, turn in zip(names, xs, turns)
    }


def _map(title: str, steps: list[Step], good: list[str], width: float, flaws: bool) -> str:
    bad = sorted({name for step in steps for name in step} - set(good))
    level = 0 if len(bad) % 2 or not bad else math.pi / len(bad)
    place = _round_about(bad, (width / 4 + 2, 152), math.pi + level)
    place |= _round_about(good, (3 * width / 4 - 2, 152), math.pi / len(good) - math.pi)
    stuck, wrong = _flaws(steps, good) if flaws else ([], [])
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
        parts.append(arrow_along(route(start, end, others, (R + 6, R + 6)), R + 2, *style))
    for name, at in place.items():
        paint = (svg.PINK, svg.RED, 4.0) if name in stuck else (svg.WHITE, svg.GREY, 1.5)
        parts += [svg.square(at, R, *paint), svg.text(at, name, 20, svg.BLUE, bold=True)]
    return "".join(parts)


def step_maps(maps: Mapping[str, str], legitimate: str, flaws: bool = True) -> Picture:
    """Up to three maps side by side. Each is a title, and its steps. Whatever breaks convergence
    or closure is red, unless `flaws=False`.

    >>> step_maps({"A leak": "A>B B>A"}, legitimate="B")
    A leak: A to B and B to A. In red: B to A. Legitimate: B.
    """
    if not maps or not (good := legitimate.split()):
        raise ValueError("give a map and what is legitimate, as in step_maps({'Mine': 'A>B'}, 'B')")
    if len(maps) > MAX_MAPS:
        raise TooBig(f"at most {MAX_MAPS} maps fit side by side, not {len(maps)}")
    width, parts, told = min(420, 960 / len(maps)), [], []
    for i, (title, text) in enumerate(maps.items()):
        steps = _steps(text)
        parts.append(svg.moved(i * width, 0, _map(title, steps, good, width, flaws)))
        stuck, wrong = _flaws(steps, good)
        told.append(f"{title}: {listed((f'{a} to {b}' for a, b in steps), most=64)}.")
        if flaws and (red := [*stuck, *(f"{a} to {b}" for a, b in wrong)]):
            told.append(f"In red: {listed(red, most=64)}.")
    alt = f"{' '.join(told)} Legitimate: {listed(good)}."
    return Picture(len(maps) * width, 250, "".join(parts), alt)
