"""A short run of a ring as rows, in which neighbours with equal states share a coloured block."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kring.memory.goal import Config
from kring.memory.ring import Ring
from kring.memory.trace import Moment, Trace
from kring.support.inputs import one_each
from kring.support.words import listed
from kring.views import svg
from kring.views.memory.drawing import label
from kring.views.memory.in_a_row import short_run
from kring.views.picture import Picture

ACROSS, DOWN, R = 72, 58, 16
LEFT, HEADER = 42, 74  # where the first process of the first row is
TINTS = ("#cfe4fa", "#d3efcf", "#e7d6f8", "#c9efeb", "#ecdcc8", "#e3e6e9")


class Cell(NamedTuple):
    """Words beside a row."""

    words: str = ""
    crossed_off: bool = False


Column = tuple[str, list[Cell]]  # a heading, and a cell for each row


def _blocks(config: Config) -> Iterator[tuple[int, int]]:
    """The first and the last process of each block."""
    for _, block in itertools.groupby(range(len(config)), key=lambda p: config[p]):
        members = list(block)
        yield members[0], members[-1]


def waiting_lists(trace: Trace) -> Iterator[set[int]]:
    """After each step, the processes that its round still waits for. If none, the round ends."""
    waiting: set[int] = set()
    for before, now in itertools.pairwise(trace.moments):
        waiting = (waiting or set(before.privileged)) & set(now.privileged)
        waiting -= {move.process for move in now.moves}
        yield waiting


def round_ends(trace: Trace) -> list[int]:
    """The steps at which a round ends."""
    return [step for step, waiting in enumerate(waiting_lists(trace), start=1) if not waiting]


def _row(ring: Ring, moment: Moment, privileges: bool) -> str:
    """From the origin rightwards, with an arrow down to each process that has just moved."""
    parts, struck = [], {fault.process for fault in moment.faults}
    for first, last in _blocks(moment.config):
        tint = TINTS[ring.domains[first].number[moment.config[first]] % len(TINTS)]
        box = ((first - 0.5) * ACROSS + 3, -20, (last - first + 1) * ACROSS - 6, 40)
        parts.append(svg.rect(box, tint, svg.GREY, 1, corner=6))
    for p, state in enumerate(moment.config):
        at, red = (p * ACROSS, 0), privileges and p in moment.privileged
        if red or p in struck:
            fill = svg.CREAM if p in struck else svg.PINK
            parts.append(svg.circle(at, R, fill, svg.RED if red else svg.AMBER, 3, p in struck))
        words = label(ring, p, state)
        parts.append(svg.text(at, words, 22 if len(words) == 1 else 16, svg.BLUE, bold=True))
    if privileges and set(ring.sizes) == {3}:
        parts += _wedges(ring, moment.config)
    for move in moment.moves:
        x = move.process * ACROSS
        parts.append(svg.arrow((x, 21 - DOWN), (x, -21), svg.INK, 2.5))
    return "".join(parts)


def _wedges(ring: Ring, config: Config) -> Iterator[str]:
    """With three states, each border points at the one that is behind."""
    numbers = [domain.number[state] for domain, state in zip(ring.domains, config)]
    for p, (left, right) in enumerate(itertools.pairwise(numbers)):
        if left != right:
            x, way = (p + 0.5) * ACROSS, 1 if (right + 1) % 3 == left else -1
            corners = [(x - 7 * way, -12), (x - 7 * way, 12), (x + 14 * way, 0)]
            yield svg.polygon(corners, svg.GREEN)


def _what_happened(moment: Moment) -> str:
    changed = sorted({change.process for change in moment.faults or moment.moves})
    who = listed(changed, "process", "processes") if changed else "nobody"
    if moment.faults:
        return f"fault: {who}"
    return f"step {moment.step}: {who}" if moment.step else "start"


def _cell(at: svg.Point, cell: Cell) -> str:
    (x, y), (words, crossed_off) = at, cell
    ink = svg.GREY if crossed_off else svg.GREEN if "legitimate" in words else svg.INK
    name = words.partition(" (")[0]  # a remark in brackets stays readable
    strokes = [[(x - 2, y), (x + svg.text_width(name, 18) - 3, y)]] if crossed_off else []
    return svg.text(at, words, 18, ink, "start") + svg.lines(strokes, svg.PURPLE)


def _picture(
    trace: Any, columns: list[Column], privileges: bool, cuts: dict[int, str], wrap: bool = False
) -> Picture:
    """The rows, with `columns` beside them. Under each row in `cuts` is a dashed line, with
    any words on it."""
    ring, moments = trace.algorithm, trace.moments
    parts = [svg.text((p * ACROSS, -38), p, 18) for p in range(ring.n)]
    for p in (0, ring.n - 1):
        parts.append(svg.text((p * ACROSS, -60), ring.roles[p].name, 17, svg.GREY))
    parts += [svg.moved(0, i * DOWN, _row(ring, now, privileges)) for i, now in enumerate(moments)]
    x, notes = (ring.n - 0.5) * ACROSS + 14, [list[str]() for _ in moments]
    if wrap:
        at, x = ring.n * ACROSS, x + ACROSS + 8
        parts += [
            svg.text((at, y), word, 17, svg.GREY) for y, word in [(-60, "bottom"), (-38, "again")]
        ]
        for i, now in enumerate(moments):
            parts.append(svg.rect((at - 22, i * DOWN - 20, 44, 40), "none", svg.GREY, 1, True, 6))
            parts.append(svg.text((at, i * DOWN), label(ring, 0, now.config[0]), 22, svg.GREY))
    if trace.steps:
        parts.append(svg.text((x, -38), "who just moved", 18, svg.GREY, "start"))
    for heading, cells in [("", [Cell(_what_happened(now)) for now in moments]), *columns]:
        if heading:
            parts.append(svg.text((x, -38), heading, 18, svg.GREY, "start"))
        for i, cell in enumerate(cells):
            if cell.words:
                parts.append(_cell((x, i * DOWN), cell))
                note = f"{heading}: {cell.words}" if heading else cell.words
                notes[i].append(f"{note} crossed off" if cell.crossed_off else note)
        x += max(svg.text_width(words, 18) for words in [heading, *(c.words for c in cells)]) + 22
    for row, words in cuts.items():
        y, room = (row + 0.5) * DOWN, svg.text_width(words, 18) + 6 if words else 0
        parts.insert(0, svg.lines([[(4 - LEFT, y), (x - 12 - room, y)]], svg.PURPLE, 2, True))
        if words:
            parts.append(svg.text((x - 12, y), words, 18, svg.PURPLE, "end"))
            notes[row].append(words)
    told = (f"{ring.text(now.config)} ({'; '.join(note)})" for now, note in zip(moments, notes))
    body, height = svg.moved(LEFT, HEADER, "".join(parts)), HEADER + (len(moments) - 0.4) * DOWN
    return Picture(LEFT + x - 8, height, body, f"The ring in rows: {', '.join(told)}.")


def block_rows(
    trace: Any,
    count_blocks: bool = True,
    privileges: bool = True,
    wrap: bool = False,
    notes: Iterable[object] = (),
) -> Picture:
    """A run with time going down. Beside each row are its numbers of blocks and of privileges.
    `privileges=False` hides the privileges, and all that would give them away. `wrap` repeats
    the bottom beside the top, whose neighbour it is. `notes` has words for each row."""
    trace, columns = short_run(trace, faults=True), list[Column]()
    if count_blocks:
        counts = [len(list(_blocks(now.config))) for now in trace.moments]
        columns.append(("blocks", [Cell(str(count)) for count in counts]))
    if privileges:
        cells = [
            Cell(f"{len(now.privileged)}{', legitimate' if now.legitimate else ''}")
            for now in trace.moments
        ]
        columns.append(("privileges", cells))
    if any(remarks := one_each(notes, "notes", [""] * len(trace.moments))):
        columns.append(("", [Cell(remark) for remark in remarks]))
    return _picture(trace, columns, privileges, {}, wrap)


def round_rows(trace: Any) -> Picture:
    """A run with time going down, each round's list as it is crossed off, and a line under the
    row in which the round ends."""
    trace = short_run(trace, faults=True)
    if trace.faults:
        raise ValueError("round_rows needs a run with no faults: use kring.block_rows")
    listed_now, moved, cuts = trace.moments[0].privileged, set[int](), dict[int, str]()
    rounds, lists = [Cell("1")], [[Cell(f"process {p}") for p in listed_now]]
    lost = set[int]()
    for now, waiting in zip(trace.moments[1:], waiting_lists(trace)):
        moved |= {move.process for move in now.moves}
        lost |= set(listed_now) - waiting - moved
        rounds.append(Cell(f"{len(cuts) + 1}{'' if waiting else ' ends'}"))
        names = [f"process {p}{' (lost it)' if p in lost else ''}" for p in listed_now]
        lists.append([Cell(name, p not in waiting) for p, name in zip(listed_now, names)])
        if not waiting:
            listed_now, moved, lost = now.privileged, set(), set()
            who = listed(listed_now, "process", "processes", most=3)
            cuts[now.step] = f"new list: {who}" if now.step < trace.steps else ""
    columns = [("round", rounds)]
    for i, entries in enumerate(itertools.zip_longest(*lists, fillvalue=Cell())):
        columns.append(("" if i else "its list", list(entries)))
    cells = [Cell("yes" if now.legitimate else "no") for now in trace.moments]
    columns.append(("legitimate?", cells))
    return _picture(trace, columns, True, cuts)
