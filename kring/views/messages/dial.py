"""The stamps on a dial, and root 1's way round it to one that a fault did not leave."""

import math
from collections.abc import Iterable

from kring.support.inputs import whole
from kring.support.words import listed
from kring.views import svg
from kring.views.picture import Picture

CENTRE, RADIUS, DISC, MAX_STAMPS = (290, 180), 125, 21, 12
ENDINGS = {1: "st", 2: "nd", 3: "rd"}
LEFT_OVER, FRESH = (svg.CREAM, svg.AMBER), ("#dff2e4", svg.GREEN)


def stamp_dial(stamps: int, current: int, left_over: Iterable[int]) -> Picture:
    """Root 1 counts on from `current` until it comes to a stamp that is not left over.

    `left_over` has the stamps that a fault left in the ring. Root 1's own is always one of them.
    """
    stamps = whole(stamps, "stamps", 3, MAX_STAMPS)
    current = whole(current, "current", 0, stamps - 1)
    left = {current, *(whole(stamp, "a left-over stamp", 0, stamps - 1) for stamp in left_over)}
    taken = []
    for lap in range(1, stamps):
        taken.append((current + lap) % stamps)
        if taken[-1] not in left:
            break

    def place(stamp: int, radius: float = RADIUS) -> svg.Point:
        return svg.polar(CENTRE, radius, 2 * math.pi * stamp / stamps - math.pi / 2)

    def beside(stamp: int, words: str) -> str:
        x, y = place(stamp, RADIUS + DISC + 14)
        anchor = "" if abs(x - CENTRE[0]) < 1 else "start" if x > CENTRE[0] else "end"
        return svg.text((x, y), words, 16, svg.PURPLE, anchor)

    parts = [beside(current, "root 1's stamp")]
    for lap, stamp in enumerate(taken, 1):
        start, end = place(stamp - 1), place(stamp)
        way = svg.bearing(start, end)
        tail, tip = svg.polar(start, DISC + 2, way), svg.polar(end, -DISC - 2, way)
        parts += [
            svg.arrow(tail, tip, svg.PURPLE),
            beside(stamp, f"{lap}{ENDINGS.get(lap, 'th')} lap"),
        ]
    for stamp in range(stamps):
        paint = LEFT_OVER if stamp in left else FRESH if stamp in taken else (svg.WHITE, svg.GREY)
        parts += [svg.circle(place(stamp), DISC, *paint), svg.text(place(stamp), stamp, 20)]
    parts.append(svg.text(CENTRE, f"the {stamps} stamps", 18, svg.GREY))
    key = [(svg.circle((0, 0), 8, *LEFT_OVER), "left over")]
    if taken[-1] in left:
        ending = "Every stamp is left over."
    else:
        ending = f"Stamp {taken[-1]}, in lap {len(taken)}, is the first that is not left over."
        key.append((svg.circle((0, 0), 8, *FRESH), "the first that is not left over"))
    parts.append(svg.legend((150, 372), key))
    alt = f"A dial of {stamps} stamps. Left over: {listed([str(stamp) for stamp in sorted(left)])}."
    return Picture(580, 388, "".join(parts), f"{alt} Root 1 has {current}. {ending}")
