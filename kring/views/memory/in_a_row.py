"""A ring cut open and laid out as a row, plain or with the arrows of Dijkstra's proof."""

import itertools
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, cast

from kring.memory.goal import Config
from kring.memory.proof import NAMES, MoveKind, arrows, examples, kind_of, weight
from kring.memory.ring import Ring
from kring.memory.trace import Trace, as_trace
from kring.support.inputs import TooBig, one_each, one_of
from kring.support.words import counted, listed
from kring.views import svg
from kring.views.memory.drawing import check_drawable, label
from kring.views.picture import Picture

MAX_STEPS = 40
LEFT, HEADER = 36, 74  # where the first process of the first row is
ACROSS, DOWN, R = 92, 48, 17
JUST_MOVED, BAND, HIGHLIGHT = "#c9daf7", "#5b8de4", "#ffe066"


def _row(
    states: Sequence[object],
    signs: str,
    red: Container[int],
    ends: Container[int],
    weights: bool,
    yellow: Container[int] = (),
) -> str:
    """From the origin rightwards. `red`, `ends` and `yellow` are places in the row."""
    parts = [svg.lines([[(0, 0), (len(signs) * ACROSS, 0)]], svg.PALE, 2)]
    for i, sign in enumerate(signs):
        left, right = (i * ACROSS + R + 6, 0), ((i + 1) * ACROSS - R - 6, 0)
        if sign == "?":
            parts.append(svg.text(((i + 0.5) * ACROSS, -12), "?", 20, svg.GREEN, bold=True))
        elif sign != "=":
            tail, tip = (left, right) if sign == ">" else (right, left)
            parts.append(svg.arrow(tail, tip, svg.GREEN, 4))
            if weights:
                at = (i + 0.5) * ACROSS + (-8 if sign == ">" else 8), -13
                parts.append(svg.text(at, weight(sign), 16, svg.GREEN))
    for i, state in enumerate(states):
        paint = (svg.PINK, svg.RED, 3.0) if i in red else (svg.WHITE, svg.GREY, 1.5)
        if i in yellow:
            paint = (HIGHLIGHT, *paint[1:])
        parts.append((svg.square if i in ends else svg.circle)((i * ACROSS, 0), R, *paint))
        size = 22 if len(str(state)) == 1 else 18
        parts.append(svg.text((i * ACROSS, 0), state, size, svg.BLUE, bold=True))
    return "".join(parts)


def _in_words(states: Sequence[int], signs: str) -> str:
    links = [{">": " → ", "<": " ← ", "=": " – "}[sign] for sign in signs]
    return "".join(f"{state}{link}" for state, link in zip(states, [*links, ""]))


def _names(ring: Ring) -> str:
    numbers = [svg.text((p * ACROSS, -36), p, 18) for p in range(ring.n)]
    ends = [svg.text((p * ACROSS, -58), ring.roles[p].name, 16, svg.GREY) for p in (0, ring.n - 1)]
    return "".join(numbers + ends)


def _band(process: int, row: int) -> str:
    """Joins a mover's old state, in `row`, to its new one. Two bands in a column do not touch."""
    return svg.rect((process * ACROSS - 11, row * DOWN + 6, 22, DOWN - 12), BAND)


def short_run(trace: Any, faults: bool = False) -> Trace:
    """A run of a ring that fits in rows. Only some pictures can show `faults`."""
    trace = as_trace(trace)
    if trace.steps > MAX_STEPS:
        raise TooBig(f"rows show at most {MAX_STEPS} steps: use kring.space_time")
    if (trace.faults and not faults) or not isinstance(trace.algorithm, Ring):
        condition = "" if faults else ", with no faults"
        raise ValueError(f"rows show a run of a ring{condition}: use kring.space_time")
    check_drawable(trace.algorithm)
    return trace


