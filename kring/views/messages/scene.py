"""What a film of messages is drawn on: the network, a side panel, and a chart."""

import textwrap
from functools import lru_cache

from kring.messages.events import WANT
from kring.messages.network import Network
from kring.messages.protocol import TokenProtocol
from kring.messages.simulation import Simulation
from kring.messages.structure import KTree, Link
from kring.support.words import counted
from kring.views import svg
from kring.views.messages.drawing import ASKED_KEY, LOAN_KEY, TreeDrawing, check_drawable, sample
from kring.views.messages.kinds import TOKEN, marks
from kring.views.messages.story import brief, moment, stock
from kring.views.messages.timeline import counts_chart
from kring.views.messages.window import Window

SIZE, PANEL, CHART = (686, 290), 206, 52  # of the network; the panel's width; the chart's height
ROW, QUEUE_PLACES = 24, 4


class Panel:
    """The parts beside and below the network that change from frame to frame."""

    def __init__(self, x: float, floor: float) -> None:
        self.x, self.floor = x, floor

    def root(self, root: int, free: int, queue: tuple[int, ...], roots: range) -> str:
        x, y = self.x, 14 + ROW * root
        parts = [
            svg.text((x + 12, y), root, 16, bold=True),
            svg.text((x + 55, y), stock(free), 16 if free >= 0 else 14, svg.RED),
        ]
        seated = queue if len(queue) <= QUEUE_PLACES else queue[: QUEUE_PLACES - 1]
        for i, who in enumerate(seated):
            shape, at = svg.square if who in roots else svg.circle, (x + 101 + 26 * i, y)
            parts += [shape(at, 11.5, svg.CREAM, svg.AMBER, 1), svg.text(at, brief(who, 3), 14)]
        if more := len(queue) - len(seated):
            parts.append(svg.text((x + 181, y), f"+{more}", 14))
        return "".join(parts)

    def line(self, row: int, words: str) -> str:
        ink = svg.BLUE if row else svg.GREY
        return svg.text((self.x, 14 + ROW * row), brief(words, 26), 14, ink, "start")

    def now(self, tokens: int | None, inside: int) -> str:
        existing = "" if tokens is None else f"{counted(tokens, 'token')}, "
        words = f"Now: {existing}{inside} inside"
        return svg.text((self.x, self.floor + 16), words, 14, anchor="start", bold=True)

    def cursor(self, x: float) -> str:
        return svg.lines([[(x, self.floor + 24), (x, self.floor + 24 + CHART)]], svg.INK, 2)


# As a slider moves, one film after another is made of the same parts.
shared_drawing, shared_panel = lru_cache(16)(TreeDrawing), lru_cache(16)(Panel)


def network(sim: Simulation) -> tuple[TreeDrawing, list[Link]]:
    """Trees if the protocol keeps to their links. Otherwise a circle, with the links it used."""
    protocol, n = sim.protocol, sim.tree.n
    check_drawable(sim.tree)
    pairs = {(message.source, message.target) for message in sim.messages}
    # Even in a run with no requests, the last site shows whom it would ask.
    Network(protocol, lambda ask: pairs.add((n, ask.target))).step(0, n, WANT)
    used = {(a, b) if a < b else (b, a) for a, b in pairs}
    usual = len(protocol.roots) if isinstance(protocol, TokenProtocol) else sim.tree.k
    for tree in (KTree(n, usual), KTree(n, 1)):
        links = tree.tree_links + tree.ring_links
        if used <= set(links):
            return shared_drawing(tree, *SIZE), links
    return shared_drawing(KTree(n, n), *SIZE, roots=False), sorted(used)


def totals(sim: Simulation) -> list[str]:
    lines = [f"In all: {counted(len(sim.entries), 'entry', 'entries')}"]
    if sim.entries:
        lines.append(f"{sim.messages_per_entry:.1f} messages per entry")
    if sim.repair_messages:
        lines.append(counted(sim.repair_messages, "repair message"))
    if sim.strikes and not sim.flaw:
        took = sim.recovery_time
        speed = f"in {moment(took)}" if took else "at once"
        lines.append("Not recovered" if took is None else f"Recovered {speed}")
    return lines


class Scene:
    """The panel has `rows` for the roots' queues or, if there are none, for a site's variables."""

    def __init__(self, sim: Simulation, shown: Window) -> None:
        self.sim, self.marks = sim, marks(sim)
        self.drawing, self.links = network(sim)
        x, floor = self.drawing.width + 8, self.drawing.height
        self.panel, self.width, self.height = shared_panel(x, floor), x + PANEL, floor + 100
        self.axis = svg.TimeAxis((60, floor + 24, x - 86, CHART), *shown)
        self.has_table = bool(self.drawing.roots) and isinstance(sim.protocol, TokenProtocol)
        key, key_height = svg.wrapped_legend((0, 0), self._key(), PANEL)
        self.key = svg.moved(x - 4, floor + 6 - key_height, key)
        self.rows = int((floor - key_height - 28) // ROW)
        if self.has_table and len(self.drawing.roots) > self.rows:
            self.rows -= 1  # to say how many more there are

    def _key(self) -> list[tuple[str, str]]:
        key = [sample("waiting"), sample("inside")]
        if self.sim.tokens and TOKEN not in self.marks.values():
            key.append((TOKEN.draw((0, 0), 9), "token"))
        carriers = [brief(kind, 16) for kind, mark in self.marks.items() if mark is TOKEN]
        for kind, mark in self.marks.items():
            if mark is not TOKEN:
                key.append((mark.draw((0, 0), 9), brief(kind, 16)))
        rows = textwrap.wrap(", ".join(carriers), 21)
        return key + [(TOKEN.draw((0, 0), 9), row) for row in rows] + self._books_key()

    def _books_key(self) -> list[tuple[str, str]]:
        protocol, key = self.sim.protocol, []
        if not (self.has_table and isinstance(protocol, TokenProtocol)):
            return []
        books = [(e.site, e.after) for e in self.sim.events if e.site in protocol.roots]
        if any(site != root for root, state in books for site in protocol.borrowers(state)):
            key.append(LOAN_KEY)
        if any(protocol.has_asked(state) for _, state in books) and len(protocol.roots) > 1:
            key.append(ASKED_KEY)
        return key

    def backdrop(self) -> str:
        sim, drawing, x = self.sim, self.drawing, self.panel.x
        parts = [drawing.links(self.links), self.key, counts_chart(sim, self.axis, self.axis.top)]
        if len(drawing.roots) > 2:
            parts.append(drawing.compass())
        parts.append(svg.paragraph((x, drawing.height + 36), totals(sim)))
        if self.has_table:
            for shift, name in ((0, "root"), (42, "free"), (90, "queue")):
                parts.append(svg.text((x + shift, 14), name, 14, svg.GREY, "start"))
            if (more := len(drawing.roots) - self.rows) > 0:
                parts.append(self.panel.line(self.rows + 1, f"and {more} more"))
        return "".join(parts)
