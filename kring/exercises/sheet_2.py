"""Checks for sheet 2: the proof, recovery time and other rings."""

import re
from typing import Any

import kring
from kring import Ring, k_state, run, show, space_time, three_state, verify
from kring.exercises import Wrong, aside, exercise, number, numbers, parts, processes
from kring.memory.proof import kind_of
from kring.support.dice import Dice
from kring.support.inputs import whole

Config = tuple[int, ...]


def _played(ring: Ring, start: Any, movers: list[int]) -> kring.Trace:
    """The student's run, or else the first of its moves that cannot be made."""
    config = ring.config(start)
    for step, mover in enumerate(movers, 1):
        if mover not in ring.privileged(config):
            why = f"Step {step}: process {mover} is not privileged in {ring.text(config)}."
            raise Wrong(why, show(ring, config))
        config = ring.move(config, mover)
    return run(ring, start, daemon=movers)


@exercise("2.1")
def weight(answer: Any) -> None:
    for ring in map(three_state, (3, 4, 5)):
        for config in ring.configs():
            with aside(kring.arrows, kring.weight):
                given = answer(config)
            signs = kring.arrows(ring, config)
            if given != kring.weight(signs):
                raise Wrong(
                    f"For {config}, whose arrows are {signs}, you give {given!r}. Each < weighs 1 "
                    "and each > weighs 2, and the total is not taken modulo 3."
                )


@exercise("2.2")
def rising_weight(answer: Any) -> None:
    ring, (start, movers) = three_state(6), parts(answer, "start", "movers")
    trace = _played(ring, start, processes(movers, ring.n)[:40])
    if ring.legitimate(start):
        raise Wrong("Your start is legitimate.", show(ring, start))
    first, last = (kring.weight(kring.arrows(ring, trace.configs[i])) for i in (0, -1))
    if last < first + 2:
        raise Wrong(f"In your run y goes from {first} to {last}.", kring.arrow_run(trace))


@exercise("2.3")
def odd_claim(answer: Any) -> None:
    failing = {n for n in range(11, 15) if not verify(three_state(n)).stabilizing}
    if slips := set(numbers(answer)) ^ failing:
        raise Wrong(f"Look again at n = {min(slips)}: what does kring.verify say about it?")


@exercise("2.4")
def expected_by_hand(answer: Any) -> None:
    ring, given = three_state(4), number(answer)

    def expected(config: Config) -> float:
        movers = ring.privileged(config)
        if len(movers) == 1:
            return 0
        return 1 + sum(expected(ring.move(config, p)) for p in movers) / len(movers)

    if abs(given - expected(ring.config("0220"))) > 0.01:
        raise Wrong(
            f"Not {given:g}. Compare your tree with this one. Then write a number under each box, "
            "from right to left: 0, or else 1 + the average of its children.",
            kring.choice_tree(ring, "0220"),
        )


@exercise("2.5")
def stalling_daemon(answer: Any) -> None:
    def one_at_a_time(config: Any, privileged: Any) -> int:
        with aside(kring.WorstDaemon):
            choice = answer(config, privileged)
        return whole(choice, "the process that your daemon returns", 0)

    ring = three_state(9)
    trace = run(ring, "010201201", daemon=one_at_a_time)
    if trace.steps >= 50:
        return
    worst = kring.WorstDaemon(ring)
    left = [run(ring, config, daemon=worst).steps for config in trace.configs]
    step = next(step for step in range(trace.steps) if step + 1 + left[step + 1] < 50)
    config, after = trace.configs[step], trace.configs[step + 1]
    raise Wrong(
        f"The ring recovers in {trace.steps} steps. Step {step + 1} put 50 out of reach: from "
        f"{ring.text(config)} a daemon can last {left[step]} more steps, but from your "
        f"{ring.text(after)} only {left[step + 1]}. Here is where each choice leads. "
        "Compare their weights. If those tie, try another way to break the tie.",
        kring.arrow_rows(ring, *(ring.move(config, p) for p in ring.privileged(config))),
    )


