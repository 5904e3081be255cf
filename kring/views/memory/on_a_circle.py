"""A configuration of a ring."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from kring.memory.proof import arrows
from kring.memory.ring import Ring
from kring.memory.runs import run
from kring.memory.trace import Moment
from kring.views import svg
from kring.views.memory.drawing import Drawing, Piece, Style


@lru_cache(maxsize=32)
def headings(ring: Ring) -> dict[tuple[str, str], int]:
    """Which way each (role, rule) passes a lone privilege: +1 right, -1 left."""
    small = ring if ring.goal.test else ring.resized(5)
    votes: Counter[tuple[str, str]] = Counter()
    for before, now in itertools.pairwise(run(small, steps=4 * small.n).moments):
        if len(before.privileged) == len(now.privileged) == 1:
            process, rule, _ = now.moves[0]
            way = {1: 1, small.n - 1: -1}.get((now.privileged[0] - process) % small.n, 0)
            votes[small.roles[process].name, rule] += way
    return {key: (vote > 0) - (vote < 0) for key, vote in votes.items()}


class RingDrawing(Drawing):
    """The numbers run clockwise from the lower left, so the ring reads over the top as its text
    does, and a process's right neighbour is the next one clockwise."""

    algorithm: Ring

    def __init__(self, ring: Ring, style: Style, radius: float | None = None) -> None:
        super().__init__(ring, style)
        self.roomy = radius is None
        self.radius = max(radius or 138, 3.2 * ring.n + (38 if self.roomy else 64))
        self.r = min(self.radius * 0.2 + 2, 26, self.radius * math.sin(math.pi / ring.n) * 0.87)
        reach = self.radius + (50 if self.roomy else self.r + 24)
        above, below = (0, 10) if self.roomy else (6, 14)  # clear of a title; the ends' names
        self.width, self.height = 2 * reach + 10 * self.roomy, above + 2 * reach + below
        self.centre = (self.width / 2, above + reach)
        self.place = [self.at(p) for p in range(ring.n)]
        self.headings = {} if ring.goal.own_token else headings(ring)

    def angle(self, process: float) -> float:
        return math.pi / 2 + math.tau * (process + 0.5) / self.algorithm.n

    def at(self, process: float, outwards: float = 0) -> svg.Point:
        return svg.polar(self.centre, self.radius + outwards, self.angle(process))

    def is_special(self, i: int) -> bool:
        ring = self.algorithm
        return i in (0, ring.n - 1) and not ring.bottom == ring.middle == ring.top

    def backdrop(self) -> str:
        n, size = self.algorithm.n, min(18, self.r + 2)
        parts = [svg.circle(self.centre, self.radius, "none", svg.PALE, 3)]
        parts += [svg.text(self.at(p, self.r + 14), p, size) for p in range(n)]
        if self.is_special(0):
            (x, y), middle = self.at(0, self.r + 14), self.centre[0]
            apart = max(middle - x, 28)
            parts.append(svg.text((middle - apart, y + 18), "bottom", 16, svg.GREY))
            parts.append(svg.text((middle + apart, y + 18), "top", 16, svg.GREY))
        return "".join(parts)

    def rules(self, moment: Moment, i: int) -> tuple[str, ...]:
        if self.algorithm.goal.own_token:
            return ()
        return tuple({option.rule: 0 for option in self.algorithm.menu(moment.config, i).options})

    def privilege(self, i: int, rules: tuple[str, ...]) -> str:
        """A triangle points at the neighbour that the privilege travels to, and a diamond has
        no way to go."""
        r, parts = self.r, []
        ways = {self.headings.get((self.algorithm.roles[i].name, rule), 0) for rule in rules}
        for way in sorted(ways or {0}):
            if way:
                parts.append(self.triangle(i, way, paired=len(ways) > 1))
            else:
                parts.append(svg.diamond(self.at(i, -r - 13), min(11, r * 0.62)))
        if len(rules) == 1 and not rules[0].isdigit():  # a bare digit reads as a process
            size = 16 if r > 16 else 14 if r > 12 else 13
            parts.append(svg.text(self.at(i, -r - 19 - size), rules[0], size, svg.RED, bold=True))
        return "".join(parts)

    def triangle(self, i: int, way: int, paired: bool) -> str:
        """Long and narrow, so that only one corner can be its tip. A pair stands apart."""
        inside = self.r + (17 if self.is_special(i) else 13)  # clear of a square's corner
        mark, next_mark = (self.at(p, -inside) for p in (i, i + way))
        size = min(11, math.dist(mark, next_mark) / 4.5)
        # In a crowd, a neighbour is so close that the way to it looks like the way out.
        heading = svg.bearing(mark, next_mark if self.algorithm.n > 9 else self.at(i + way))
        base = svg.polar(mark, size * (0.4 if paired else -0.7), heading)
        corners = [svg.polar(base, size * 0.55, heading + side * math.pi / 2) for side in (1, -1)]
        return svg.polygon([*corners, svg.polar(base, size * 2, heading)], svg.RED)

    def sign(self, p: int, sign: str) -> str:
        """The proof's arrow between p and p+1; the link from top to bottom is cut."""
        cramped = math.dist(self.at(0), self.at(1)) < 2 * self.r + 16
        at, along = self.at(p + 0.5, self.r * cramped), self.angle(p + 0.5) + math.pi / 2
        if p == self.algorithm.n - 1:
            return svg.cross(at, 4 if cramped else 7, svg.GREY, 2)
        way = along if sign == ">" else along + math.pi
        return "" if sign == "=" else svg.triangle(at, 6 if cramped else 12, way, svg.GREEN)

    def summary(self, *rows: str) -> str:
        x, y = self.centre
        top = y - 11 * (len(rows) - 1)
        return "".join(svg.text((x, top + 22 * i), row, 17) for i, row in enumerate(rows))

    def pieces(self, moment: Moment) -> Iterator[Piece]:
        yield from super().pieces(moment)
        if self.style.arrows:
            for p, sign in enumerate(arrows(self.algorithm, moment.config) + "|"):
                yield self.sign, p, sign
