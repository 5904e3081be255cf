"""Runs on a graph in which chosen processes are shaded, in place of the privileged ones."""

import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from kring.memory.states import written
from kring.memory.trace import Trace, as_trace
from kring.support.inputs import TooBig, one_each, one_of
from kring.support.words import listed
from kring.views import svg
from kring.views.memory.drawing import Style, colour, label
from kring.views.memory.stills import drawing_of
from kring.views.picture import Picture

TINTS = {
    "yellow": (svg.CREAM, svg.AMBER),
    "green": ("#c4ebcd", svg.GREEN),
    "purple": ("#ecdff9", svg.PURPLE),
}
MAX_PANELS, MAX_ROWS = 4, 20
LEFT, TOP, ACROSS, DOWN, RADIUS = 110, 52, 84, 58, 17  # of the rows

Shaded = Callable[[int, dict[Any, Any]], Collection[Any]]  # (step, {process: state}) -> processes
Source = Callable[[Any, dict[Any, Any]], Any]  # (process, {process: old state}) -> a process
Says = Callable[[int, Any], object]  # (step, process) -> what to write in place of its state


class Shading(NamedTuple):
    """Who is shaded at each step of a run, in what colours, and what that means."""

    trace: Trace
    states: list[dict[Any, Any]]
    chosen: list[list[Any]]
    tint: tuple[str, str]
    key: str
    says: Says | None = None

    def disc(self, at: svg.Point, r: float, shaded: bool) -> str:
        return svg.circle(at, r, *((*self.tint, 3.5) if shaded else (svg.WHITE, svg.GREY, 1.5)))

    def process(self, at: svg.Point, r: float, step: int, i: int) -> str:
        algorithm = self.trace.algorithm
        state, shaded = self.trace.configs[step][i], algorithm.processes[i] in self.chosen[step]
        disc, ink, words = self.disc(at, r, shaded), svg.BLUE, label(algorithm, i, state)
        if self.says:
            words = str(self.says(step, algorithm.processes[i]))
        if algorithm.look == "colours":  # the fill is taken, so only a thicker outline is left
            outline = (self.tint[1], 5) if shaded else (svg.GREY, 1.5)
            disc, ink = svg.circle(at, r, colour(algorithm, i, state), *outline), svg.INK
        return disc + svg.text(at, words, r * (1.3 if len(words) < 2 else 1), ink, bold=True)

    def legend(self, x: float, y: float) -> str:
        return self.disc((x, y), 9, True) + svg.text((x + 18, y), self.key, 17, anchor="start")

    def described(self) -> str:
        configs = [self.trace.algorithm.text(config) for config in self.trace.configs]
        if says := self.says:
            configs = [" ".join(str(says(t, p)) for p in row) for t, row in enumerate(self.states)]
        names = (listed(map(written, who)) if who else "nobody" for who in self.chosen)
        steps = (f"{config} ({who})" for config, who in zip(configs, names))
        return f"{'; then '.join(steps)}. In brackets, and shaded: {self.key}."


def _shading(trace: Any, shaded: Shaded, key: str, tint: str, most: int) -> Shading:
    trace = as_trace(trace)
    if any(moment.faults for moment in trace.moments):
        raise ValueError("this picture shows no faults: start the run just after them")
    if len(trace.configs) > most:
        raise TooBig(f"this picture holds {most} configurations, not {len(trace.configs):,}")
    processes = trace.algorithm.processes
    states = [dict(zip(processes, config)) for config in trace.configs]
    chosen = [[p for p in processes if p in shaded(*row)] for row in enumerate(states)]
    return Shading(trace, states, chosen, TINTS[one_of(tint, "tint", TINTS)], key)


def _step_names(shading: Shading) -> list[str]:
    return ["start", *(f"step {step}" for step in range(1, len(shading.states)))]