@exercise("2.7")
def too_few_states(answer: Any) -> None:
    states = whole(answer, "the number of states", 2, 9)
    report = verify(k_state(7, states))
    if report.stabilizing:
        raise Wrong(f"With {states} states the ring stabilizes. {report.finding}")
    if not verify(k_state(7, states + 1)).stabilizing:
        raise Wrong(f"It fails with {states} states, but that is not the most with which it fails.")


@exercise("2.8")
def endless_run(answer: Any) -> None:
    ring, (start, movers) = k_state(4, 2), parts(answer, "start", "movers")
    trace = _played(ring, start, processes(movers, ring.n)[:200])
    if 1 in trace.privileges:
        raise Wrong(
            f"The ring is legitimate after step {trace.privileges.index(1)}.", space_time(trace)
        )
    if not trace.steps or trace.configs[-1] != trace.start:
        raise Wrong(
            f"Your run ends in {ring.text(trace.configs[-1])}. It must end where it began. "
            "If it ends with the same privileges, try the same moves again.",
            space_time(trace),
        )


def _must_stabilize(ring: Ring, sizes: range) -> None:
    for n in sizes:
        if not (report := verify(ring.resized(n))).stabilizing:
            witness = report.witness
            picture = (
                space_time(witness) if witness.steps else show(witness.algorithm, witness.start)
            )
            raise Wrong(f"It fails at n = {n}. {report.finding}", picture)


@exercise("2.9")
def repaired_counter(answer: Any) -> None:
    _must_stabilize(k_state(3, 6).replace(bottom=answer), range(3, 7))


@exercise("2.10")
def another_top(answer: Any) -> None:
    dijkstras = three_state(4)
    ring = dijkstras.replace(top=answer)
    if all(
        {(m.process, m.state) for m in ring.moves(c)}
        == {(m.process, m.state) for m in dijkstras.moves(c)}
        for c in ring.configs()
    ):
        raise Wrong("That behaves exactly like Dijkstra's rule.")
    _must_stabilize(ring, range(4, 9))


def _signs(text: Any) -> str:
    """A row of arrows, which may be typed with spaces or with real arrows."""
    if not isinstance(text, str):
        raise Wrong(f"Write a row of arrows as a string, such as '>==<', not {text!r}.")
    return text.translate(str.maketrans("→←–-", "><==", " "))


@exercise("2.11")
def moving_arrows(answer: Any) -> None:
    ring, movers = three_state(7), [2, 0, 5, 1]
    if isinstance(answer, str):
        answer = re.split(r"[,;\s]+", answer.strip())
    rows = parts(answer, *(f"the arrows after process {p} moves" for p in movers))
    configs = run(ring, "0102210", daemon=movers).configs
    for row, mover, before, after in zip(rows, movers, configs, configs[1:]):
        if _signs(row) != kring.arrows(ring, after):
            raise Wrong(
                f"When process {mover} moves, {kring.arrows(ring, before)} does not become {row}. "
                "Only the links beside the mover change. Which of the eight moves is it?",
                kring.arrow_rows(ring, before, weights=False),
            )


@exercise("2.12")
def without_states(answer: Any) -> None:
    for ring in map(three_state, (3, 4, 5)):
        for config in (config for config in ring.configs() if config[0] == 0):
            signs = kring.arrows(ring, config)
            for p in range(ring.n):
                with aside(kring.arrows):
                    given = answer(signs, p)
                can_move = p in ring.privileged(config)
                right = kring.arrows(ring, ring.move(config, p)) if can_move else None
                if (given if given is None else _signs(given)) != right:
                    truth = f"its move leaves {right}" if can_move else "it is not privileged"
                    raise Wrong(
                        f"For {signs} and process {p} you give {given!r}, but {truth}.",
                        kring.arrow_rows(ring, config, weights=False, wrap=True),
                    )


