"""Every way in which the central daemon can take a configuration to a legitimate one."""

from collections.abc import Callable
from typing import Any

from kring.memory.algorithm import Algorithm, check_algorithm
from kring.memory.goal import Config
from kring.memory.states import written
from kring.support.inputs import TooBig
from kring.views import svg
from kring.views.picture import Picture

MAX_NODES = 60
LINK, DOWN, DIGIT = 94, 76, 15


def choice_tree(
    ring: Algorithm,
    config: Any,
    value: Callable[[Config], Any] | None = None,
    chances: bool = False,
    moves: int | None = None,
) -> Picture:
    """The tree of choices, from left to right. `value(config)` is written under each node.
    `chances` writes 1/k under each of a node's k moves, as if one were picked at random.
    `moves` cuts every branch off after that many moves."""
    check_algorithm(ring)
    start = ring.config(config)
    half = len(ring.text(start)) * DIGIT / 2 + 8
    parts: list[str] = []
    told: list[str] = []
    leaves: list[svg.Point] = []

    def draw(config: Config, depth: int) -> svg.Point:
        """A leaf takes the next free row, and any other node sits level with its children."""
        text, done = ring.text(config), ring.legitimate(config)
        worth = "" if value is None else _figure(value(config))
        told.append(text + (f" (worth {worth})" if worth else "") + (" legitimate" if done else ""))
        if len(told) > MAX_NODES:
            raise TooBig(f"a tree of choices shows at most {MAX_NODES} nodes: use kring.fork")
        possible = [] if done or depth == moves else ring.moves(config)
        choices = {(move.process, move.state): move for move in possible}
        children = [draw(ring.after(config, [move]), depth + 1) for move in choices.values()]
        x, y = 10 + half + depth * (2 * half + LINK), 30.0 + len(leaves) * DOWN
        if children:
            y = (children[0][1] + children[-1][1]) / 2
        else:
            leaves.append((x, y))
        for (process, _), (child_x, child_y) in zip(choices, children):
            bend, middle = x + half + 12, (x + child_x) / 2 + 2
            parts.append(svg.lines([[(x + half, y), (bend, y), (bend, child_y)]], svg.GREY))
            parts.append(svg.arrow((bend, child_y), (child_x - half - 3, child_y), svg.GREY))
            parts.append(svg.text((middle, child_y - 14), f"process {written(process)}", 15))
            if chances:
                parts.append(svg.text((middle, child_y + 14), f"1/{len(choices)}", 17, svg.AMBER))
        outline = (svg.GREEN, 3.0) if done else (svg.GREY, 1.5)
        parts.append(svg.rect((x - half, y - 17, 2 * half, 34), svg.WHITE, *outline, corner=8))
        parts.append(svg.moved(x, y, _states(ring, config)))
        if worth:
            parts.append(svg.text((x, y + 31), worth, 19, svg.PURPLE, bold=True))
        if done:
            parts.append(svg.text((x + half + 8, y), "legitimate", 15, svg.GREEN, "start"))
        elif depth == moves:
            parts.append(svg.text((x + half + 8, y), "and so on", 15, svg.GREY, "start"))
        return x, y

    draw(start, 0)
    width = max(x for x, _ in leaves) + half + 86
    alt = f"A tree of choices, branch by branch: {', '.join(told)}."
    return Picture(width, len(leaves) * DOWN + 4, "".join(parts), alt)


def _states(ring: Algorithm, config: Config) -> str:
    """Where each state is one character, those of privileged processes are red and underlined."""
    text = ring.text(config)
    if len(text) != ring.n:
        return svg.text((0, 0), text, 20, svg.BLUE, bold=True)
    privileged, parts = ring.privileged(config), []
    for i, (process, state) in enumerate(zip(ring.processes, text)):
        x, ink = (i - (ring.n - 1) / 2) * DIGIT, svg.RED if process in privileged else svg.BLUE
        parts.append(svg.text((x, 0), state, 20, ink, bold=True))
        if process in privileged:
            parts.append(svg.lines([[(x - 5, 11), (x + 5, 11)]], ink, 2))
    return "".join(parts)


def _figure(value: Any) -> str:
    return f"{round(value, 3):g}" if isinstance(value, float) else str(value)
