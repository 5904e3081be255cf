"""A whole run in one picture: processes up the side, and steps along the bottom."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from kring.memory.proof import arrows as arrows_of
from kring.memory.proof import weight
from kring.memory.ring import Ring
from kring.memory.states import State, written
from kring.memory.trace import Moment, Trace, as_trace
from kring.support.inputs import TooBig
from kring.views import svg
from kring.views.memory.drawing import (
    Style,
    check_drawable,
    colour,
    counts_privileges,
    label,
    marked,
)
from kring.views.picture import Picture

MAX_STEPS = 5_000
Segment = list[svg.Point]


def space_time(
    trace: Any, arrows: bool = False, privileges: bool = True, states: bool = True
) -> Picture:
    """Each process's state over time, with the path of each privilege or token in red.
    With `arrows`, the chart underneath shows the proof's y and its periods.
    `states=False` leaves only the paths, or with `privileges=False` only that chart."""
    trace = as_trace(trace)
    n, margin = trace.algorithm.n, SpaceTime.margin(trace)
    width = min(svg.WIDTH - margin - 18, max(400, 44 * len(trace.events)))
    height = min(42 * n, max(272, 6 * n)) + (128 if privileges or arrows else 50) + 54 * arrows
    style = Style(arrows, privileges, states)
    if style.only_y:
        diagram = SpaceTime(trace, style, (margin, 6, width, 264))
        body = diagram.grid() + diagram.chart() + diagram.step_numbers()
        return Picture(width + margin + 18, 274, body, "A chart of y, and of its periods.")
    body = SpaceTime(trace, style, (margin, 6, width, height)).draw()
    told = f" {trace}" if privileges else ""
    return Picture(width + margin + 18, height + 10, body, f"A space-time diagram.{told}")


class SpaceTime:
    """A column for each moment, with the first process in the lowest row. Underneath is a chart
    of the number of privileges, or of the proof's y."""

    def __init__(self, trace: Trace, style: Style, box: svg.Box) -> None:
        check_drawable(trace.algorithm)
        if trace.steps > MAX_STEPS:
            raise TooBig(f"pictures show at most {MAX_STEPS:,} steps, not {trace.steps:,}")
        self.algorithm, self.moments, self.style = trace.algorithm, trace.moments, style
        self.deepest = max(1, max(self.algorithm.sizes) - 1)  # the state with the darkest shade
        self.left, top, self.width, height = box
        chart = 110 if style.arrows else 56 if style.privileges else 0
        if style.only_y:
            chart = round(height) - 54
        self.top, self.height = top + 20, height - (72 + chart if chart else 44)
        self.dx, self.dy = self.width / len(self.moments), self.height / self.algorithm.n
        floor = top + height - 24
        columns = (-0.5, len(self.moments) - 0.5)
        self.axis = svg.TimeAxis((self.left, floor - chart, self.width, chart), *columns)

    @staticmethod
    def margin(trace: Trace) -> float:
        """The room needed on the left, for the names of the processes."""
        return max(48, 12 + max(svg.text_width(written(p), 15) for p in trace.algorithm.processes))

    def at(self, column: float, i: float) -> svg.Point:
        return self.left + (column + 0.5) * self.dx, self.top + self.height - (i + 0.5) * self.dy

    def outline(self, column: int) -> str:
        box = (self.left + column * self.dx, self.top, self.dx, self.height)
        return svg.rect(box, "none", svg.INK, 1.5)

    def red(self, moment: Moment) -> list[int]:
        shown = marked(self.algorithm, moment) if self.style.privileges else ()
        return [self.algorithm.index[process] for process in shown]

    def draw(self) -> str:
        tracks, ends = self.tracks()
        return self.bands() + tracks + self.cells() + ends + self.chart() + self.labels(bool(ends))

    def shade(self, i: int, state: State) -> str:
        if not self.style.states:  # stripes, to follow a row by
            return "#eef1f4" if i % 2 else svg.WHITE
        if self.algorithm.look == "colours":
            return colour(self.algorithm, i, state)
        return _blue(self.algorithm.domains[i].number[state] / self.deepest)

    def bands(self) -> str:
        """Each process's state over time, as a shade."""
        paths = defaultdict[str, list[str]](list)
        for i, row in enumerate(zip(*(moment.config for moment in self.moments))):
            column = 0
            for state, same in itertools.groupby(row):
                length = len(list(same))
                paths[self.shade(i, state)].append(f"M{column},{i}h{length}")
                column += length
        # Drawn in whole cells and then stretched, since there can be thousands.
        x, y = self.at(-0.5, 0)
        stretch = f"translate({x:.2f},{y:.2f}) scale({self.dx:.4f},{-self.dy:.4f})"
        bands = "".join(f'<path d="{"".join(d)}" stroke="{paint}"/>' for paint, d in paths.items())
        frame = svg.rect((self.left, self.top, self.width, self.height), "none", svg.PALE, 1)
        return f'<g transform="{stretch}" fill="none" stroke-width="1.02">{bands}</g>{frame}'

    def cells(self) -> str:
        """Faults and privileges, and the states too if there is room to write them."""
        algorithm, cell, parts = self.algorithm, min(self.dx, self.dy), []
        size, words = min(max(cell * 0.6, 14), 19), list[list[str]]()
        if cell >= 19 and self.style.states:
            words = [
                [label(algorithm, *held) for held in enumerate(m.config)] for m in self.moments
            ]
        if any(svg.text_width(word, size) > self.dx - 4 for word in set().union(*words)):
            words = []
        r = min(cell * 0.45, 15) if words else min(cell * 0.35, 4)
        ink = svg.INK if algorithm.look == "colours" else svg.BLUE
        fill = svg.RED if not words else "none" if algorithm.look == "colours" else svg.PINK
        for column, moment in enumerate(self.moments):
            for fault in moment.faults:
                at = self.at(column, algorithm.index[fault.process])
                parts.append(svg.square(at, max(r + 3, 5), svg.CREAM, svg.AMBER, 2))
        if cell > 5 or not self.has_tracks:
            reds = (self.at(c, i) for c, m in enumerate(self.moments) for i in self.red(m))
            parts.append(svg.discs(reds, r, fill, svg.RED, 2 if words else 0))
        across = [self.at(column, 0)[0] for column in range(len(words))]
        for i, row in enumerate(zip(*words)):
            parts.append(svg.row_of_text(self.at(0, i)[1], zip(across, row), size, ink))
        return "".join(parts)

    @property
    def has_tracks(self) -> bool:
        """Only on a ring are neighbours in neighbouring rows."""
        return isinstance(self.algorithm, Ring)

    def tracks(self) -> tuple[str, str]:
        """Lines that join each privilege to the one it came from, and marks where they end."""
        solid: list[Segment] = []
        across: list[Segment] = []  # between the top and the bottom
        ends = []
        for column, (before, now) in enumerate(itertools.pairwise(self.moments)):
            fates = dict(self.heirs(before, now)) if self.has_tracks else {}
            meetings = self.meetings(fates, now)
            for p, heirs in fates.items():
                for q in [meetings[p]] if p in meetings else heirs:
                    segment = [self.at(column, p), self.at(column + 1, q)]
                    (solid if abs(p - q) <= 1 else across).append(segment)
                if p in meetings:
                    ends.append(svg.diamond(self.at(column + 1, meetings[p]), 7, svg.INK))
                elif now.moves and not heirs:
                    ends.append(svg.diamond(self.at(column + 0.5, p), 6, svg.INK))
        width = round(min(3, 1.2 + min(self.dx, self.dy) / 6), 1)
        return svg.lines(across, svg.RED, 1, True) + svg.lines(solid, svg.RED, width), "".join(ends)

    def meetings(self, fates: dict[int, list[int]], now: Moment) -> dict[int, int]:
        """For tokens that move together and end in pairs, the process where each pair meets."""
        ended = [p for p, heirs in fates.items() if not heirs]
        pairs = zip(ended[::2], ended[1::2]) if self.together(now) else ()
        return {p: b for a, b in pairs if b == (a + 1) % self.algorithm.n for p in (a, b)}

    def together(self, now: Moment) -> bool:
        return self.algorithm.goal.own_token and len(now.moves) > 1

    def heirs(self, before: Moment, now: Moment) -> Iterator[tuple[int, list[int]]]:
        """For each that was red, those that have its privilege or token now."""
        n, had, held = self.algorithm.n, self.red(before), set(self.red(now))
        movers = {move.process for move in now.moves}
        if self.together(now):
            yield from _passed(n, had, held)
            return
        woken = held - (set(had) - movers)
        for p in had:
            beside = {(p - 1) % n, p, (p + 1) % n}
            yield p, sorted(woken & beside if p in movers else held & {p})

    def chart(self) -> str:
        algorithm, axis = self.algorithm, self.axis
        if self.style.arrows:
            name, paint, goal = "y", svg.GREEN, 0
            counts = [weight(arrows_of(algorithm, moment.config)) for moment in self.moments]
        elif self.style.privileges:
            name, paint = f"number of {algorithm.goal.token}s", svg.RED
            goal = 1 if counts_privileges(algorithm) else 0
            counts = [len(self.red(moment)) for moment in self.moments]
        else:
            return ""
        indent = 40 if self.style.only_y else 24  # clear of the label of a period at step 0
        parts = [svg.text((self.left - indent, axis.top - 14), name, 14, svg.GREY, "start")]
        if self.style.privileges and not counts_privileges(algorithm):
            tint, columns = "#d3ecd9", [c for c, m in enumerate(self.moments) if m.legitimate]
            middle = axis.top + axis.height / 2
            stripes = ([(axis.x(c - 0.5), middle), (axis.x(c + 0.5), middle)] for c in columns)
            parts.append(svg.lines(stripes, tint, axis.height))
            key = [(svg.square((0, 0), 8, tint), "legitimate")]
            parts.append(svg.legend((self.left + self.width - 100, axis.top - 14), key))
        series = [(column - 0.5, count) for column, count in enumerate(counts)]
        steps = axis.staircases(goal, (series, paint, 2.5))
        return "".join(parts) + steps + (self.periods(counts) if self.style.arrows else "")

    def grid(self) -> str:
        """Lines to read y by, between its 0 and its highest value."""
        axis, parts = self.axis, []
        most = max(weight(arrows_of(self.algorithm, moment.config)) for moment in self.moments)
        step = most // 10 + 1
        for value in range(step, most - step + 1, step):
            y = axis.top + axis.height * (1 - value / most)
            parts.append(svg.lines([[(axis.left, y), (axis.left + axis.width, y)]], svg.PALE, 0.5))
            parts.append(svg.text((axis.left - 8, y), value, 14, svg.GREY, "end"))
        return "".join(parts)

    def periods(self, weights: list[int]) -> str:
        """A line and a dot where each period of the proof begins, with y there if it fits."""
        axis, parts, free = self.axis, [], self.left
        floor, most = axis.top + axis.height, max(1, *weights)
        for column, following in enumerate(self.moments[1:]):
            if any(move.process == 0 for move in following.moves):
                x, y = axis.x(column), floor - axis.height * weights[column] / most
                parts.append(svg.lines([[(x, axis.top), (x, floor)]], svg.PURPLE, 1.5, True))
                parts.append(svg.circle((x, y), 4.5, svg.PURPLE))
                if x >= free:
                    words = f"y = {weights[column]}" if self.style.only_y else str(weights[column])
                    parts.append(svg.text((x, axis.top - 13), words, 16, svg.PURPLE))
                    free = x + max(30, svg.text_width(words, 16) + 4)
        return "".join(parts)

    def labels(self, ends: bool) -> str:
        algorithm = self.algorithm
        key = (
            [(svg.circle((0, 0), 5, svg.RED), algorithm.goal.token)]
            if self.style.privileges
            else []
        )
        if ends:
            ended = "it" if self.style.arrows else algorithm.goal.token  # periods need the room
            key.append((svg.diamond((0, 0), 7, svg.INK), f"{ended} ends"))
        if self.style.arrows:
            key.append((svg.lines([[(0, -8), (0, 8)]], svg.PURPLE, 1.5, True), "new period"))
        if any(moment.faults for moment in self.moments):
            key.append((svg.square((0, 0), 7, svg.CREAM, svg.AMBER), "fault"))
        parts = [
            svg.text((self.left - 24, self.top - 12), "process", 14, svg.GREY, "start"),
            svg.legend((self.left + 44, self.top - 12), key),
        ]
        for i in map(int, svg.ticks(0, algorithm.n - 1, max(1, int(self.height / 16)), 1)):
            name = written(algorithm.processes[i])
            parts.append(svg.text((self.left - 8, self.at(0, i)[1]), name, 15, svg.INK, "end"))
        return "".join(parts) + self.step_numbers()

    def step_numbers(self) -> str:
        below = self.axis.top + self.axis.height + 13
        parts = [svg.text((self.left - 10, below), "step", 14, svg.GREY, "end")]
        columns = {moment.step: column for column, moment in reversed([*enumerate(self.moments)])}
        for step in map(int, svg.ticks(0, self.moments[-1].step, int(self.width / 40), 1)):
            parts.append(svg.text((self.axis.x(columns[step]), below), step, 14, svg.GREY))
        for column, moment in enumerate(self.moments):
            if moment.faults and self.axis.scale >= 13:  # a fault has a column, but is no step
                parts.append(svg.square((self.axis.x(column), below), 5, svg.CREAM, svg.AMBER))
        return "".join(parts)


@lru_cache(maxsize=1024)
def _blue(depth: float) -> str:
    return "#" + "".join(f"{round(a - b * depth):02x}" for a, b in ((250, 52), (252, 36), (255, 9)))


def _passed(n: int, had: list[int], held: set[int]) -> Iterator[tuple[int, list[int]]]:
    """Tokens that move together, as Herman's do. Each stays or moves one place, and neighbours
    end in pairs, so go through each row of them from its left end."""
    gap = next((p for p in range(n) if p not in had), n - 1)
    unclaimed, doomed = set(held), False
    for p in sorted(had, key=lambda p: (p - gap - 1) % n):
        ways = [] if doomed else [q % n for q in (p, p + 1, p - 1) if q % n in unclaimed]
        unclaimed -= set(ways[:1])
        doomed = not ways and not doomed and (p + 1) % n in had
        yield p, ways[:1]
