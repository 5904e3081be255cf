"""A configuration on any graph."""

import math

import numpy as np

from kring.memory.algorithm import Algorithm
from kring.memory.states import written
from kring.views import svg
from kring.views.memory.drawing import Drawing, Style
from kring.views.memory.layout import layout
from kring.views.routes import arrow_along, route

# Where a name may go, best first: above, right, left, below, and then the slants between.
# The upper right is kept for the mark of a privilege.
DIRECTIONS = -math.pi / 2 + np.array([0, 4, 12, 8, 5, 6, 7, 9, 10, 11, 13, 14, 15]) * math.tau / 16


def _room(spots: np.ndarray, half: np.ndarray, things: np.ndarray) -> np.ndarray:
    """How far a box round each spot, with these half sizes, is from the nearest of `things`."""
    across, down = (np.abs(spots[:, [i]] - things[:, i]) - half[i] for i in (0, 1))
    return np.maximum(across, down).min(axis=1)


class GraphDrawing(Drawing):
    def __init__(self, algorithm: Algorithm, style: Style, radius: float | None = None) -> None:
        super().__init__(algorithm, style)
        self.names = [written(process) for process in algorithm.processes]
        self.size = 16 if radius is None and algorithm.n <= 16 else 14
        margin = np.array([28 + max(svg.text_width(name, self.size) for name in self.names), 44])
        room = np.array([420, 360] if radius is None else [3.2 * radius, 3.1 * radius]) - (80, 88)
        places = layout(algorithm.graph, room)
        places = places - places.min(axis=0)
        scale = (room / np.maximum(places.max(axis=0), 1e-9)).min() if places.any() else 1
        gaps = np.hypot(*(places[:, None] - places).T)[np.triu_indices(algorithm.n, 1)]
        nearest = max(gaps.min(initial=99) * scale, 1)
        grow = min(max(1, 46 / nearest), 1 + algorithm.n / 12)  # so that there is room for names
        places, room = places * scale * grow, np.maximum(room, places.max(axis=0) * scale * grow)
        if radius is not None or not style.privileges:  # a flat graph is drawn flat, but in a lab
            room[1] = places[:, 1].max()
        places += margin + (room - places.max(axis=0)) / 2
        self.r = min(20 if radius is None else 16, max(9, nearest * grow * 0.27))
        self.width, self.floor = (room + 2 * margin).tolist()
        self.height = self.floor + (26 if radius is None else 0)
        self.place = [(x, y) for x, y in places.round(1).tolist()]
        self.routes = {
            (j, i): route(
                self.place[j], self.place[i], np.delete(places, [i, j], 0), (self.r + 3,) * 2
            )
            for i, seen in enumerate(algorithm.seen)
            for j in seen[1:]
            if j < i or i not in algorithm.seen[j]
        }

    def link(self, i: int, j: int) -> list[svg.Point]:
        if (i, j) in self.routes:
            return self.routes[i, j]
        return self.routes[j, i][::-1] if (j, i) in self.routes else super().link(i, j)

    def backdrop(self) -> str:
        seen, parts = self.algorithm.seen, []
        for (j, i), points in self.routes.items():
            if i in seen[j]:
                parts.append(svg.lines([points], "#aab0b7", 2))
            else:  # it points from the process that is read to the one that reads
                parts.append(arrow_along(points, self.r + 1, "#aab0b7", 2))
        return "".join(parts) + self._names()

    def _names(self) -> str:
        """Each name goes on the side of its process where there is most room."""
        along = np.linspace(0, 1, 25)[:, None]
        lines = [
            r if r[2:] else r[0] + along * np.subtract(r[1], r[0]) for r in self.routes.values()
        ]
        ink, solid, parts = np.vstack([self.place, *lines]), np.array(self.place), []
        ways = np.stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)], axis=1)
        for at, name in zip(self.place, self.names):
            half = np.array([svg.text_width(name, self.size) / 2, self.size / 2])
            spots = at + ways * (self.r + 5 + half)
            others = solid[(solid != at).any(axis=1)]
            score = np.minimum(_room(spots, half, ink), 14)
            score += (
                4 * np.minimum(_room(spots, half, others) - self.r - 2, 0) if len(others) else 0
            )
            x, y = spots[score.round(1).argmax()].tolist()
            solid = np.vstack(
                [solid, *([x + side * max(half[0] - self.r, 0), y] for side in (-1, 1))]
            )
            parts.append(svg.text((x, y), name, self.size))
        return "".join(parts)

    def privilege(self, i: int, rules: tuple[str, ...]) -> str:
        return svg.diamond(svg.polar(self.place[i], self.r + 1, -math.pi / 4), self.r * 0.45)

    def summary(self, *rows: str) -> str:
        return svg.text((self.width / 2, self.floor + 10), ", ".join(rows), 17) if rows else ""