@exercise("2.13")
def all_eight_moves(answer: Any) -> None:
    ring, (start, movers) = three_state(7), parts(answer, "start", "movers")
    if len(movers := processes(movers, ring.n)) > 12:
        raise Wrong(f"Your run has {len(movers)} moves, which is more than 12.")
    trace = _played(ring, start, movers)
    used = {kind_of(ring, config, move) for config, (move,) in zip(trace.configs, trace.history)}
    missing = [f"{kind.name} ({kind.mover})" for kind in kring.move_kinds(ring) if kind not in used]
    if missing:
        raise Wrong(f"Your run lacks: {', '.join(missing)}.", kring.arrow_run(trace, weights=False))


@exercise("2.14")
def period_weights(answer: Any) -> None:
    for ring in map(three_state, (4, 5, 6)):
        trace = verify(ring).witness
        start, movers = ring.text(trace.start), [move.process for (move,) in trace.history]
        starts = [config for config, mover in zip(trace.configs, movers) if mover == 0]
        given = numbers(answer(ring, start, movers))
        if given != [kring.weight(kring.arrows(ring, config)) for config in starts]:
            raise Wrong(
                f"For this run from {start} you give {given}. The periods begin at the purple "
                "lines, just before the bottom moves.",
                space_time(trace, arrows=True, privileges=False, states=False),
            )


@exercise("2.15")
def bottom_kept_waiting(answer: Any) -> None:
    ring, (start, movers) = three_state(6), parts(answer, "start", "movers")
    if 0 in (movers := processes(movers, ring.n)[:40]):
        raise Wrong(f"The bottom moves at step {movers.index(0) + 1}.")
    if (trace := _played(ring, start, movers)).steps < 24:
        raise Wrong(
            f"Your run has {trace.steps} of the 24 moves. Could an arrow have shifted further? "
            "Could a merge, which leaves an arrow, take the place of a cancel?",
            kring.arrow_run(trace, weights=False),
        )


@exercise("2.16")
def tight_period(answer: Any) -> None:
    ring, (start, movers) = three_state(7), parts(answer, "start", "movers")
    if (movers := processes(movers, ring.n)[:40])[:1] != [0] or 0 in movers[1:]:
        raise Wrong("The bottom must make the first move, and no other.")
    trace = _played(ring, start, movers)
    picture = kring.arrow_run(trace, follow=True)
    if 0 not in ring.privileged(trace.configs[-1]):
        raise Wrong("The period is not over: the bottom is not privileged at the end.", picture)
    first, last = (kring.weight(kring.arrows(ring, trace.configs[i])) for i in (0, -1))
    if last != first - 1:
        raise Wrong(
            f"In your period y goes from {first} to {last}. Does the top create an arrow? "
            "Is there just one cancel or right merge?",
            picture,
        )
    # Such a period loses 3 only once, and that is where the boxed arrow ends.
    names = {kind_of(ring, c, move).name for c, (move,) in zip(trace.configs, trace.history)}
    if "cancel" not in names:
        raise Wrong("The boxed arrow ends in a right merge, and not in a cancel.", picture)


@exercise("2.17")
def be_the_enemy(answer: Any) -> None:
    for ring in (three_state(4), k_state(3, 3), k_state(4, 4)):
        enemy = kring.WorstDaemon(ring)
        starts = [config for config in ring.configs() if config[0] == 0]
        for config in sorted(starts, key=lambda config: enemy.steps_left(config) or 0):
            if (most := enemy.steps_left(config) or 0) > 6:  # a plain recursion would be slow
                break
            with aside(kring.WorstDaemon, kring.verify, kring.expected_moves):
                given = answer(ring, config)
            if given != most:
                raise Wrong(
                    f"From {ring.text(config)} on the {ring.name} you give {given!r}, "
                    f"but the enemy can force {most}.",
                    kring.choice_tree(ring, config, enemy.steps_left) if most < 4 else None,
                )


@exercise("2.18")
def lazy_daemon(answer: Any) -> None:
    ring, given, dice = three_state(12), number(answer), Dice(0, "starts")
    starts = [[int(3 * dice.random()) for _ in range(ring.n)] for _ in range(600)]
    runs = [run(ring, start, daemon=lambda _, privileged: min(privileged)) for start in starts]
    mean = sum(trace.steps for trace in runs) / len(runs)
    if abs(given - mean) > 0.13 * mean:  # 10%, and room for the error of this sample
        raise Wrong(
            f"{given:g} is too {'low' if given < mean else 'high'}. Does each run have a new "
            "random start, and your own daemon? Are there a few hundred runs?"
        )