def shaded_strip(
    trace: Any, shaded: Shaded, key: str, labels: Sequence[object] = (), tint: str = "yellow"
) -> Picture:
    """A film strip of up to four configurations. `shaded(step, states)` names the processes to
    shade, given a dictionary of all the states, and `key` says what the shade means."""
    shading = _shading(trace, shaded, key, tint, MAX_PANELS)
    drawing = drawing_of(shading.trace.algorithm, Style(privileges=False), 70)
    titles = one_each(labels, "labels", _step_names(shading))
    parts = [shading.legend(30, drawing.height + 40)]
    for step, title in enumerate(titles):
        panel = [svg.text((drawing.width / 2, -12), title, 18, bold=True), drawing.backdrop()]
        panel += [
            drawing.pointer(i, j) for _, i, j in drawing.pointers(shading.trace.moments[step])
        ]
        panel += [shading.process(at, drawing.r, step, i) for i, at in enumerate(drawing.place)]
        parts.append(svg.moved(step * drawing.width, 28, "".join(panel)))
    width = max(len(titles) * drawing.width, 60 + svg.text_width(key, 17))
    alt = f"A film strip: {shading.described()}"
    return Picture(width, drawing.height + 58, "".join(parts), alt)


def shaded_rows(
    trace: Any,
    shaded: Shaded,
    key: str,
    notes: Sequence[object] = (),
    tint: str = "yellow",
    source: Source | None = None,
    says: Says | None = None,
) -> Picture:
    """A run on a line, with a row for each step, shaded as in `shaded_strip`. Each shaded process
    gets an arrow from `source(process, old_states)` in the row above, unless that is None.
    `says(step, process)` gives a word to write in place of each state, such as a bound on it."""
    shading = _shading(trace, shaded, key, tint, MAX_ROWS)._replace(says=says)
    algorithm, names = shading.trace.algorithm, _step_names(shading)
    links = {frozenset(link) for link in algorithm.graph.edges}
    if links != {frozenset(pair) for pair in itertools.pairwise(algorithm.processes)}:
        raise ValueError("rows need a line, with its processes in order, as from nx.path_graph")
    remarks = one_each(notes, "notes", [""] * len(names))

    def at(step: int, i: int) -> svg.Point:
        return LEFT + i * ACROSS, TOP + step * DOWN

    right = at(0, algorithm.n - 1)[0] + 2 * RADIUS
    parts = [svg.text((at(0, i)[0], 16), written(p), 19) for i, p in enumerate(algorithm.processes)]
    for step, (name, remark) in enumerate(zip(names, remarks)):
        y = at(step, 0)[1]
        parts.append(svg.text((LEFT - 2 * RADIUS, y), name, 17, svg.GREY, "end"))
        parts.append(svg.lines([[at(step, 0), at(step, algorithm.n - 1)]], svg.PALE, 2))
        parts += [shading.process(at(step, i), RADIUS, step, i) for i in range(algorithm.n)]
        parts.append(svg.text((right, y), remark, 17, anchor="start") if remark else "")
        for process in shading.chosen[step] if source and step else ():
            if source and (read := source(process, shading.states[step - 1])) is not None:
                a, b = at(step - 1, algorithm.locate(read)), at(step, algorithm.locate(process))
                way = svg.bearing(a, b)
                ends = svg.polar(a, RADIUS + 2, way), svg.polar(b, -RADIUS - 3, way)
                parts.append(svg.arrow(*ends, shading.tint[1], 2))
    floor = at(len(names) - 1, 0)[1] + 44
    parts.append(shading.legend(LEFT, floor))
    widest = max(svg.text_width(remark, 17) for remark in remarks)
    width = max(right + widest, LEFT + 18 + svg.text_width(key, 17)) + 10
    told = "".join(f" {name.capitalize()}: {note}." for name, note in zip(names, remarks) if note)
    return Picture(
        width, floor + 18, "".join(parts), f"A line, row by row: {shading.described()}{told}"
    )
