"""Checks for sheet 1: the ring and its collisions."""

import itertools
from typing import Any

from kring import (
    Algorithm,
    Corrupt,
    Ring,
    Trace,
    block_rows,
    film_strip,
    fork,
    round_rows,
    run,
    show,
    three_state,
    verify,
)
from kring.exercises import Wrong, exercise, numbers, parts, processes
from kring.support.words import counted, listed
from kring.views.memory.blocks import round_ends

Config = tuple[int, ...]


def _sees(config: Config, p: int) -> str:
    return f"L = {config[p - 1]}, S = {config[p]} and R = {config[(p + 1) % len(config)]}"


@exercise("1.1")
def privileged(answer: Any) -> None:
    ring = three_state(7)
    config = ring.config("0120021")
    if slips := set(processes(answer, ring.n)) ^ set(ring.privileged(config)):
        p = min(slips)
        raise Wrong(f"Look again at process {p}. It sees {_sees(config, p)}. Is its guard true?")


def _who(ring: Algorithm, config: Any) -> str:
    return f"{listed(ring.privileged(config), 'process', 'processes')} in {ring.text(config)}"


def _found(ring: Algorithm, config: Any) -> str:
    return f"Here is who is privileged: {_who(ring, config)}."


def _config(ring: Ring, answer: Any) -> Config:
    if isinstance(answer, int):
        raise Wrong('Put the configuration in quotes, as in "12222".')
    return ring.config(answer)


def _same_rule(theirs: Ring, process: int) -> None:
    ours = three_state(3)
    for config in ours.configs():
        given, right = (
            {move.state for move in ring.moves(config) if move.process == process}
            for ring in (theirs, ours)
        )
        rule = f"With {_sees(config, process)}, your rule"
        wraps = " Remember that 2 + 1 is 0." if {0, 2} <= set(config) else ""
        if right and not given:
            raise Wrong(f"{rule} does not move, but it should.{wraps}")
        if given and not right:
            raise Wrong(f"{rule} moves to {min(given)}, but it should not.{wraps}")
        if given != right:
            raise Wrong(f"{rule} moves to {min(given - right)}, but that is the wrong state.")


@exercise("1.2")
def middle_rule(answer: Any) -> None:
    _same_rule(three_state(3).replace(middle=answer), 1)


@exercise("1.3")
def top_rule(answer: Any) -> None:
    _same_rule(three_state(3).replace(top=answer), 2)


@exercise("1.4")
def legitimate_count(answer: Any) -> None:
    for ring in map(three_state, range(3, 8)):
        if (given := answer(ring.n)) != verify(ring).legitimate:
            some = [c for c in ring.configs() if c[0] == 0 and ring.legitimate(c)]
            raise Wrong(
                f"For n = {ring.n} you give {given!r}. The legitimate configurations that begin "
                f"with 0 are {listed(map(ring.text, some), most=40)}. Others begin with 1 or 2.",
                show(ring, some[-1]),
            )


@exercise("1.5")
def head_on(answer: Any) -> None:
    ring = three_state(8)
    if ring.privileged(answer := _config(ring, answer)) != (1, 6):
        why = f"Only processes 1 and 6 may be privileged. {_found(ring, answer)}"
        raise Wrong(why, show(ring, answer))
    for movers in ([1], [1, 2], [1, 2, 3], [1, 2, 3, 4]):
        trace = run(ring, answer, daemon=movers)
        if ring.privileged(trace.configs[-1]) != (movers[-1] + 1, 6):
            raise Wrong(f"Process {movers[-1]} does not hand its privilege on.", film_strip(trace))
    if [move.rule for move in ring.moves(trace.configs[-1])] != ["3a", "3b"]:
        raise Wrong("They meet, but not head-on: look at their directions.", film_strip(trace, 4))


@exercise("1.6")
def collision_claim(answer: Any) -> None:
    ring, (config, mover) = three_state(7), parts(answer, "configuration", "mover")
    config = _config(ring, config)
    before = ring.privileged(config)
    if len(before) != 2 or before[1] - before[0] != 1 or {0, ring.n - 1} & set(before):
        raise Wrong(
            "Exactly two neighbours must be privileged, and neither may be an end. "
            f"{_found(ring, config)}",
            show(ring, config),
        )
    if mover not in before:
        raise Wrong(f"The mover must be one of {_who(ring, config)}.", show(ring, config))
    if ring.legitimate(after := ring.move(config, mover)):
        raise Wrong(
            f"That move does leave one privilege fewer: {_who(ring, config)}, "
            f"and then only {_who(ring, after)}.",
            fork(ring, config),
        )


@exercise("1.7")
def traced_run(answer: Any) -> None:
    ring = three_state(6)
    trace = run(ring, "021102", steps=4, daemon=lambda config, privileged: min(privileged))
    given = [
        _config(ring, config) for config in parts(answer, *[f"after step {i}" for i in range(1, 5)])
    ]
    for step, (theirs, right) in enumerate(zip(given, trace.configs[1:]), start=1):
        if theirs != right:
            before = trace.configs[step - 1]
            raise Wrong(
                f"Step {step} does not give {ring.text(theirs)}. It starts from this:",
                show(ring, before),
            )


