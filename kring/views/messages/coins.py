"""The imaginary coins with which the appendices bound the number of messages."""

from collections.abc import Iterable

from kring.support.inputs import whole
from kring.views import svg
from kring.views.picture import Picture

GOLD, LEFT, ROW, HALF = "#f5c518", 215, 84, 70  # HALF is half the width of a tree's box


def coin(at: svg.Point) -> str:
    return svg.circle(at, 10, GOLD, svg.INK, 1.5) + svg.circle(at, 5.5, "none", svg.INK, 1)


def allowance_rows(*moves: tuple[str, int, int]) -> Picture:
    """Three trees with a coin each, and then a row for each move: (its name, a tree, hops).

    A coin from that tree hops leftwards, and adds 1 to the allowance of each tree that it enters.
    """
    coins, allowed = dict.fromkeys((1, 2, 3), 1), dict.fromkeys((1, 2, 3), 0)
    parts = [svg.text((_x(tree), 14), f"tree {tree}", 17, bold=True) for tree in coins]
    words = []
    for row, (name, tree, hops) in enumerate([("at the start", 1, 0), *moves]):
        if not coins.get(tree):
            raise ValueError(f"tree {tree} has no coin for {name!r}")
        y, entered = 66 + ROW * row, []
        coins[tree] -= 1
        for _ in range(whole(hops, "hops", 0, 3)):
            tree = (tree - 2) % 3 + 1
            allowed[tree] += 1
            entered.append(tree)
        coins[tree] += 1
        parts.append(svg.paragraph((8, y - 8), svg.wrapped(name, LEFT - 60)))
        parts += [_tree((_x(each), y), coins[each], allowed[each]) for each in coins]
        parts.append(_hops(y, entered))
        words.append(f"{name}: coins {list(coins.values())}, allowances {list(allowed.values())}")
    alt = f"Coins in three trees. {'; '.join(words)}."
    return Picture(svg.WIDTH, 26 + ROW * len(words), "".join(parts), alt)


def _x(tree: int) -> float:
    return LEFT + HALF + 225 * (tree - 1)


def _tree(at: svg.Point, coins: int, allowance: int) -> str:
    x, y = at
    return (
        svg.rect((x - HALF, y - 34, 2 * HALF, 68), "#f7f8fa", svg.GREY, 1.2, corner=8)
        + "".join(coin((x + 26 * (i - (coins - 1) / 2), y - 13)) for i in range(coins))
        + svg.text((x, y + 17), f"allowance {allowance}", 17, svg.PURPLE)
    )


def _hops(y: float, entered: Iterable[int]) -> str:
    """The hop from tree 1 to tree 3 leaves at one edge of the picture, and enters at the other."""
    parts = []
    for tree in entered:
        edge = _x(tree) + HALF
        parts.append(svg.arrow((edge + 80, y), (edge + 3, y), svg.AMBER, 3))
        parts.append(svg.text((edge + 42, y - 16), "+1", 17, svg.PURPLE, bold=True))
        if tree == 3:
            parts.append(svg.text((edge + 44, y + 18), "from 1", 14, svg.GREY))
            parts.append(svg.arrow((LEFT - 3, y), (LEFT - 48, y), svg.AMBER, 3))
            parts.append(svg.text((LEFT - 24, y + 18), "to 3", 14, svg.GREY))
    return "".join(parts)
