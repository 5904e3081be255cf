"""The roots' variables: all of them at one moment of a run, or one queue as time goes by."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from kring.algorithms.ktree import KTreeProtocol, Root
from kring.messages.events import LEAVE, WANT
from kring.messages.protocol import INSIDE, RESTING, WAITING
from kring.messages.simulation import Simulation
from kring.support.inputs import real, whole
from kring.views import svg
from kring.views.messages.coins import coin
from kring.views.messages.drawing import TreeDrawing, sample
from kring.views.messages.kinds import TOKEN, Mark, marks
from kring.views.messages.story import moment
from kring.views.messages.structure import RIGHT_KEY, TOKEN_KEY
from kring.views.messages.window import refuse_beyond, window
from kring.views.picture import Picture

MEMBERS, ROOTS, VARIABLES, RETURN = 66, 216, 256, 334  # the heights of the picture's rows
MAX_ROOTS, MAX_MEMBERS = 4, 12
GOT, SENT, FRONT, ROW = 104, 320, 590, 40  # where the columns of `queue_rows` begin, and its pitch
MAX_ROWS, MAX_QUEUED = 40, 7
KEY = [sample(WAITING), sample(INSIDE), TOKEN_KEY]


def snapshot(
    sim: Simulation,
    time: float,
    title: str = "",
    notes: Mapping[int, str] | None = None,
    coins: Collection[int] = (),
    follow: Collection[int] = (),
) -> Picture:
    """How things stand at `time` in a run of `ktree`, or of a protocol that has the same state.

    `notes` has a few words to write beside some of the roots. `coins` lists sites to give a coin,
    and `follow` lists sites and roots to mark in the queues.
    """
    time, tree = real(time, "time", sim.until), sim.tree
    _check_roots(sim, "snapshot")
    refuse_beyond(MAX_ROOTS, tree.k, "roots", "take a smaller K")
    refuse_beyond(MAX_MEMBERS, tree.n - tree.k, "members", "take a smaller N")
    past = [event for event in sim.events if event.time <= time]
    states = _states(sim, time)
    looks = {event.site: event.status for event in past}
    ended = {id(event.message) for event in past}
    under_way = defaultdict(list)
    for message in sim.messages:
        if message.sent <= time and id(message) not in ended:
            under_way[message.source, message.target].append(message.kind)

    drawing, title = _in_a_row(sim), title or f"Time {moment(time)}"
    parts = [svg.text((8, 14), title, 16, anchor="start", bold=True), _links(drawing)]
    words = []
    for site, (x, y) in drawing.place.items():
        look = looks.get(site, RESTING)
        parts.append(drawing.site(site, "" if look == RESTING else look))
        if look != RESTING:
            words.append(f"site {site} is {look}")
        if look == INSIDE:
            parts.append(svg.diamond((x + 23, y - 21), 10))
        if site in coins:
            parts.append(coin((x - 23, y - 21)))
            words.append(f"site {site} has a coin")
    for root in tree.roots:
        free, queue, asked = states[root]
        parts.append(_variables(drawing, root, states[root], follow))
        words.append(f"root {root} has free {free}, queue {list(queue)} and asked {asked}")
        if notes and root in notes:
            at = drawing.place[root][0] - 28, ROOTS - 20
            parts.append(svg.text(at, notes[root], 20, svg.PURPLE, "end", bold=True))
            words.append(f"root {root} is marked {notes[root]}")
    mark = marks(sim)
    for (source, target), kinds in under_way.items():
        parts.append(_messages(drawing, source, target, kinds, mark))
        words += [f"{kind} is going from {source} to {target}" for kind in kinds]
    key = [*KEY, RIGHT_KEY] if tree.k > 2 else KEY
    parts.append(
        svg.legend((365, 14), [(coin((0, 0)), "coin"), *key])
        if coins
        else svg.legend((430, 14), key)
    )
    height = RETURN + 44 if tree.k > 2 else RETURN - 10
    return Picture(svg.WIDTH, height, "".join(parts), f"{title}: {'; '.join(words)}.")


def queue_rows(
    sim: Simulation, root: int, start: float, end: float, follow: int | None = None
) -> Picture:
    """One root's queue at `start`, and after each of its events until `end`.

    `follow` is a site or a root to mark in the queue.
    """
    _check_roots(sim, "queue_rows")
    root, (start, end) = whole(root, "root", 1, sim.tree.k), window(sim, start, end)
    rows = [(start, "", "", _states(sim, start)[root].queue, False)]
    for event in sim.events:
        if event.site != root or not start < event.time <= end:
            continue
        got = f"its own {'request' if event.kind == WANT else 'token back'}"
        token = event.kind == LEAVE
        if event.message:
            got = f"{event.message.kind} from {event.message.source}"
            token = event.message.kind in KTreeProtocol.carriers
        sent = ", ".join(f"{message.kind} to {message.target}" for message in event.sent)
        rows.append((event.time, got, sent or "nothing", event.after.queue, token))
    refuse_beyond(MAX_ROWS, len(rows), "rows")
    refuse_beyond(MAX_QUEUED, max(len(queue) for *_, queue, _ in rows), "places in a queue")

    heads = {8: "time", GOT: f"root {root} gets", SENT: "it sends", FRONT: "its queue, front first"}
    parts, words = [_texts(16, heads, bold=True)], []
    for i, (time, got, sent, queue, token) in enumerate(rows):
        y = 54 + ROW * i
        parts += [_rule(y - ROW / 2), _texts(y, {8: moment(time), GOT: got, SENT: sent})]
        parts.append(_queue((FRONT, y), 16, queue, sim.tree.k, [follow]))
        if token:
            parts.append(svg.diamond((GOT - 20, y), 10))
        words.append(f"gets {got}, sends {sent}: {list(queue)}" if got else str(list(queue)))
    alt = f"The queue of root {root}: {'; '.join(words)}."
    return Picture(svg.WIDTH, 38 + ROW * len(rows), "".join(parts), alt)


def _states(sim: Simulation, time: float) -> dict[int, Root]:
    roots = {root: sim.protocol.start(root) for root in sim.tree.roots}
    return roots | {e.site: e.after for e in sim.events if e.site in roots and e.time <= time}


def _rule(y: float) -> str:
    return svg.lines([[(8, y), (svg.WIDTH - 8, y)]], svg.PALE, 1)


def _texts(y: float, row: Mapping[int, str], bold: bool = False) -> str:
    return "".join(svg.text((x, y), w, 17, anchor="start", bold=bold) for x, w in row.items() if w)


def _check_roots(sim: Simulation, picture: str) -> None:
    protocol = sim.protocol
    if not all(isinstance(protocol.start(root), Root) for root in sim.tree.roots):
        raise ValueError(f"{picture} needs K roots like those of 'ktree', and not {protocol.name}")


def _in_a_row(sim: Simulation) -> TreeDrawing:
    drawing, column = TreeDrawing(sim.tree, svg.WIDTH, svg.WIDTH), svg.WIDTH / sim.tree.k
    for root, (_, *members) in sim.tree.trees.items():
        x, gap = column * (root - 0.5), min(130, column / (len(members) + 0.4))
        drawing.place[root] = x, ROOTS
        for i, site in enumerate(members):
            drawing.place[site] = x + gap * (i - (len(members) - 1) / 2), MEMBERS
    return drawing


def _variables(drawing: TreeDrawing, root: int, state: Root, follow: Collection[int]) -> str:
    x = drawing.place[root][0]
    lines = [
        f"free {state.free}",
        "queue" if state.queue else "queue empty",
        f"asked {state.asked}",
    ]
    parts = [
        svg.text((x - 40, VARIABLES + 24 * i), line, 15, svg.BLUE, "start")
        for i, line in enumerate(lines)
    ]
    parts += [svg.diamond((x + 18 + 18 * i, VARIABLES), 9) for i in range(state.free)]
    if state.queue:
        parts.append(_queue((x + 8, VARIABLES + 24), 12, state.queue, drawing.tree.k, follow))
    return "".join(parts)


def _queue(
    start: svg.Point, r: float, queue: Iterable[int], k: int, marked: Collection[object] = ()
) -> str:
    """From the front rightwards. In a queue, as elsewhere, roots are square."""
    (left, y), parts = start, []
    for place, who in enumerate(queue):
        x = left + r + 7 / 3 * r * place
        fill, line, ink = svg.CREAM, svg.AMBER, svg.INK
        if who in marked:
            fill, line, ink = svg.INK, svg.INK, svg.WHITE
        corner = 1 if who <= k else r
        parts.append(svg.rect((x - r, y - r, 2 * r, 2 * r), fill, line, 1, corner=corner))
        parts.append(svg.text((x, y), who, r + 2, ink, bold=who in marked))
    return "".join(parts) or svg.text(start, "empty", 15, svg.GREY, "start")


def _links(drawing: TreeDrawing) -> str:
    """The ring closes underneath, from root K to root 1."""
    tree, left, right = drawing.tree, 20, svg.WIDTH - 20
    if tree.k <= 2:
        return drawing.links(tree.tree_links + tree.ring_links)
    ring = [(left, ROOTS), (right, ROOTS), (right, RETURN), (left, RETURN), (left, ROOTS)]
    parts = [drawing.links(tree.tree_links), svg.lines([ring], svg.GREY, 4)]
    parts += [svg.triangle((drawing.place[r][0] + 50, ROOTS), 11, 0, svg.GREY) for r in tree.roots]
    return "".join(parts) + svg.triangle((svg.WIDTH / 2, RETURN), 11, math.pi, svg.GREY)


def _messages(
    drawing: TreeDrawing, source: int, target: int, kinds: list[str], mark: dict[str, Mark]
) -> str:
    """One arrow beside the link, for all that go this way."""
    k, colour = drawing.tree.k, mark[kinds[0]].colour
    a, b = drawing.place[source], drawing.place[target]
    if k > 2 and {source, target} == {1, k}:  # along the bottom, clear of the roots' variables
        a, b = ((drawing.place[min(site, 2)][0], RETURN) for site in (source, target))
    label, angle = ", ".join(kinds), svg.bearing(a, b)
    side = angle - math.pi / 2
    if max(source, target) <= k:
        label += f" to {target}"
    elif math.sin(side) < 0:  # under a member's link, where it is further from the other links
        side += math.pi
    middle = svg.polar(((a[0] + b[0]) / 2, (a[1] + b[1]) / 2), 14, side)
    clear = 18 + svg.text_width(label) / 2 * abs(math.sin(angle))
    tokens = sum(mark[kind] is TOKEN for kind in kinds)
    parts = [
        svg.arrow(svg.polar(middle, -30, angle), svg.polar(middle, 30, angle), colour, 2.5),
        svg.tag(svg.polar(middle, clear, side), label, colour),
        *(svg.diamond(svg.polar(middle, -14 * i, angle), 10) for i in range(tokens)),
    ]
    return "".join(parts)