@exercise("1.8")
def harmless_fault(answer: Any) -> None:
    ring, (config, process, state) = (
        three_state(7),
        parts(answer, "configuration", "process", "state"),
    )
    before = _config(ring, config)
    if not ring.legitimate(before):
        raise Wrong(
            f"The ring must be legitimate before the fault. {_found(ring, before)}",
            show(ring, before),
        )
    trace = run(ring, before, steps=0, faults=[Corrupt(0, process, state)])
    after = (*before[:process], state, *before[process + 1 :])
    if before == after:
        raise Wrong(f"Process {process} holds {state} already.", show(ring, before))
    if (process - ring.privileged(before)[0]) % ring.n in (0, 1, ring.n - 1):
        raise Wrong(
            f"Process {process} is too close to the privilege, at {_who(ring, before)}.",
            show(ring, before),
        )
    if ring.privileged(after) != ring.privileged(before):
        raise Wrong(
            f"That fault changes who is privileged: {_who(ring, before)}, "
            f"and then {_who(ring, after)}.",
            film_strip(trace),
        )


@exercise("1.9")
def quickest_recovery(answer: Any) -> None:
    must_be_quickest(three_state(7), "0102120", answer)


def must_be_quickest(ring: Ring, start: Any, answer: Any) -> None:
    """The movers make a shortest run to a legitimate configuration, or we show a wasted move."""
    trace = run(ring, start, daemon=processes(answer, ring.n)[:50])
    if trace.legitimate_at is None:
        last = trace.configs[-1]
        why = f"After your moves the ring is not legitimate, with {_who(ring, last)}."
        raise Wrong(why, show(ring, last))
    if trace.steps == _distance(ring, trace.start):
        return
    for step, (config, after) in enumerate(itertools.pairwise(trace.configs), start=1):
        if ring.legitimate(config):
            raise Wrong(f"Stop after move {step - 1}: {ring.text(config)} is legitimate already.")
        if (left := _distance(ring, after)) >= (needed := _distance(ring, config)):
            raise Wrong(
                f"That takes {trace.steps} moves, and fewer will do. Move {step} is wasted: from "
                f"{ring.text(config)} the ring can recover in {counted(needed, 'move')}, "
                f"and from {ring.text(after)} it still needs {left}. Here is the choice:",
                fork(ring, config),
            )


def _distance(ring: Ring, start: Config) -> int:
    """The fewest moves to a legitimate configuration."""
    reached, moves = {start}, 0
    while not any(map(ring.legitimate, reached)):
        reached = {ring.move(config, p) for config in reached for p in ring.privileged(config)}
        moves += 1
    return moves


@exercise("1.11")
def synchronous_step(answer: Any) -> None:
    ring = three_state(6)
    before, after = run(ring, "021102", steps=1, daemon="synchronous").configs
    for p, state in enumerate(_config(ring, answer)):
        if state != after[p]:
            raise Wrong(
                f"Look again at process {p}. Before the step it sees {_sees(before, p)}. "
                "Is its guard true, and if so, what is its move?",
                show(ring, before),
            )


@exercise("1.12")
def without_rule_1(answer: Any) -> None:
    ring = three_state(6).replace(bottom=[])
    if ring.privileged(config := _config(ring, answer)):
        why = f"That is no deadlock. Look at the privileges of {_who(ring, config)}."
        raise Wrong(why, show(ring, config))


@exercise("1.13")
def rounds(answer: Any) -> None:
    _must_end_rounds(run(three_state(6), "021102", daemon=[4, 1, 4, 3, 1, 2, 0]), answer)


def _must_end_rounds(trace: Trace, answer: Any) -> None:
    ends = round_ends(trace)
    if slips := set(numbers(answer)) ^ set(ends):
        step = min(slips)
        if not 1 <= step <= trace.steps:
            raise Wrong(f"There is no step {step}: they are numbered from 1 to {trace.steps}.")
        began = max((end for end in ends if end < step), default=0)
        raise Wrong(
            f"Look at the round that waits for {_who(trace.algorithm, trace.configs[began])}. "
            "Cross each off when it moves or loses its privilege. The round ends only if "
            "everyone is crossed off. Does that happen, and when?",
            block_rows(trace, count_blocks=False),
        )


@exercise("1.14")
def long_round(answer: Any) -> None:
    ring = three_state(6)
    trace = run(ring, "012220", daemon=processes(answer, ring.n)[:10])
    if ends := round_ends(trace):
        raise Wrong(
            f"The first round waits for {_who(ring, trace.start)}. "
            f"By step {ends[0]} each of them has moved or lost its privilege.",
            round_rows(trace),
        )
    if trace.steps < 10:
        raise Wrong(
            f"The round is still going after {counted(trace.steps, 'step')}. Make it last for 10.",
            round_rows(trace),
        )