def state_rows(
    trace: Any,
    highlight: int | Container[int] = (),
    wrap: bool = False,
    privileges: bool = True,
    links: Callable[[Config], str] | None = None,
    notes: Sequence[str] = (),
) -> Picture:
    """A run of any ring, with time going down. The state or states `highlight` are marked wherever
    they are held. `wrap` repeats the top's state on the left of the bottom, whose neighbour it
    is. `links(config)` gives arrows to draw, with ">", "<", "=" or "?" for each link.
    `notes` replaces the words beside the rows."""
    trace = short_run(trace)
    ring, top = trace.algorithm, trace.algorithm.n - 1
    parts = [_band(move.process, i) for i, step in enumerate(trace.history) for move in step]
    parts.append(_names(ring))
    if wrap:
        parts.append(svg.text((-ACROSS, -36), "top again", 15, svg.GREY))
    movers = [[str(move.process) for move in step] for step in trace.history]
    usual = ["start"]
    for step, who in enumerate(movers, start=1):
        usual.append(f"step {step}: {listed(who, 'process', 'processes')} moved")
    notes = one_each(notes or (), "notes", usual)
    marked = highlight if isinstance(highlight, Container) else [highlight]
    told = []
    for i, (config, note) in enumerate(zip(trace.configs, notes)):
        y, states = i * DOWN, [label(ring, p, state) for p, state in enumerate(config)]
        if wrap:
            parts.append(svg.lines([[(R - ACROSS, y), (0, y)]], svg.PALE, 2, True))
            parts.append(svg.text((-ACROSS, y), states[top], 22, svg.GREY))
        signs = links(config) if links else "=" * top
        red = ring.privileged(config) if privileges else ()
        yellow = [p for p, state in enumerate(config) if state in marked]
        row = _row(states, signs, red, (0, top), False, yellow)
        parts += [svg.moved(0, y, row), svg.text((top * ACROSS + 40, y), note, 18, anchor="start")]
        told.append(f"{' '.join(states)} ({note})")
    left = LEFT + ACROSS + 8 if wrap else LEFT
    width = left + top * ACROSS + 44 + max(svg.text_width(note, 18) for note in notes)
    body, alt = svg.moved(left, HEADER, "".join(parts)), f"The ring in a row: {'; '.join(told)}."
    return Picture(width, HEADER + (len(notes) - 0.4) * DOWN, body, alt)


def _count(signs: str, weights: bool) -> str:
    return f"y = {weight(signs)}" if weights else counted(len(signs.replace("=", "")), "arrow")


def _change(kind: MoveKind, weights: bool) -> str:
    """What a move adds to y, or else to the number of arrows."""
    change = kind.change_in_y if weights else kind.before.count("=") - kind.after.count("=")
    return f"{change:+}".replace("-", "−") if change else "0"


class ArrowRows:
    """The pieces of a picture in which each row is a configuration, with its arrows.
    `wrap` repeats the bottom's state on the right of the top, whose neighbour it is."""

    def __init__(self, ring: Ring, weights: bool, wrap: bool, privileges: bool = True) -> None:
        check_drawable(ring)
        self.ring, self.weights, self.wrap, self.privileges = ring, weights, wrap, privileges
        self.top = (ring.n - 1) * ACROSS
        self.margin = self.top + (ACROSS + 16 if wrap else 40)  # where the notes begin

    def header(self) -> str:
        words = {-58: "bottom", -38: "again"} if self.wrap else {}
        again = (svg.text((self.top + 72, y), word, 16, svg.GREY) for y, word in words.items())
        return _names(self.ring) + "".join(again)

    def row(self, config: Config) -> str:
        ring, again = self.ring, ""
        if self.wrap:
            again = svg.lines([[(self.top, 0), (self.top + 58, 0)]], svg.PALE, 2, True)
            again += svg.text((self.top + 72, 0), config[0], 22, svg.GREY)
        red = ring.privileged(config) if self.privileges else ()
        return again + _row(config, arrows(ring, config), red, (0, ring.n - 1), self.weights)