@exercise("2.19")
def wait_for_a_missing_number(answer: Any) -> None:
    for states in (4, 3):
        for config in k_state(4, states).configs():
            missing = set(range(states)) - set(config[1:])
            soonest = min(((number - config[0]) % states for number in missing), default=None)
            if (given := answer(config, states)) != soonest:
                raise Wrong(
                    f"For {config} with {states} states you give {given!r}. The bottom holds "
                    f"{config[0]}, and the missing numbers are {sorted(missing)}."
                )


@exercise("2.20")
def three_stale_numbers(answer: Any) -> None:
    ring, (start, movers) = k_state(5, 5), parts(answer, "start", "movers")
    trace = _played(ring, start, movers := processes(movers, ring.n)[:40])
    steps = [step for step, mover in enumerate(movers, 1) if mover == 0]
    picture = kring.state_rows(trace, wrap=True)
    for step in steps[:3]:
        announced, *others = trace.configs[step]
        if announced not in others:
            raise Wrong(
                f"At step {step} the bottom announces {announced}, which is fresh.", picture
            )
    if len(steps) < 3:
        raise Wrong(f"The bottom makes {len(steps)} of its three moves.", picture)


@exercise("2.21")
def two_signals_at_once(answer: Any) -> None:
    values, flags = (
        "".join(map(str, part)).lower().translate(str.maketrans("↑↓", "ud", " ,"))
        for part in parts(answer, "values", "flags")
    )
    if not re.fullmatch("[01]{4}", values) or not re.fullmatch("[ud]{4}", flags):
        raise Wrong('Give four values and four flags, as in ("0110", "uudd").')
    if flags[0] != "u" or flags[-1] != "d":
        raise Wrong("The bottom's flag is always up, and the top's is always down.")
    config = [int(value) + 2 * (p > 0 and flags[p] == "u") for p, value in enumerate(values)]
    rules = {move.rule for move in kring.four_state(4).moves(config) if move.process == 2}
    if "3a" not in rules:
        raise Wrong("No news points at process 2: its left neighbour has the same value.")
    if "3b" not in rules:
        raise Wrong("No reply points at process 2: it must be up, with the same value as the top.")


@exercise("2.22")
def shifts_run_out(answer: Any) -> None:
    ring, config, shifts = three_state(9), (0, 0, 1, 1, 0, 0, 0, 2, 2), 0
    picture = kring.arrow_rows(ring, config, weights=False)
    while moves := [m for m in ring.moves(config) if "shift" in kind_of(ring, config, m).name]:
        config, shifts = ring.after(config, moves[:1]), shifts + 1
    if (given := number(answer)) < shifts:
        raise Wrong(
            "There can be more. When an arrow shifts, the one behind it can follow.", picture
        )
    if given > shifts:
        raise Wrong("That is too many. An arrow stops on an end link, or behind another.", picture)


@exercise("2.23")
def top_moves_twice(answer: Any) -> None:
    ring = three_state(6)
    if len(movers := processes(answer, ring.n)) > 8:
        raise Wrong(f"Your run has {len(movers)} moves, which is more than 8.")
    trace = _played(ring, "010200", movers)
    if movers.count(5) < 2:
        raise Wrong(
            f"The top makes {movers.count(5)} of its two moves. Compare its neighbours.",
            kring.arrow_run(trace, weights=False, wrap=True),
        )


@exercise("2.24")
def count_the_signals(answer: Any) -> None:
    ring = kring.four_state(5)
    trace = run(ring, (1, 0, 1, 3, 1), daemon=[3, 1, 1])
    moments = ["at the start", "after move 1", "after move 2", "after move 3"]
    for moment, given, config in zip(moments, parts(numbers(answer), *moments), trace.configs):
        if given != len(ring.moves(config)):  # each signal allows one move
            raise Wrong(f"Count again {moment}. Look at each link's values, and then its flags.")
