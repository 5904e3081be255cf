"""The sequence chart: a lifeline for each site, and time running down."""

import itertools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kring.messages.events import ARRIVE, TIMER, Event, Message
from kring.messages.protocol import INSIDE, WAITING
from kring.messages.simulation import Simulation
from kring.messages.verdict import Verdict
from kring.views import svg
from kring.views.messages.excerpt import Describe, Excerpt
from kring.views.messages.kinds import marks
from kring.views.messages.story import moment
from kring.views.messages.timeline import BARS_KEY, CROWDED, LOOP, WAIT
from kring.views.messages.window import as_simulation, window
from kring.views.picture import Picture

USUAL_EVENTS = 24
LEFT, TOP, NOTES, LINE = 62, 22, 210, 17  # the margins, the notes' width, and a line's height
LANE, STRUCK = "#eef3fb", "#fff5dc"
CORNERS, MINUS = [(-10, 0), (0, -10), (10, 0), (0, 10)], [(-5, 0), (5, 0)]
SIGNS = {
    "token born": svg.polygon(CORNERS, svg.RED) + svg.lines([MINUS, [(0, -5), (0, 5)]], svg.WHITE),
    "token dies": svg.polygon(CORNERS, svg.WHITE, svg.RED) + svg.lines([MINUS], svg.RED),
    "timeout": svg.circle((0, 0), 7.5, svg.WHITE, svg.INK, 1.5)
    + svg.lines([[(0, -5), (0, 0), (4, 0)]], svg.INK, 1.5),
    "fault": svg.cross((0, 0), 7, svg.AMBER),
}


def sequence_chart(
    sim: Simulation | Verdict,
    start: float = 0,
    end: float | None = None,
    states: bool | Describe = False,
    kinds: str | Iterable[str] | None = None,
    numbers: bool = True,
    title: str = "",
    roomy: bool = False,
    notes: Mapping[float, str] | None = None,
) -> Picture:
    """Who sent what to whom. Each arrow runs from its sending down to its arrival.

    Without `end` it shows a witness whole, and otherwise the first 24 events from `start`.
    `states=True` writes each root's free tokens and queue on its lifeline (without tokens, what
    changes at each site). For other variables, give a function such as `lambda root: root.asked`.
    `kinds=["TOKEN", "CENSUS"]` leaves out the other kinds of message, and `numbers=False` the
    data of messages that carry only one number.
    `roomy=True` spreads crossing arrows out. `notes={2.4: "an old GRANT"}` adds a few words
    beside the first event at each time.
    """
    sim = as_simulation(sim)
    shown = window(sim, start, end)
    if end is None and not sim.flaw:
        shown = shown.first(USUAL_EVENTS, sim)
    excerpt = Excerpt(sim, shown, states, kinds, numbers, notes or {})
    return SequenceChart(excerpt, title, roomy).picture()


class Row(NamedTuple):
    event: Event
    y: float
    note: list[str]


class Batch(NamedTuple):
    """Like messages that set out together. Each batch has a band to itself, for its label."""

    y: float
    messages: list[Message]


