"""Where sites, links and tokens go: roots on an inner oval, and members on an outer one."""

import itertools
import math
from collections.abc import Collection, Iterable

from kring.messages.structure import KTree, Link
from kring.support.inputs import TooBig
from kring.views import svg
from kring.views.messages.kinds import Mark

MAX_DRAWN = 200
TINTS = ("#dbe8fb", "#ddf1dc", "#ece0f8", "#d8f1f1", "#f0ead8")
LOOKS = {  # fill, outline and ink
    "waiting": (svg.CREAM, svg.AMBER, svg.INK),
    "cut off": (svg.WHITE, svg.PURPLE, svg.PURPLE),
    "inside": (svg.RED, svg.RED, svg.WHITE),
    "failed": (svg.INK, svg.INK, svg.WHITE),
}
LINK, HALO, LOAN = "#9aa1a9", "#7fb2ff", "#8fd0a4"
LEAST_LINK = 16  # that has room for a mark
LOAN_KEY = (svg.lines([[(-8, 0), (8, 0)]], LOAN, 6), "loan")
ASKED_KEY = (svg.lines([[(-8, 0), (8, 0)]], svg.BLUE, 2.5, True), "asked")


def check_drawable(tree: KTree) -> None:
    if tree.n > MAX_DRAWN:
        raise TooBig(f"pictures show at most {MAX_DRAWN} sites, not {tree.n:,}")


def sample(look: str) -> tuple[str, str]:
    """A site's look, as an item of a legend."""
    fill, line, _ = LOOKS[look]
    return svg.circle((0, 0), 8, fill, line, 2.5, line == svg.AMBER), look


def _places(tree: KTree, width: float, height: float) -> dict[int, svg.Point]:
    """The roots go clockwise from the left, each with its members fanned out beyond it."""
    centre, a, b, k = (width / 2, height / 2), width / 2 - 26, height / 2 - 26, tree.k
    outer = svg.Ellipse(centre, a, b)
    slots = math.ceil(tree.n / k) - 1  # members in the largest tree
    if not slots:
        return {root: outer.at((root - 1) / k) if k > 1 else centre for root in tree.roots}
    # Many roots need a longer oval, and leave the members' links less room.
    crowd = min(1, k / (50 * max(1, tree.n / 60)))
    inner = svg.Ellipse(centre, *(half * (0.48 + 0.52 * crowd) - 30 * crowd for half in (a, b)))
    spread = min(1 / (slots * k), max(0.05, 0.75 / (slots * k))) if k > 1 else 1 / slots
    places = {}
    for root, (_, *members) in tree.trees.items():
        turn = (root - 1) / k
        places[root] = inner.at(turn) if k > 1 else centre
        for i, site in enumerate(members):
            places[site] = outer.at(turn + (i - (len(members) - 1) / 2) * spread)
    return places