def _hasty(left: int, own: int, right: int) -> int | None:
    return (left + 1) % 3 if (left + 1) % 3 != own else None


@exercise("1.15")
def broken_closure(answer: Any) -> None:
    ring = three_state(6).replace(top=[_hasty])
    if not ring.legitimate(config := _config(ring, answer)):
        why = f"Closure is about steps from a legitimate configuration. {_found(ring, config)}"
        raise Wrong(why, show(ring, config))
    trace = run(ring, config, steps=1)
    if ring.legitimate(after := trace.configs[-1]):
        why = f"After its one step, the ring is still legitimate. {_found(ring, after)}"
        raise Wrong(why, film_strip(trace))


@exercise("1.16")
def counted_blocks(answer: Any) -> None:
    ring = three_state(7)
    trace = run(ring, "0210200", daemon=[4, 6, 2, 1])
    if len(given := numbers(answer)) != trace.steps:
        raise Wrong(f"Give {trace.steps} numbers: one after each step, and none for the start.")
    for step, (theirs, config) in enumerate(zip(given, trace.configs[1:]), start=1):
        if theirs != len(list(itertools.groupby(config))):
            raise Wrong(
                f"Step {step} gives {ring.text(config)}. Count its blocks again. A block is a "
                "stretch of equal states, and never joins the two ends of the row."
            )


def _fickle(left: int, own: int, right: int) -> int | None:
    if left != own:
        return left
    return right if right != own else None


@exercise("1.17")
def found_loop(answer: Any) -> None:
    ring = three_state(5).replace(middle=[_fickle])
    config, movers = parts(answer, "configuration", "movers")
    if not 0 < len(movers := processes(movers, ring.n)) <= 40:
        raise Wrong("Give between 1 and 40 movers. A short loop will do.")
    trace = run(ring, _config(ring, config), daemon=movers)
    rows = block_rows(trace, count_blocks=False)
    if well := [config for config in trace.configs if ring.legitimate(config)]:
        raise Wrong(f"{ring.text(well[0])} is legitimate, so this run has recovered.", rows)
    if trace.configs[-1] != trace.start:
        raise Wrong(f"That ends in {ring.text(trace.configs[-1])}, and not where it began.", rows)


@exercise("1.18")
def distributed_steps(answer: Any) -> None:
    ring = three_state(6)
    start = ring.config("001220")
    if not isinstance(answer, list | tuple | set):
        raise Wrong('Give a list of configurations, as in ["001220", "001221"].')
    results = {
        run(ring, start, daemon=[movers]).configs[-1]: movers
        for size in (1, 2, 3)
        for movers in itertools.combinations(ring.privileged(start), size)
    }
    given = {_config(ring, config) for config in answer}
    if extra := given - set(results):
        raise Wrong(
            f"No step leads to {ring.text(min(extra))}. At least one process must move, "
            "and every mover reads the old configuration.",
            show(ring, start),
        )
    for config, movers in results.items():
        if config not in given:
            who = listed(movers, "process", "processes")
            raise Wrong(f"You have left out the step that moves just {who}.", show(ring, start))


@exercise("1.19")
def wide_corridor(answer: Any) -> None:
    shifts = numbers(answer)
    if len(shifts) != 2 or max(shifts) > 2:
        raise Wrong("Give two numbers, (a, b). Each is 0, 1 or 2.")
    a, b = shifts
    for person, shift in enumerate(shifts):
        if shift == 0:
            raise Wrong(
                f"The daemon can move person {person} alone, again and again. "
                "That leads from 00 to 00, which is a loop."
            )
    if a == b:
        raise Wrong(
            f"The daemon can always move both together: 00, {a}{a}, {2 * a % 3}{2 * a % 3}, 00, "
            "and so on. That is a loop."
        )


@exercise("1.20")
def first_rounds(answer: Any) -> None:
    _must_end_rounds(run(three_state(5), "01002", daemon=[0, 2, 3, 1, 2]), answer)


@exercise("1.21")
def chase_to_the_left(answer: Any) -> None:
    ring = three_state(7)
    config = _config(ring, answer)
    rows = block_rows(run(ring, config, steps=0))
    if (blocks := len(list(itertools.groupby(config)))) != 3:
        raise Wrong(f"That row has {counted(blocks, 'block')}, and you need three.", rows)
    left, own, right = config[3:6]
    if own in (left, right):
        raise Wrong("One move can wipe out process 4's block only if it is alone in it.", rows)
    if (left + 1) % 3 != own or (own + 1) % 3 != right:
        raise Wrong("Both borders must point left. Each points at the state that is behind.", rows)


@exercise("1.22")
def woken_top(answer: Any) -> None:
    ring = three_state(6)
    trace = run(ring, "001221", daemon=processes(answer, ring.n)[:40])
    if any(5 in now.privileged for now in trace.moments):
        return
    why = "The top is still resting. What must change before it can wake?"
    if any(move.process == 0 for step in trace.history for move in step):
        why = "The bottom has moved, but the top is not privileged. Are its neighbours equal?"
    raise Wrong(why, block_rows(trace, wrap=True))
