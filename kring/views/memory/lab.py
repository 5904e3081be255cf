"""What the ring lab and the graph lab share: a start, faults, a daemon, and clicks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import Any

import ipywidgets

from kring.memory.algorithm import Algorithm, check_algorithm
from kring.memory.checker import Report
from kring.memory.faults import Corrupt, corruptible
from kring.memory.goal import SILENT, Config
from kring.memory.runs import calm_start, play, run
from kring.memory.trace import Trace, as_trace
from kring.support.dice import Dice
from kring.support.inputs import TooBig, whole
from kring.views.lab import Lab, menu, slider
from kring.views.memory.drawing import check_drawable, marked
from kring.views.memory.film import run_film
from kring.views.memory.menus import (
    CALM,
    RANDOM,
    daemon_behind,
    daemon_menu,
    named_starts,
    quick_worst_daemon,
)
from kring.views.memory.story import Deed, as_run, deeds_of, joined, retell

SMALLEST = 3
LONGEST_RUN = 400
HINT = (
    "Click a red process to move it, any other to corrupt it; Shift+click always corrupts. "
    "Keys: Tab, arrows, Enter."
)


def algorithm_in(given: Any) -> Algorithm:
    algorithm = given.algorithm if isinstance(given, Trace | Report) else given
    check_algorithm(algorithm)
    check_drawable(algorithm)
    return algorithm


class AlgorithmLab(Lab):
    """`algorithm` and `trace` are what is on show.

    A subclass brings the controls that pick the algorithm, one of which is "n", and `build`.
    The algorithm that they pick at first is the *home*: named starts and a given run belong to it.
    The pickers named in `fixed` are not shown.
    """

    def __init__(
        self,
        pickers: dict[str, ipywidgets.ValueWidget],
        home: Algorithm,
        given: object,
        start: Any,
        starts: Mapping[str, Any] | None,
        daemon: Any,
        faults: int | None,
        seed: int,
        arrows: bool = False,
        fixed: Iterable[str] = (),
    ) -> None:
        self.home, self.arrows = home, arrows
        self.home_picks = {name: control.value for name, control in pickers.items()}
        self.calm_start = cache(partial(calm_start, wait=LONGEST_RUN))
        self.worst_daemon = cache(quick_worst_daemon)
        self.recorded = as_trace(given) if isinstance(given, Trace | Report) else None
        self.recorded_under = daemon_behind(given)
        if start is None and self.recorded:
            start = self.recorded.start
        self.starts, start = named_starts(home, start, starts)
        # For each algorithm and start, the story after each click.
        self.stories = defaultdict[tuple[Algorithm, str], list[list[Deed]]](list)

        daemon = self.recorded_under if daemon is None else daemon
        daemons, first = daemon_menu(self.usual_daemon(home) if daemon is None else daemon)
        most = len(corruptible(home))
        if faults is None:  # a calm start alone may have nothing to show
            faults = min(3, most) if start == CALM else 0
        controls = pickers | {
            "faults": slider("faults", whole(faults, "faults", 0, most), 0, most),
            "seed": slider("seed", whole(seed, "seed", 0), 0, max(50, seed)),
            "daemon": menu("daemon", daemons, first),
            "start": menu("start", [*self.starts, CALM, RANDOM], start),
        }
        super().__init__(controls, HINT)
        self.first_seed, self.wanted["daemon"] = seed, None if daemon is None else first
        self.hidden = set(fixed)
        self.update("")

    def build(self, n: int) -> Algorithm:
        """What the menus pick, at size `n`. The same settings must give the same object."""
        raise NotImplementedError

    def largest(self) -> int | None:
        """The end of the slider for n, or None if what the menus pick has only one size."""
        raise NotImplementedError

    def update(self, changed: str) -> None:
        going_home = changed in ("", "start") and self["start"] in self.starts
        if going_home:
            self.wanted |= self.home_picks
            self.settings |= self.home_picks
        if largest := self.largest():
            self.limit("n", self.largest_for_daemon(largest))
        algorithm = self.build(self["n"])
        if going_home and algorithm is not self.home:
            raise TooBig(f"in a lab the worst daemon can study {self['n']} of these processes")
        self.limit("faults", len(corruptible(algorithm)))
        self.settings["daemon"] = self.wanted["daemon"] or self.usual_daemon(algorithm)
        away = self.wanted["start"] in self.starts and algorithm is not self.home
        self.settings["start"] = CALM if away else self.wanted["start"]
        self.hidden = self.hidden - {"n"} if largest else self.hidden | {"n"}
        self.show(algorithm, self.stories[algorithm, self["start"]])

    def click(self, target: int, frame: int, shift: bool = False) -> None:
        """Keep the run up to `frame`, add the click, and let the daemon take it from there."""
        algorithm, now = self.algorithm, self.trace.moments[frame]
        process, states = algorithm.processes[target], algorithm.domains[target]
        if process in marked(algorithm, now) and process in now.privileged and not shift:
            step = run(algorithm, now.config, daemon=[[process]], seed=self["seed"] + now.step)
            deed = Deed(now.step + 1, moves=step.history[0])
        else:
            state = states.values[(states.number[now.config[target]] + 1) % len(states)]
            deed = Deed(now.step, faults=(Corrupt(now.step, process, state),))
        story = [*(earlier for earlier in self.deeds if earlier.came_by(now)), deed]
        self.show(algorithm, [*self.stories[algorithm, self["start"]], story], clicked=deed)

    def undo_click(self) -> None:
        self.show(self.algorithm, self.stories[self.algorithm, self["start"]][:-1])

    def show(
        self, algorithm: Algorithm, stories: list[list[Deed]], clicked: Deed | None = None
    ) -> None:
        """Play the last of `stories`, and then let the daemon go on."""
        start = self.start_of(algorithm)
        if not stories and (recorded := self.recording_for(algorithm, start)):
            trace, deeds, frame = recorded, deeds_of(recorded), 0
        else:
            story = stories[-1] if stories else []
            deeds = retell(story, algorithm, start, self["faults"], self["seed"])
            past = as_run(deeds, algorithm, start)
            trace = joined(past, self.future(algorithm, past.configs[-1]))
            deeds += [deed for deed in deeds_of(trace) if deed.step > past.steps]
            frame = len(past.events) - 1
            if clicked and clicked.moves and past.events[-1].faults:
                frame -= 1  # show the move, and not yet the slider's faults that follow it
        film = run_film(trace, self.arrows, clickable=True)
        film.at = frame
        if not clicked:
            film.captions[frame] += self.remarks(trace)
        if trace.outcome == "gave_up":
            film.captions[-1] += " The lab follows a run no further."
        self.algorithm, self.trace, self.deeds = algorithm, trace, deeds
        self.stories[algorithm, self["start"]] = stories
        self.can_undo = bool(stories)
        self.present(film)

    def remarks(self, trace: Trace) -> str:
        """Where the lab could not do as the student asked."""
        remarks = ""
        if self.largest() and self["n"] < self.wanted["n"]:
            cause = "this graph" if self["n"] == self.largest() else "the worst daemon"
            remarks += f" (With {cause}, n is at most {self['n']}.)"
        if self["start"] == CALM and not trace.moments[0].legitimate:
            remarks += " (No legitimate start was found.)"
        return remarks

    def start_of(self, algorithm: Algorithm) -> Config:
        if self["start"] == RANDOM:
            dice = Dice(self["seed"], "start")
            return tuple(dice.pick(states.values) for states in algorithm.domains)
        return self.calm_start(algorithm) if self["start"] == CALM else self.starts[self["start"]]

    def recording_for(self, algorithm: Algorithm, start: Config) -> Trace | None:
        """The run that the lab was given, if the controls stand as they did for it."""
        if not self.recorded:
            return None
        then = self.home, self.recorded.start, self.recorded_under, 0, self.first_seed
        now = algorithm, start, self["daemon"], self["faults"], self["seed"]
        return self.recorded if now == then else None

    def future(self, algorithm: Algorithm, config: Config) -> Trace:
        """The daemon's run to a legitimate configuration, and a little of what follows."""
        daemon = self.worst_daemon(algorithm) if self["daemon"] == "worst" else self["daemon"]
        if daemon is None:
            raise TooBig("in a lab the worst daemon cannot study so many configurations")
        recovery = play(algorithm, config, None, daemon, self["seed"], (), wait=LONGEST_RUN)
        if recovery.outcome != "legitimate" or algorithm.goal.kind == SILENT:
            return recovery
        goal = algorithm.goal
        round_trip = goal.takes_turns and not goal.own_token  # of a privilege, there and back
        encore = 2 * algorithm.n - 2 if round_trip else 8
        return joined(
            recovery, run(algorithm, recovery.configs[-1], encore, daemon, self["seed"] + 1)
        )

    def usual_daemon(self, algorithm: Algorithm) -> str:
        """Where everybody can move even when all is well, they are meant to move together."""
        everybody = len(algorithm.privileged(self.calm_start(algorithm))) == algorithm.n
        return "synchronous" if everybody else "central"

    def largest_for_daemon(self, largest: int) -> int:
        if self.wanted["daemon"] != "worst":
            return largest
        n = SMALLEST
        while n < largest and self.worst_daemon(self.build(n + 1)):
            n += 1
        return n