def arrow_rows(
    ring: Ring,
    *configs: Any,
    notes: Iterable[object] | None = None,
    weights: bool = True,
    privileges: bool = True,
    wrap: bool = False,
) -> Picture:
    """Each configuration as a row, with its y or else one of `notes` beside it.
    `wrap` repeats the bottom's state on the right of the top."""
    if not configs:
        raise ValueError("give one or more configurations, as in arrow_rows(ring, '02220')")
    signs = [arrows(ring, config) for config in configs]
    usual = [_count(row, weights) if weights else "" for row in signs]
    words = one_each(notes or (), "notes", usual)
    rows, down = ArrowRows(ring, weights, wrap, privileges), DOWN + 12
    right = rows.margin + 4 + max(svg.text_width(note, 18) for note in words)
    parts, told = [rows.header()], []
    for i, (config, note) in enumerate(zip(map(ring.config, configs), words)):
        y = i * down
        if i:  # these are separate cases, and not a run
            parts.append(svg.lines([[(-R, y - down / 2), (right, y - down / 2)]], svg.GREY, 1))
        parts.append(svg.moved(0, y, rows.row(config)))
        if note:
            parts.append(svg.text((rows.margin, y), note, 18, anchor="start"))
        told.append(f"{_in_words(config, signs[i])} {note}".strip())
    for x, name in ((ACROSS / 2, "first link"), (rows.top - ACROSS / 2, "last link")):
        parts.append(svg.text((x, y + 30), name, 16, svg.GREY))
    body, alt = svg.moved(LEFT, HEADER, "".join(parts)), f"The ring in a row: {'; '.join(told)}."
    return Picture(LEFT + right, HEADER + y + 44, body, alt)


class ArrowRun(ArrowRows):
    """The pieces of a run. Row i is the configuration after i moves, and move i comes after it."""

    def __init__(self, trace: Trace, follow: bool, weights: bool, wrap: bool) -> None:
        if any(len(step) != 1 for step in trace.history):
            raise ValueError("arrow_run needs a run with one move in each step")
        super().__init__(cast(Ring, trace.algorithm), weights, wrap)
        self.configs, self.movers = trace.configs, [move.process for (move,) in trace.history]
        self.counts = [_count(arrows(self.ring, config), weights) for config in self.configs]
        self.names: list[str] = []
        self.boxes: list[int | None] = [None]  # the link of the arrow that the bottom sent out
        for config, (move,) in zip(self.configs, trace.history):
            kind, link = kind_of(self.ring, config, move), self.boxes[-1]
            mover = f"process {move.process}" if kind.mover == "middle" else kind.mover
            change = f", {_change(kind, weights)}" if weights and kind.change_in_y else ""
            self.names.append(f"{mover}: {kind.name}{change}")
            if move.process == 0:
                link = 0 if follow and kind.after == ">" else None
            elif link == move.process - 1:
                link = move.process if kind.after == "=>" else None
            self.boxes.append(link)
        self.names_at = self.margin + (76 if weights else 92)

    def counted_row(self, i: int, ink: str = svg.INK) -> str:
        parts = [self.row(self.configs[i])]
        parts.append(svg.text((self.margin, 0), self.counts[i], 18, ink, "start", ink != svg.INK))
        if (box := self.boxes[i]) is not None:
            outline = (box * ACROSS + R + 3, -22 if self.weights else -16, ACROSS - 2 * R - 6)
            parts.append(svg.rect((*outline, 16 - outline[1]), "none", svg.INK, 2.5, corner=4))
            for link in range(box):
                parts.append(svg.text(((link + 0.5) * ACROSS, -12), "empty", 16, svg.GREY))
        return "".join(parts)

    def move(self, i: int) -> str:
        """It lies between a row at the origin and the next."""
        name = svg.text((self.names_at, DOWN / 2), self.names[i], 18, svg.BLUE, "start")
        return _band(self.movers[i], 0) + name

    def told(self, i: int) -> str:
        row = _in_words(self.configs[i], arrows(self.ring, self.configs[i]))
        return f"{row} {self.counts[i]}" + (f"  ({self.names[i - 1]})" if i else "")


