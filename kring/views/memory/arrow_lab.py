"""The arrow lab: a row of arrows, with the student as the daemon."""

from typing import Any

from kring.memory.proof import arrows, weight
from kring.memory.ring import Ring
from kring.memory.runs import run
from kring.support.words import counted
from kring.views import svg
from kring.views.lab import Lab
from kring.views.memory.in_a_row import ACROSS, DOWN, HEADER, LEFT, ArrowRun, R
from kring.views.picture import Film

HINT = (
    "Click a red process in the lower row to move it. To try another choice, go Back and click. "
    "Keys: Tab, arrows, Enter."
)
LONGEST_NAME = "process 10: right merge, −3"


class ArrowLab(Lab):
    """`trace` is the run so far. Each frame shows one move: the row before it, and the row now."""

    def __init__(self, ring: Ring, start: Any, follow: bool, weights: bool) -> None:
        self.ring, self.start, self.follow, self.weights = ring, start, follow, weights
        self.runs: list[list[int]] = [[]]  # the movers, after each click
        super().__init__({}, HINT)
        self.show()

    def click(self, target: int, frame: int, shift: bool = False) -> None:
        if target in self.ring.privileged(self.trace.configs[frame]):
            self.runs.append([*self.runs[-1][:frame], target])
            self.show()
        else:
            self.present(self.film, f"Process {target} is not privileged, so it cannot move.")

    def undo_click(self) -> None:
        self.runs.pop()
        self.show()

    def show(self) -> None:
        self.trace = run(self.ring, self.start, len(self.runs[-1]), daemon=self.runs[-1])
        rows = ArrowRun(self.trace, self.follow, self.weights, wrap=True)
        width = LEFT + rows.names_at + svg.text_width(LONGEST_NAME, 18)
        film = Film(width, HEADER + 1.6 * DOWN, f"A row of arrows to move, from {rows.told(0)}.")
        targets = (
            svg.target((p * ACROSS, DOWN), R + 3, p, f"process {p}") for p in range(self.ring.n)
        )
        fixed = film.add(svg.moved(LEFT, HEADER, rows.header() + "".join(targets)))
        for i in range(len(rows.configs)):
            before = svg.text((rows.top / 2, 0), "Click a red process below.", 18, svg.GREY)
            if i:
                before = rows.move(i - 1) + rows.counted_row(i - 1)
            now = svg.moved(0, DOWN, rows.counted_row(i))
            film.frame([film.add(svg.moved(LEFT, HEADER, before + now)), fixed], self.caption(i))
        film.at = len(film) - 1
        self.can_undo = len(self.runs) > 1
        self.present(film)

    def caption(self, moves: int) -> str:
        if not (movers := self.runs[-1][:moves]):
            return "You are the daemon."
        words = f"Your {counted(moves, 'move')}: {movers}."
        starts = [config for config, mover in zip(self.trace.configs, movers) if mover == 0]
        if self.weights and starts:
            ys = ", ".join(str(weight(arrows(self.ring, config))) for config in starts)
            words += f" Just before each move of the bottom, y was {ys}."
        return words
