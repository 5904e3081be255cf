"""Check an algorithm from every start and under every schedule."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kring.memory.algorithm import Algorithm
from kring.memory.analysis import Analysis
from kring.memory.goal import SILENT, Config
from kring.memory.position import Position
from kring.memory.rules import Move
from kring.memory.runs import run
from kring.memory.steps import Movers
from kring.memory.trace import Event, Trace
from kring.search.sweep import never
from kring.support.findings import Answer, Findings
from kring.support.words import counted


@dataclass(frozen=True, repr=False)
class Report(Findings):
    """The verdicts of `verify`, and a run that shows the first failure or the slowest recovery."""

    algorithm: Algorithm
    daemon: str
    configurations: int
    legitimate: int
    halted: int  # legitimate configurations in which nobody can move
    coins: bool
    deadlock_free: bool
    closed: bool
    converges: bool
    serves_all: bool | None
    worst_case: int | None
    witness: Trace
    finding: str  # what the witness shows

    @property
    def stabilizing(self) -> bool:
        return self.converges and self.closed and self.serves_all is not False

    def heading(self) -> str:
        algorithm, verdict = self.algorithm, "is" if self.stabilizing else "is NOT"
        suspicious = algorithm.goal.test and not self.legitimate
        hint = " Has the goal's function lost its `return`?" if suspicious else ""
        return (
            f"The {algorithm.name} of {counted(algorithm.n, 'process', 'processes')} {verdict} "
            f"self-stabilizing under the {self.daemon} daemon, where legitimate means that "
            f"{algorithm.goal}.\nChecked {counted(self.configurations, 'configuration')}, "
            f"of which {self.legitimate:,} {'is' if self.legitimate == 1 else 'are'} legitimate."
            + hint
        )

    def claims(self) -> dict[str, Answer]:
        """A claim about something that does not exist gets no plain yes."""
        moves: Answer = self.deadlock_free
        closed: Answer = self.closed
        converges: Answer = self.converges
        serves: Answer = bool(self.serves_all)
        if self.legitimate == self.configurations:
            moves = converges = "does not arise, as every configuration is legitimate"
        if not self.legitimate:
            closed = serves = "does not arise, as no configuration is legitimate"
        elif self.halted == self.legitimate:
            closed = "yes, since nobody can move there"
        elif self.serves_all and not self.closed:
            serves = "only in the runs that stay legitimate"
        surely = ", with probability 1" if self.coins and self.worst_case is None else ""
        claims = {
            "Until it is legitimate, some process can move": moves,
            "Once legitimate, it stays legitimate": closed,
            f"Every run becomes legitimate{surely}": converges,
        }
        if self.algorithm.goal.kind == SILENT:  # then the others hold by definition
            return dict([claims.popitem()])
        if self.serves_all is not None:
            claims["Once legitimate, every process gets its turn"] = serves
        return claims


def verify(ring: Algorithm, daemon: str = "central", limit: int | None = None) -> Report:
    """Decide whether a ring, or any algorithm, is self-stabilizing under a central, distributed
    or synchronous daemon. One with more than `limit` configurations is refused.

    >>> from kring import three_state
    >>> report = verify(three_state(5))
    >>> report.stabilizing, report.worst_case
    (True, 22)
    """
    analysis = Analysis(ring, daemon, limit)
    space = analysis.space
    # A deadlock settles the matter, so the longest part of the work is not needed.
    converges = analysis.deadlock is None and analysis.lucky_delay.max() < never(
        analysis.lucky_delay
    )
    slowest = space.config(analysis.lucky_delay.argmax()) if converges else ()
    worst_case = None
    if converges and analysis.delay.max() < never(analysis.delay):
        worst_case = int(analysis.delay.max())
    neglect = _neglect(analysis) if ring.goal.takes_turns else None

    if analysis.deadlock is not None:
        witness = run(ring, space.config(analysis.deadlock))
        finding = f"In {ring.text(witness.start)} nobody is privileged: a deadlock."
    elif not converges:
        witness, finding = _trap(analysis)
    elif analysis.leak is not None:
        witness, finding = _leak(analysis, space.config(analysis.leak))
    elif neglect:
        witness, finding = neglect
    elif worst_case is None:
        witness = run(ring, slowest, daemon=analysis.daemon)
        finding = (
            "No number bounds the steps, since the coins can fall badly for any length of time. "
            f"The witness is one run from {ring.text(slowest)}."
        )
    else:
        witness, finding = _slowest(analysis, slowest, worst_case)

    copies = space.total // space.size
    return Report(
        ring,
        analysis.daemon,
        configurations=space.total,
        legitimate=len(analysis.legitimate) * copies,
        halted=len(analysis.halted) * copies,
        coins=space.has_coins,
        deadlock_free=analysis.deadlock is None,
        closed=analysis.leak is None,
        converges=bool(converges),
        serves_all=_serves_all(analysis) if ring.goal.takes_turns else None,
        worst_case=worst_case,
        witness=witness,
        finding=finding,
    )


def _slowest(analysis: Analysis, start: Config, steps: int) -> tuple[Trace, str]:
    ring, events = analysis.algorithm, [Event(0)]
    now = Position(ring, start)
    for step in range(1, steps + 1):
        endings = (e for c in analysis.movers.choices(now) for e in analysis.endings(now, c))
        moves = next(moves for moves, code, _ in endings if analysis.delay[code] == steps - step)
        events.append(Event(step, tuple(moves)))
        now.change(moves)
    finding = f"The slowest recovery takes {counted(steps, 'step')}, from {ring.text(start)}."
    return Trace(ring, start, tuple(events), "legitimate", steps), finding if steps else ""


def _leak(analysis: Analysis, start: Config) -> tuple[Trace, str]:
    ring, now = analysis.algorithm, Position(analysis.algorithm, start)
    choices = Movers(ring, analysis.daemon, connected=True).choices(now)
    steps = (moves for choice in choices for moves, _, _ in analysis.endings(now, choice))
    leak = next(moves for moves in steps if not ring.legitimate(ring.after(start, moves)))
    before, after = ring.text(start), ring.text(ring.after(start, leak))
    return run(
        ring, start, daemon=[leak]
    ), f"{before} is legitimate, but one step later {after} is not: a leak."


def _trap(analysis: Analysis) -> tuple[Trace, str]:
    delay = analysis.lucky_delay
    start = analysis.space.config(delay.argmax())
    witness, told = _loop(
        analysis, analysis.movers, start, lambda code: delay[code] == never(delay)
    )
    kind = ": a loop" if witness.outcome == "endless" else ""
    finding = f"{told} and is never legitimate{kind}."
    if analysis.space.has_coins:
        finding += " The daemon can keep it so, however the coins fall."
    return witness, finding


def _serves_all(analysis: Analysis) -> bool:
    """Some run stays legitimate, and no such run leaves a process out."""
    return int(np.bitwise_or.reduce(analysis.neglect)) == 1 << analysis.space.n


def _neglect(analysis: Analysis) -> tuple[Trace, str] | None:
    ring, neglect = analysis.algorithm, analysis.neglect
    i = next((i for i in range(ring.n) if (neglect >> i & 1).any()), None)
    if i is None:
        return None
    codes = analysis.legitimate[neglect >> i & 1 == 1]
    start, inside = analysis.space.config(codes[0]), set(codes.tolist()).__contains__
    witness, told = _loop(analysis, Movers(ring, analysis.daemon), start, inside)
    lacks = "gets a token" if ring.goal.own_token else "moves"
    return witness, f"{told} and process {ring.processes[i]} never {lacks}."


def _loop(
    analysis: Analysis, movers: Movers, start: Config, inside: Callable[[int], bool]
) -> tuple[Trace, str]:
    """Keep to the codes `inside` until a configuration comes back, and return only the loop."""
    ring, taken = analysis.algorithm, dict[Config, list[Move]]()
    now = Position(ring, start)
    while (config := tuple(now.states)) not in taken:
        if not now.privileged:
            return run(ring, config), f"In {ring.text(config)} nobody can move,"
        ways = (list(analysis.endings(now, choice)) for choice in movers.choices(now))
        taken[config] = next(way[0][0] for way in ways if all(inside(code) for _, code, _ in way))
        now.change(taken[config])
    loop = list(taken.values())[list(taken).index(config) :]
    witness = replace(run(ring, config, daemon=loop), outcome="endless")
    return (
        witness,
        f"A run from {ring.text(config)} is back there after {counted(len(loop), 'step')},",
    )