def arrow_run(
    trace: Any,
    follow: bool = False,
    periods: bool = False,
    weights: bool = True,
    wrap: bool = False,
    notes: Mapping[int, str] | None = None,
) -> Picture:
    """A run with time going down: y beside each row, and each move named between two rows.
    `weights=False` counts the arrows instead. `follow` boxes the arrow that the bottom sends out,
    while it lasts. `periods` brackets each whole period. `wrap` is as in `arrow_rows`.
    `notes` has words for some of the rows, which are numbered from 0, and makes their counts
    stand out."""
    run = ArrowRun(short_run(trace), follow, weights, wrap)
    rows, notes = range(len(run.configs)), notes or {}
    if not set(notes) <= set(rows):
        raise ValueError(f"notes are for rows 0 to {rows[-1]}, not {list(notes)}")
    starts = [i for i, mover in enumerate(run.movers) if periods and mover == 0]
    parts = [run.header(), *(svg.moved(0, i * DOWN, run.move(i)) for i in rows[:-1])]
    for i in rows:
        ink = svg.PURPLE if i in starts or i in notes else svg.INK
        parts.append(svg.moved(0, i * DOWN, run.counted_row(i, ink)))
        if notes.get(i):
            parts.append(svg.text((run.names_at, i * DOWN), notes[i], 18, ink, "start"))
    widths = [svg.text_width(words, 18) for words in (*run.names, *notes.values())]
    right = run.names_at + 4 + max(widths, default=0)
    for first, last in itertools.pairwise(starts):
        high, low = first * DOWN + 3, last * DOWN - 3
        bracket = [(right - 24, high), (right, high), (right, low), (right - 24, low)]
        parts.append(svg.lines([bracket], svg.PURPLE, 2.5))
        parts.append(svg.text((right + 8, (high + low) / 2), "period", 18, svg.PURPLE, "start"))
    width = LEFT + right + (68 if starts[1:] else 0)
    told = (run.told(i) + (f", {notes[i]}" if notes.get(i) else "") for i in rows)
    alt = f"The ring in a row: {'; '.join(told)}."
    body = svg.moved(LEFT, HEADER, "".join(parts))
    return Picture(width, HEADER + (len(rows) - 0.4) * DOWN, body, alt)


def arrow_moves(ring: Ring, *movers: str, weights: bool = True) -> Picture:
    """Each kind of move, before and after: all of them, or those of the "bottom", the "middle"
    or the "top", or those with a name such as "cancel" or "top bounce". The last column has the
    change in y, or with `weights=False` in the number of arrows."""
    roles = ("bottom", "middle", "top")
    known = [*roles, *dict.fromkeys(NAMES.values()), "bottom bounce", "top bounce"]
    wanted = [one_of(mover, "a mover or a move", known) for mover in movers or roles]
    small = ring.resized(4)
    cases, order = examples(ring), {signs: i for i, signs in enumerate(NAMES)}
    kinds = sorted(
        (
            kind
            for kind in cases
            if {kind.mover, kind.name, f"{kind.mover} {kind.name}"} & set(wanted)
        ),
        key=lambda kind: (roles.index(kind.mover), order.get((kind.before, kind.after), 0)),
    )
    measure = "y" if weights else "the number of arrows"
    heads = {"before": 300, "after": 600, "change in y" if weights else "arrows gained": 790}
    parts = [svg.text((x, 16), head, 18, svg.GREY) for head, x in heads.items()]
    told = []
    for i, kind in enumerate(kinds):
        (config, move), y = cases[kind], 54 + 48 * i
        first, name = max(0, move.process - 1), f"{kind.mover}: {kind.name}"
        seen, mover = slice(first, move.process + 2), [move.process - first]
        before, after = config[seen], small.after(config, [move])[seen]
        ends, inset = [] if kind.mover == "middle" else mover, mover[0] * ACROSS
        halo = svg.square((mover[0] * ACROSS, 0), R + 6, JUST_MOVED)
        parts += [
            svg.text((8, y), name, 18, anchor="start"),
            svg.moved(300 - inset, y, halo + _row(before, kind.before, [], ends, weights)),
            svg.text((450, y), "becomes", 15, svg.GREY),
            svg.moved(600 - inset, y, halo + _row(after, kind.after, [], ends, weights)),
            svg.text((790, y), _change(kind, weights), 22, bold=True),
        ]
        told.append(
            f"{name}, {_in_words(before, kind.before)} becomes {_in_words(after, kind.after)}, "
            f"and {measure} changes by {_change(kind, weights)}"
        )
    height = 30 + 48 * len(kinds)
    top_moves = [config for config in small.configs() if 3 in small.privileged(config)]
    if "top" in wanted and all(config[2] == config[0] for config in top_moves):
        told.append("the top moves only if its two neighbours are equal")
        parts.append(svg.text((8, height + 10), told[-1], 17, svg.GREY, "start"))
        height += 26
    return Picture(870, height, "".join(parts), f"Moves: {'; '.join(told)}.")