class SequenceChart:
    def __init__(self, excerpt: Excerpt, title: str, roomy: bool) -> None:
        self.title, self.roomy = title, roomy
        self.excerpt, self.story, self.marks = excerpt, excerpt.story, marks(excerpt.sim)
        self._place_rows()
        self._place_columns()

    def _place_columns(self) -> None:
        """`half` is half a lifeline's width, which is more where it is a lane for states."""
        excerpt = self.excerpt
        states = [*excerpt.lanes.values(), *excerpt.updates.values()]
        lane = max(map(svg.text_width, states), default=0) / 2 + 14
        self.half = {site: lane if site in excerpt.lanes else 5 for site in excerpt.sites}
        longest = max((svg.text_width(excerpt.label(m)) for m in excerpt.messages), default=0)
        notes = max((svg.text_width(line) for row in self.rows for line in row.note), default=0)
        notes = max(notes, svg.text_width(self.title, 18))
        room = svg.WIDTH - LEFT - notes - 50 - 2 * sum(self.half.values())
        widest = 460 if self.roomy else 200
        gap = max(longest + 22, 44, min(widest, room / max(1, len(excerpt.sites) - 1)))
        self.x: dict[int, float] = {}
        edge = LEFT + 16.0
        for site, half in self.half.items():
            self.x[site] = edge + half
            edge += 2 * half + gap
        self.notes_x = edge - gap + 28
        self.width = max(self.notes_x + notes + 6, 620)

    def _place_rows(self) -> None:
        excerpt = self.excerpt
        self.pitch = 42 if self.roomy else max(21, min(34, 280 / max(1, len(excerpt.events))))
        gap = 12 if self.roomy else 2
        self.rows: list[Row] = []
        self.batches: list[Batch] = []
        y = self._set_out(excerpt.inherited, TOP + (50 if excerpt.lanes else 32))
        for event in excerpt.events:
            note = svg.wrapped(excerpt.note(event), NOTES)
            self.rows.append(Row(event, y, note))
            y = max(self._set_out(excerpt.sent(event), y), y + max(1, len(note)) * LINE + gap)
        self.floor = y

    def _set_out(self, messages: list[Message], y: float) -> float:
        for _, same in itertools.groupby(messages, lambda m: (m.source, self.excerpt.label(m))):
            self.batches.append(Batch(y, list(same)))
            y += self.pitch
        return y

    def bands(self) -> str:
        """Behind the faults, and behind a witness's flaw."""
        flaw, parts = self.excerpt.sim.flaw, []
        bottoms = [row.y for row in self.rows[1:]] + [self.floor + 9]
        for (event, y, _), bottom in zip(self.rows, bottoms):
            band = (0, y - 9, self.width, bottom - y)
            if flaw and flaw.loops and event.time > flaw.time:
                parts.append(svg.rect(band, LOOP))
            elif flaw and not flaw.loops and event.time == flaw.time:
                parts.append(svg.rect(band, CROWDED))
            elif event.strike:
                parts.append(svg.rect(band, STRUCK))
        return "".join(parts)

    def lifeline(self, site: int) -> str:
        """With a bar for when the site waits, and a thicker one for when it is inside."""
        x, half = self.x[site], self.half[site]
        if site in self.excerpt.lanes:
            parts = [svg.rect((x - half, TOP, 2 * half, self.floor - TOP), LANE, svg.PALE, 1)]
            # The first state is the one after the site sent the messages that are under way.
            early = {id(m) for m in self.excerpt.inherited if m.source == site}
            y = max((y for y, same in self.batches if id(same[0]) in early), default=TOP + 30)
            parts.append(svg.text((x + 4, y), self.excerpt.lanes[site], 14, svg.BLUE))
        else:
            parts = [svg.lines([[(x, TOP), (x, self.floor)]], svg.PALE)]
        turns = [(float(TOP), self.excerpt.statuses.get(site))]
        turns += [(row.y, row.event.status) for row in self.rows if row.event.site == site]
        turns = [next(same) for _, same in itertools.groupby(turns, lambda turn: turn[1])]
        for (top, status), (bottom, _) in itertools.pairwise([*turns, (self.floor, None)]):
            if status == WAITING:
                parts.append(svg.rect((x - half + 2, top, 6, bottom - top), WAIT))
            elif status == INSIDE:
                parts.append(svg.rect((x - half, top, 10, bottom - top), svg.RED))
        shape = svg.square if site in self.story.roots else svg.circle
        parts += [shape((x, TOP), 17, svg.WHITE, svg.GREY), svg.text((x, TOP), site, 18)]
        return "".join(parts)

    def arrows(self) -> str:
        """A message that is lost, or still under way at the foot, stops short."""
        ends = {id(row.event.message): row for row in self.rows}
        arrows, labels = [], []
        first_unfinished: dict[tuple[int, int], float] = {}  # when it set out, on each link
        drop = self.pitch / 2
        replies = {
            id(message)
            for event in self.excerpt.events
            for message in event.sent
            if event.message and event.message.source == message.target
        }
        for y, messages in self.batches:
            colour, words = self.marks[messages[0].kind].colour, self.excerpt.label(messages[0])
            spots = []
            for message in messages:
                way = 1 if self.x[message.target] > self.x[message.source] else -1
                x = self.x[message.source] + way * self.half[message.source]
                reach = abs(self.x[message.target] - x) - self.half[message.target]
                row = ends.get(id(message))
                arrives = row is not None and row.event.kind == ARRIVE
                length = reach if arrives else reach - 22
                if not row:  # a later message on the same link has not got so far
                    first = first_unfinished.setdefault((message.source, message.target), y)
                    share = (self.floor - y) / (self.floor - first)
                    length = min(length, max(length * share, svg.text_width(words) + 24))
                tip = x + way * length, row.y if row else self.floor
                arrows.append(svg.arrow((x, y), tip, colour, 2, message.repair))
                if row and not arrives:
                    arrows.append(svg.cross(tip, 7))
                # The label goes where the arrow has come down by `drop`.
                along = max(
                    (reach if row else length) * drop / (tip[1] - y), svg.text_width(words) / 2 + 8
                )
                height = y + drop
                if self.roomy:  # clear of its arrow: above it, unless another arrow ends there
                    along = svg.text_width(words) / 2 + 8
                    below = y + 2 * along * (tip[1] - y) / length + 7
                    height = min(below, y + self.pitch - 8) if id(message) in replies else y - 5
                spots.append((reach, self._beside_lifelines(x + way * along, way, words), height))
            labels.append(svg.tag(min(spots)[1:], words, colour))
        return "".join(arrows + labels)

    def _beside_lifelines(self, x: float, way: int, words: str) -> float:
        """On a lifeline, a label would suggest that the message calls at that site."""
        for site, half in self.half.items():
            clear = half + svg.text_width(words) / 2 + 4
            if abs(x - self.x[site]) < clear:
                return self.x[site] - way * clear
        return x

    def sign(self, event: Event) -> str:
        if change := self.story.token_changes.get(id(event)):
            return "token born" if change.change > 0 else "token dies"
        if event.strike and not event.message:
            return "fault"
        return "timeout" if event.kind == TIMER else ""

    def row(self, row: Row) -> str:
        """The time on the left, a note on the right, and a sign and a state on the lifeline."""
        (event, y, note), sign = row, self.sign(row.event)
        crowds = event.entered and event.time in self.story.crowded_since
        x, ink = self.x[event.site], svg.RED if sign.startswith("token") or crowds else svg.INK
        parts = [
            svg.text((LEFT - 8, y), moment(event.time), 14, svg.GREY, "end"),
            svg.paragraph((self.notes_x, y), note, ink),
        ]
        if state := self.excerpt.updates.get(id(event)):
            parts.append(svg.tag((x + 4, y), state, svg.BLUE, LANE))
        if sign:
            edge = self.half[event.site] if event.site in self.excerpt.lanes else 0
            parts.append(svg.moved(x + edge, y, SIGNS[sign]))
        return "".join(parts)

    def key(self) -> list[tuple[str, str]]:
        excerpt = self.excerpt
        statuses = {excerpt.statuses.get(site) for site in excerpt.sites}
        statuses |= {event.status for event in excerpt.events}
        signs = set(map(self.sign, excerpt.events))
        key = [(glyph, status) for glyph, status in BARS_KEY if status in statuses]
        key += [(SIGNS[sign], sign) for sign in ("token born", "token dies") if sign in signs]
        if any(message.repair for message in excerpt.messages):
            key.append((svg.lines([[(-10, 0), (12, 0)]], svg.GREY, 2, True), "repair"))
        if excerpt.shows_queues:
            key.append((svg.square((0, 0), 8, LANE, svg.PALE, 1), "free tokens [queue]"))
        return key

    def picture(self) -> Picture:
        room = self.width - 16
        key, y = svg.wrapped_legend((8, self.floor + 14), self.key(), room)
        excerpt, flaw = self.excerpt, self.excerpt.sim.flaw
        small_print = svg.wrapped(f"{excerpt.examples()} {excerpt.left_out()}".strip(), room)
        notice = svg.wrapped(flaw.text if flaw else "", room)
        parts = [
            self.bands(),
            svg.text((LEFT - 8, TOP), "time", 14, svg.GREY, "end"),
            *map(self.lifeline, self.x),
            self.arrows(),
            *map(self.row, self.rows),
            key,
            svg.paragraph((8, y), small_print, svg.GREY),
            svg.paragraph((8, y + LINE * len(small_print)), notice, svg.PURPLE),
        ]
        if self.title:
            parts.append(svg.text((self.notes_x, TOP), self.title, 16, anchor="start", bold=True))
        height = y + LINE * len(small_print + notice) - 6
        return Picture(self.width, height, "".join(parts), f"{self.title} {excerpt}".strip())