class TreeDrawing:
    """The sites of `tree`. Without `roots` they are all drawn alike."""

    def __init__(self, tree: KTree, width: float, height: float, roots: bool = True) -> None:
        check_drawable(tree)
        self.tree, self.roots = tree, tree.roots if roots else range(0)
        grow = max(1, tree.n / 60)
        self.width, self.height = width * grow, height * grow
        self.place = _places(tree, self.width, self.height)
        gaps = itertools.starmap(math.dist, itertools.combinations(self.place.values(), 2))
        self.r = min(20, min(gaps, default=99) * (0.46 if tree.k < 20 else 0.44))

    def site(self, site: int, look: str = "") -> str:
        """`look` is one of LOOKS, or empty for a site at rest."""
        tint = TINTS[(self.tree.root_of(site) - 1) % len(TINTS) if self.roots else 0]
        fill, line, ink = LOOKS.get(look, (tint, svg.GREY, svg.INK))
        shape, at = svg.square if site in self.roots else svg.circle, self.place[site]
        size = min(19, self.r * (1.25 if self.tree.n < 100 else 1))
        outline = shape(at, self.r, fill, line, 2.5 if look else 1.2, line == svg.AMBER)
        return outline + svg.text(at, site, size, ink, bold=site in self.roots)

    def sites(self) -> str:
        return "".join(map(self.site, self.tree.sites))

    def tokens(self, site: int, count: int) -> str:
        """A diamond that touches its holder, inside the ring, with a number if there are more."""
        if count < 1:
            return ""
        inwards = -math.pi / 2
        if self.tree.k > 2 and site in self.tree.roots:
            left, right = self.place[self.tree.left(site)], self.place[self.tree.right(site)]
            inwards = svg.bearing(left, right) + math.pi / 2
        size = min(10, self.r * 0.7) if count == 1 else min(15, max(11, self.r * 0.85))
        at = svg.polar(self.place[site], self.r + size * 0.6, inwards)
        number = svg.text(at, count, min(14, size), svg.WHITE, bold=True) if count > 1 else ""
        return svg.diamond(at, size) + number

    def halo(self, site: int) -> str:
        shape = svg.square if site in self.roots else svg.circle
        return shape(self.place[site], self.r + 6, HALO)

    def traffic(self, source: int, target: int, marks: tuple[Mark, ...]) -> str:
        """The messages on one link, the oldest nearest to its target."""
        a, b = self.place[source], self.place[target]
        angle, length = svg.bearing(a, b), math.dist(a, b) - 2 * self.r
        tail, tails, heads = svg.polar(a, self.r, angle), [], []
        for place, mark in enumerate(marks, 1):
            head = svg.polar(tail, length * (1 - 0.7 * place / (len(marks) + 1)), angle)
            tails.append(svg.lines([[tail, head]], mark.colour, 2.5))
            heads.append(mark.draw(head, min(11, self.r * 0.65), angle))
        return "".join(tails + heads)

    def loan(self, root: int, site: int) -> str:
        return svg.lines([self._between(root, site)], LOAN, 6)

    def asking(self, root: int) -> str:
        """A dashed line beside the link to the right neighbour."""
        a, b = self._between(root, self.tree.right(root))
        side = svg.bearing(self.place[root], self.place[self.tree.right(root)]) - math.pi / 2
        beside = 8 if self._has_room(root, self.tree.right(root)) else self.r + 4
        return svg.lines([[svg.polar(end, beside, side) for end in (a, b)]], svg.BLUE, 2.5, True)

    def _between(self, source: int, target: int) -> tuple[svg.Point, svg.Point]:
        """The part of a link that its sites leave in view, or all of it if that is too little."""
        a, b = self.place[source], self.place[target]
        angle, clear = svg.bearing(a, b), self.r if self._has_room(source, target) else 0
        return svg.polar(a, clear, angle), svg.polar(b, -clear, angle)

    def _has_room(self, a: int, b: int) -> bool:
        return math.dist(self.place[a], self.place[b]) >= 2 * self.r + LEAST_LINK

    def middle(self, a: int, b: int) -> svg.Point:
        """Where a link's mark goes: on it or, between roots that nearly touch, beside it."""
        (x, y), (u, v) = self.place[a], self.place[b]
        halfway = (x + u) / 2, (y + v) / 2
        if self._has_room(a, b) or not (a in self.roots and b in self.roots):
            return halfway
        onwards = (
            svg.bearing((x, y), (u, v)) if b == self.tree.right(a) else svg.bearing((u, v), (x, y))
        )
        side = -1 if self.tree.n == self.tree.k else 1  # inside, if members stand outside
        return svg.polar(halfway, self.r + 7, onwards + side * math.pi / 2)

    def arrowheads(self, roots: Iterable[int]) -> str:
        """On the link from each of `roots` to its right neighbour."""
        heads = []
        for root in roots:
            right = self.tree.right(root)
            angle = svg.bearing(self.place[root], self.place[right])
            size = self.r * 0.6 if self._has_room(root, right) else 5
            heads.append(svg.triangle(self.middle(root, right), size, angle, svg.GREY))
        return "".join(heads)

    def compass(self) -> str:
        """Which way is right, for a film, where an arrowhead on a link would pass for a message."""
        centre = self.width / 2, self.height / 2
        arc = [svg.polar(centre, 25, 2.4 + i * 0.2) for i in range(24)]
        head = svg.triangle(arc[-1], 7, svg.bearing(*arc[-2:]), LINK)
        return svg.lines([arc], LINK, 2) + head + svg.text(centre, "right", 14, svg.GREY)

    def ends(self, links: Iterable[Link]) -> list[tuple[svg.Point, svg.Point]]:
        return [(self.place[a], self.place[b]) for a, b in links]

    def links(self, links: Collection[Link]) -> str:
        """Those of the ring are thick."""
        if not self.roots:
            return svg.lines(self.ends(links), svg.PALE, 1)
        spokes = [link for link in links if link[1] not in self.roots]
        ring = [link for link in links if link[1] in self.roots]
        return svg.lines(self.ends(spokes), LINK, 1.5) + svg.lines(self.ends(ring), svg.GREY, 4)

    def link_button(self, a: int, b: int, number: int) -> str:
        label = f"link {a}–{b}"
        if self._has_room(a, b):
            return svg.line_target(self.place[a], self.place[b], self.r + 2, number, label)
        return svg.target(self.middle(a, b), 7, number, label)

    def buttons(self) -> str:
        return "".join(
            svg.target(self.place[s], self.r + 2, s, f"site {s}") for s in self.tree.sites
        )
