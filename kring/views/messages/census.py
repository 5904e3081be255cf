"""The census on the ring cut open at root 1, which is at both ends, with a row for each event."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from kring.algorithms.stabilizing import Site, Stabilizing
from kring.messages.events import TIMER, Event, Message
from kring.messages.faults import Rubbish, Scramble
from kring.messages.simulation import Simulation
from kring.support.inputs import one_of
from kring.views import svg
from kring.views.messages.story import Story, moment
from kring.views.messages.window import refuse_beyond, window
from kring.views.picture import Picture

LEFT, RIGHT, NOTES, TOP = 92, 604, 654, 52
BEHIND, MAX_ROOTS, MAX_ROWS = "#ece2f7", 5, 40
FREE = svg.diamond((0, 0), 10)
LENT = svg.polygon([(-8, 0), (0, -8), (8, 0), (0, 8)], svg.WHITE, svg.RED)
SLASH = svg.lines([[(-8, 9), (8, -9)]], svg.INK)
OWED, SWALLOWED = LENT + SLASH, FREE + SLASH
DISC = svg.triangle((-11, 0), 10, math.pi, svg.PURPLE) + svg.circle((0, 0), 12, svg.PURPLE)
HOME = svg.rect((-30, -13, 60, 26), svg.WHITE, svg.GREY, 1.5, dashed=True, corner=6)
COPIES = {
    "first copy": (BEHIND, svg.PURPLE),
    "real census": (BEHIND, svg.PURPLE),
    "old census": ("#eef0f2", svg.GREY),
    "repeat": ("#dff2e4", svg.GREEN),
    "new census": ("#dfeafc", svg.BLUE),
    "forgery": (svg.CREAM, svg.AMBER),
}


class Row(NamedTuple):
    event: Event
    roots: dict[int, Site]
    under_way: list[Message]  # each TOKEN and CENSUS, the first sent first


def census_strip(
    sim: Simulation, start: float | None = None, end: float | None = None, labels: str = ""
) -> Picture:
    """Where the tokens and the census are after each event, by default during the first lap.

    Shading divides the counted tokens from the rest. In its place, `labels="stamp sum"`
    writes either or both on each census, and the stamp under each root. "added" also writes what
    the other roots added to the last sum, and "shading" keeps the shading, behind the real census.
    """
    if not isinstance(sim.protocol, Stabilizing) or sim.tree.k < 2:
        raise ValueError("census_strip needs a run of 'stabilizing' with two roots or more")
    refuse_beyond(MAX_ROOTS, sim.tree.k, "roots", "take a smaller K")
    words = labels.replace(",", " ").split()
    names = [one_of(word, "label", ["stamp", "sum", "added", "shading"]) for word in words]
    rows = _chosen(sim, list(_rows(sim, sim.protocol)), start, end)
    refuse_beyond(MAX_ROWS, len(rows), "events")
    return Strip(sim, names, rows).picture()


def _rows(sim: Simulation, protocol: Stabilizing) -> Iterator[Row]:
    roots = {root: protocol.start(root) for root in protocol.roots}
    under_way: list[Message] = []
    for event in sim.events:
        if event.site in roots:
            roots = roots | {event.site: event.after}
        sent = [m for m in event.sent if m.kind in ("TOKEN", "CENSUS")]
        met = [m for m in under_way if m is event.message]
        under_way = [m for m in under_way if m is not event.message] + sent
        if sent or met or event.strike:
            yield Row(event, roots, under_way)


def _censuses(messages: Sequence[Message | None]) -> list[Message]:
    return [message for message in messages if message and message.kind == "CENSUS"]


def _chosen(sim: Simulation, rows: list[Row], start: float | None, end: float | None) -> list[Row]:
    """By default from when a census first sets out, until one comes home or is lost."""
    if start is None:
        start = next((row.event.time for row in rows if _censuses(row.event.sent)), sim.until)
    shown, chosen = window(sim, start, end), []
    for row in rows:
        if shown.holds(row.event.time):
            chosen.append(row)
            if end is None and _censuses([row.event.message]) and not _censuses(row.event.sent):
                break
    if not any(_censuses([*row.under_way, row.event.message]) for row in chosen):
        raise ValueError(f"no census is under way from time {start:g} to {shown.end:g}")
    return chosen


def _sum(census: Message) -> int:
    return cast(int, census.data[1])


def _is_repeat(event: Event) -> bool:
    """Does root 1 send the census of an unfinished lap again?"""
    if event.kind != TIMER or not _censuses(event.sent):
        return False
    return bool(event.before.counting and event.before.stamp == event.after.stamp)


def _origins(sim: Simulation, rows: list[Row]) -> dict[int, str]:
    """How each CENSUS, by its id, first set out: a key of COPIES.

    A census is "new" if these rows show it starting a lap while an older repeat is under way.
    """
    forged = any(isinstance(strike.fault, Rubbish | Scramble) for strike in sim.strikes)
    beside = {id(row.event): _censuses(row.under_way)[:-1] for row in rows}
    origins: dict[int, str] = {}
    for event in sim.events:
        for census in _censuses(event.sent):
            if event.strike:
                origin = "forgery"
            elif event.message:
                origin = origins[id(event.message)]
            elif _is_repeat(event):
                origin = "repeat"
            elif any(origins[id(older)] == "repeat" for older in beside.get(id(event), [])):
                origin = "new census"
            else:
                origin = "real census" if forged else "first copy"
            origins[id(census)] = origin
    return origins


def _deed(event: Event, shows_stamps: bool) -> str:
    root, came, onward = f"root {event.site}", event.message, _censuses(event.sent)
    if event.strike and came:
        return f"FAULT: the {came.kind} is lost"
    if event.strike:
        return "FAULT: a forged census" if onward else f"FAULT at {root}"
    if onward:
        return f"{root} {_count(event, onward[0], shows_stamps)}"
    if came and came.kind == "CENSUS":
        if arrived := event.before.arrived:
            return f"sum {_sum(came)} + arrivals {arrived} = total {_sum(came) + arrived}"
        return f"the sum comes home as {_sum(came)}"
    if came and came.kind == "TOKEN":
        if event.after.arrived > event.before.arrived:
            return f"a TOKEN arrives: arrivals {event.after.arrived}"
        return f"a TOKEN reaches {root}"
    return f"{root} sends a TOKEN"


def _count(event: Event, census: Message, shows_stamps: bool) -> str:
    """What a root does as it sends a census on."""
    stamp, total = census.data
    if _is_repeat(event):
        return "repeats the census"
    if not event.message:
        return f"starts a lap: stamp {stamp}" if shows_stamps else f"starts a lap: sum {total}"
    found, kept = len(_tokens(event.before)), event.after.note
    if found > kept and event.after.free < event.before.free:
        return f"finds {found}, keeps {kept}: sum {total}"
    if shows_stamps and event.after.stamp == event.before.stamp:
        return f"adds {kept} again: sum {total}"
    return f"counts {kept}: sum {total}"


def _tokens(root: Site) -> list[str]:
    return [LENT] * (len(root.loans) + min(0, root.free)) + [FREE] * root.free


def _debts(root: Site) -> list[str]:
    """Loans whose tokens are cancelled, and no longer count."""
    return [OWED] * min(len(root.loans), -root.free)


class Strip:
    """Places are numbered from the left: a lap runs from root 1, at K + 1, to home, at 1."""

    def __init__(self, sim: Simulation, labels: list[str], rows: list[Row]) -> None:
        self.story, self.labels, self.k = Story(sim), labels, sim.tree.k
        self.rows, self.origins = rows, _origins(sim, rows)
        self.is_shaded = not labels or "shading" in labels
        self.x = {i + 1: LEFT + (RIGHT - LEFT) * i / self.k for i in range(self.k + 1)}

    def x_of(self, root: int) -> float:
        return self.x[self.k + 1 if root == 1 else root]

    def written(self, **values: object) -> list[str]:
        return [f"{name} {value}" for name, value in values.items() if name in self.labels]

    def on_links(self, row: Row) -> Iterator[tuple[float, Message]]:
        for place in range(1, self.k + 1):
            messages = [message for message in row.under_way if message.target == place]
            margin = 42 if self.labels and place == 1 else 30  # a census that is home is wider
            room = self.x[place + 1] - self.x[place] - 30 - margin
            for i, message in enumerate(messages):
                yield self.x[place] + margin + room * (i + 0.5) / len(messages), message

    def shading(self, row: Row) -> str:
        """Behind the foremost census of root 1's latest lap, or everywhere once it is home."""
        places = list(self.on_links(row))
        if home := self.come_home(row.event):
            places.append((LEFT, home))
        fronts = [
            at
            for at, message in places
            if message.kind == "CENSUS" and self.kind(message, row) not in ("forgery", "old census")
        ]
        if not fronts or not self.is_shaded:
            return ""
        height = 50 if self.labels else 36
        return svg.rect((min(fronts), -19, RIGHT + 40 - min(fronts), height + 2), BEHIND)

    def swallows(self, row: Row) -> bool:
        change = self.story.token_changes.get(id(row.event))
        return change is not None and change.reason == "swallowed"

    def kind(self, census: Message, row: Row) -> str:
        """A key of COPIES. A real census is old once root 1 has taken another stamp."""
        origin = self.origins[id(census)]
        is_old = origin == "real census" and census.data[0] != row.roots[1].stamp
        return "old census" if is_old else origin

    def message(self, message: Message, row: Row) -> str:
        if message.kind == "TOKEN":
            return FREE
        words = self.written(stamp=message.data[0], sum=_sum(message))
        if not words:
            return DISC + svg.text((0, 0), _sum(message), 16, svg.WHITE)
        fill, edge = COPIES[self.kind(message, row)]
        is_home = message is self.come_home(row.event)
        parts = [] if is_home else [svg.triangle((-36, 0), 10, math.pi, edge)]
        parts.append(svg.rect((-35, -18, 70, 36), fill, edge, 1.5))
        for i, word in enumerate(words):
            parts.append(svg.text((0, 16 * i - 8 * (len(words) - 1)), word, 14))
        return "".join(parts)

    def root(self, site: int, root: Site) -> str:
        tokens, words = _tokens(root) + _debts(root), self.written(stamp=root.stamp)
        if site != 1:
            words += self.written(added=root.note)
        parts = [svg.rect((-30, -13, 60, 26), svg.WHITE, svg.GREY, 1.5, corner=6)]
        parts += [svg.moved(19 * i - 9.5 * (len(tokens) - 1), 0, t) for i, t in enumerate(tokens)]
        if words:
            parts.append(svg.text((0, 23), ", ".join(words), 14, svg.BLUE))
        return "".join(parts)

    def home(self, row: Row) -> str:
        """Root 1 again, at the end of the lap: the census that has come, or the one awaited."""
        if census := self.come_home(row.event):
            return HOME + self.message(census, row)
        root = row.roots[1]
        if "stamp" not in self.labels:
            return HOME
        words = f"waits for {root.stamp}" if root.counting else "between laps"
        return HOME + svg.text((0, 23), words, 14, svg.BLUE)

    def come_home(self, event: Event) -> Message | None:
        """The census that has just reached root 1."""
        is_home = event.site == 1 and _censuses([event.message]) and not event.strike
        return event.message if is_home else None

    def notes(self, row: Row) -> list[str]:
        """What happened, and any change in the number of tokens."""
        event = row.event
        deed = _deed(event, "stamp" in self.labels)
        if self.labels and (home := self.come_home(event)):
            outcome = "ignored" if event.after == event.before else "lap ends"
            name = self.kind(home, row)
            if name == "first copy" and "stamp" in self.labels:
                name = f"stamp {home.data[0]}"
            deed = f"{name} is home: {outcome}"
        elif self.origins.get(id(event.message)) == "forgery" and _censuses(event.sent):
            deed = f"root {event.site} adds {event.after.note} to the forgery"
        is_change = id(event) in self.story.token_changes
        return [deed, *self.story.remarks(event)[:1]] if is_change else [deed]

    def row(self, row: Row) -> str:
        deed, *remarks = self.notes(row)
        parts = [
            self.shading(row),
            svg.arrow((RIGHT, 0), (LEFT + 31, 0), svg.GREY),
            svg.moved(LEFT, 0, self.home(row)),
            *(
                svg.moved(self.x_of(site), 0, self.root(site, root))
                for site, root in row.roots.items()
            ),
            *(svg.moved(at, 0, self.message(message, row)) for at, message in self.on_links(row)),
            svg.text((44, 0), moment(row.event.time), 14, svg.GREY, "end"),
            svg.text((NOTES, -9 * len(remarks)), deed, 16, svg.INK, "start"),
            svg.paragraph((NOTES, 9), remarks, svg.RED),
        ]
        if self.swallows(row):
            parts.append(svg.moved(LEFT, 0, SWALLOWED))
        if row.event.strike and (lost := row.event.message) and lost.kind in ("TOKEN", "CENSUS"):
            parts.append(svg.cross((self.x_of(lost.source) - (RIGHT - LEFT) / self.k / 2, 0), 8))
        return "".join(parts)

    def picture(self) -> Picture:
        rows, pitch = self.rows, 60 if "stamp" in self.labels else 42
        parts = [svg.text((44, 20), "time", 14, svg.GREY, "end")]
        parts.append(svg.text((LEFT + 4, 20), "root 1 again", 14))
        parts += [svg.text((self.x_of(root), 20), f"root {root}", 16) for root in rows[0].roots]
        parts += [svg.moved(0, TOP + i * pitch, self.row(row)) for i, row in enumerate(rows)]
        key = [(FREE, "token")]
        roots = [root for row in rows for root in row.roots.values()]
        if any(root.loans for root in roots):
            key.append((LENT, "lent token"))
        if any(map(_debts, roots)):
            key.append((OWED, "lent, but cancelled"))
        if any(map(self.swallows, rows)):
            key.append((SWALLOWED, "swallowed"))
        if not self.labels:
            key.append((svg.circle((0, 0), 9, svg.PURPLE), "the census, with its sum"))
        else:
            shown = {
                self.kind(m, r) for r in rows for m in _censuses([*r.under_way, r.event.message])
            }
            key += [(svg.square((0, 0), 8, *COPIES[c], 1.5), c) for c in COPIES if c in shown]
        if self.is_shaded:
            key.append((svg.square((0, 0), 8, BEHIND), "behind the census"))
        foot = TOP + len(rows) * pitch - 6
        parts.append(svg.legend((LEFT - 22, foot), key))
        story = [f"Time {moment(r.event.time)}: {'; '.join(self.notes(r))}." for r in rows]
        return Picture(svg.WIDTH, foot + 14, "".join(parts), " ".join(["The census.", *story]))
