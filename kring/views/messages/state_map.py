"""The graph of states that `explore` walks, for one root and one member."""

import math
import string
from collections.abc import Collection, Sequence

import numpy as np

from kring.messages.catalogue import Named, protocol_for
from kring.messages.events import LEAVE, TIMER, WANT
from kring.messages.interleavings import Interleavings
from kring.messages.moves import Action, Scope
from kring.messages.protocol import INSIDE, RESTING, Protocol, TokenProtocol
from kring.messages.structure import KTree
from kring.messages.verdict import replay
from kring.views import svg
from kring.views.messages.drawing import TreeDrawing
from kring.views.messages.kinds import TOKEN, marks
from kring.views.picture import Picture

BOX, PITCH = (226, 92), (332, 148)  # of a state, and from one to the next
MAX_STATES = 10_000
VERBS = {WANT: "wants", LEAVE: "leaves", TIMER: "times out"}
Edge = tuple[int, Action, int]


def state_map(
    protocol: Named,
    rows: Sequence[Sequence[int | None]],
    users: Collection[int] = (1, 2),
    letters: str = string.ascii_uppercase,
    walk: str = "",
) -> Picture:
    """Some states of `KTree(2, 1)` as boxes, and every event between them as an arrow.

    Only `users` ever want to enter. States are numbered from 0, breadth first, and `rows` lays
    them out, with None for a gap. They take `letters` in the order of their numbers.
    `walk` is a string of those letters, whose arrows are marked.
    """
    rules = protocol_for(KTree(2, 1), protocol)
    paths, edges = _walk(rules, users)
    place = {
        state: (BOX[0] / 2 + 4 + PITCH[0] * i, BOX[1] / 2 + 4 + PITCH[1] * j)
        for j, row in enumerate(rows)
        for i, state in enumerate(row)
        if state is not None
    }
    if not place or not set(place) <= set(range(len(paths))):
        raise ValueError(f"rows must list states from 0 to {len(paths) - 1}")
    if len(letters) < len(place):
        raise ValueError(f"{len(place)} states need as many letters, not {letters!r}")
    name, parts, words = dict(zip(sorted(place), letters)), [], []
    for state, letter in name.items():
        drawing, told = _box(rules, paths[state], letter)
        parts.append(svg.moved(*place[state], drawing))
        words.append(f"{letter}: {told}.")
    shown = {(a, b): action for a, action, b in edges if a != b and {a, b} <= set(place)}
    for (a, b), action in shown.items():
        label = (action.mail.kind, "arrives") if action.mail else (action.site, VERBS[action.kind])
        marked = name[a] + name[b] in walk
        parts.append(_arrow(place[a], place[b], label, (b, a) in shown, marked))
        words.append(f"From {name[a]} to {name[b]}: {label[0]} {label[1]}.")
    width, height = (max(at[i] for at in place.values()) + BOX[i] / 2 + 4 for i in (0, 1))
    return Picture(width, height, "".join(parts), f"A graph of states. {' '.join(words)}")


def _walk(rules: Protocol, users: Collection[int]) -> tuple[list[list[Action]], list[Edge]]:
    """A shortest run to each state that `users` can bring about, and the edges between them."""
    space = Interleavings(rules, Scope(None, None, True, 0), MAX_STATES)
    found, paths, edges = [0], [list[Action]()], []
    for number, state in enumerate(found):
        out = np.flatnonzero(space.graph.source == state)
        for action, target in zip(space.actions(out), space.graph.target[out].tolist()):
            if target == space.size or (action.kind == WANT and action.site not in users):
                continue
            if target not in found:
                found.append(target)
                paths.append([*paths[number], action])
            edges.append((number, action, found.index(target)))
    return paths, edges


def _box(rules: Protocol, path: list[Action], letter: str) -> tuple[str, str]:
    """The state at the end of `path`, drawn round the origin, and in words."""
    sim, drawing = replay(rules, path), TreeDrawing(rules.tree, *BOX)
    drawing.place, drawing.r = {1: (78, 2), 2: (-78, 2)}, 16
    last = {event.site: event for event in sim.events}
    parts = [
        svg.rect((-BOX[0] / 2, -BOX[1] / 2, *BOX), "#f7f8fa", svg.GREY, 1.2, corner=8),
        svg.text((-100, -32), letter, 20, svg.BLUE, bold=True),
    ]
    words = []
    for site, (x, y) in drawing.place.items():
        look = last[site].status if site in last else RESTING
        state = last[site].after if site in last else rules.start(site)
        parts.append(drawing.site(site, "" if look == RESTING else look))
        parts.append(svg.text((x, y + 30), look, 14, svg.GREY))
        token = isinstance(rules, TokenProtocol) and (rules.tokens(state) or look == INSIDE)
        if token:
            parts.append(svg.diamond((x + 17, y - 21), 10))
        words.append(f"site {site} is {look}" + (" and has the token" if token else ""))
        if isinstance(rules, TokenProtocol) and state and (queue := rules.free_and_queue(state)[1]):
            parts.append(svg.text((106, -33), f"1's queue {list(queue)}", 14, anchor="end"))
            words.append(f"its queue is {list(queue)}")
    under_way, mark = [m for m in sim.messages if m.received is None], marks(sim)
    for i, message in enumerate(under_way):
        y, way = 12 + 36 * (i - (len(under_way) - 1) / 2), message.source - message.target
        colour = svg.RED if mark[message.kind] is TOKEN else svg.INK
        parts.append(svg.arrow((-40 * way, y), (40 * way, y), colour))
        first = not i and sum(m.target == message.target for m in under_way) > 1
        parts.append(svg.text((0, y - 16), message.kind + (", first" if first else ""), 14, colour))
        if colour == svg.RED:
            parts.append(svg.diamond((0, y), 9))
        words.append(f"{message.kind} is going to {message.target}")
    return "".join(parts), ", ".join(words)


def _arrow(
    a: svg.Point, b: svg.Point, label: tuple[object, str], two_way: bool, marked: bool
) -> str:
    """From the rim of one box to that of the other. Each way keeps to its own left."""
    angle = svg.bearing(a, b)
    across, down = abs(math.cos(angle)), abs(math.sin(angle))
    rim, side = 3 + 0.5 / max(across / BOX[0], down / BOX[1]), angle - math.pi / 2
    start, end = (
        svg.polar(svg.polar(at, far, angle), 8 * two_way, side) for at, far in ((a, rim), (b, -rim))
    )
    lines = [f"{label[0]} {label[1]}"]
    if svg.text_width(lines[0], 15) > PITCH[0] - BOX[0]:
        lines = [str(word) for word in label]
    clear = 11 + down * svg.text_width(lines[0], 15) / 2 + across * 8 * len(lines)
    x, y = svg.polar(((start[0] + end[0]) / 2, (start[1] + end[1]) / 2), clear, side)
    colour, width = (svg.PURPLE, 5) if marked else (svg.BLUE, 2.5)
    return svg.arrow(start, end, colour, width) + "".join(
        svg.text((x, y + 17 * (i - (len(lines) - 1) / 2)), line, 15, colour, bold=marked)
        for i, line in enumerate(lines)
    )
