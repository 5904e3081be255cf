"""Checks for sheet 4: coins and graphs."""

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import kring
from kring import Algorithm, Ring, film_strip, herman, run, show, verify
from kring.exercises import Wrong, aside, exercise, number, numbers, parts
from kring.support.words import counted, listed

if TYPE_CHECKING:
    from networkx import Graph


@exercise("4.1")
def one_step(answer: Any) -> None:
    ring, coins = herman(7), iter([0, 0, 1])
    before = ring.config("0011101")
    for p, bit in enumerate(ring.config(answer)):
        holds = p in ring.tokens(before)
        if bit != (next(coins) if holds else before[p - 1]):
            does = (
                "holds a token, so it takes what its coin shows"
                if holds
                else "has no token, so it copies its left neighbour's old bit"
            )
            raise Wrong(f"Look again at process {p}. It {does}.", show(ring, before))


def rule_1(left: int, own: int, right: int) -> int | None:
    return 1 - own if own == left else None


@exercise("4.2")
def keep_apart(answer: Any) -> None:
    for n in (5, 7, 9):
        ring = Ring(n, 2, [rule_1], [rule_1], [rule_1])
        for config in ring.configs():
            if 3 <= len(privileged := ring.privileged(config)) < n:
                with aside(kring.WorstDaemon, verify):
                    mover = answer(config, privileged)
                did = f"In {ring.text(config)} your daemon returns {mover!r}"
                if mover not in privileged:
                    raise Wrong(f"{did}, which is not a privileged process.", show(ring, config))
                trace = run(ring, config, daemon=[mover])
                if trace.privileges[1] < len(privileged):
                    raise Wrong(f"{did}, and two tokens vanish.", film_strip(trace))


@exercise("4.3")
def exactly_28(answer: Any) -> None:
    ring = herman(15)
    if len(tokens := ring.tokens(answer)) != 3:
        why = f"That has {counted(len(tokens), 'token')}, not three. They are red in the picture."
        raise Wrong(why, show(ring, answer))
    gaps = [(q - p) % ring.n for p, q in itertools.pairwise([*tokens, tokens[0]])]
    if (steps := 4 * math.prod(gaps) / ring.n) != 28:
        raise Wrong(f"Gaps of {listed(gaps)} take {steps:.2f} steps.", show(ring, answer))


@exercise("4.4")
def any_bias(answer: Any) -> None:
    for p in (0.5, 0.3, 0.9, 0.137):
        with aside(kring.expected_moves, kring.sample):
            given = number(answer(p))
        exact = kring.expected_moves(herman(3, p), daemon="synchronous", count="steps").at("000")
        if not math.isclose(given, exact, rel_tol=1e-6):
            raise Wrong(
                f"For p = {p} you give {given:.4f}, but it takes {exact:.4f} steps. "
                "Find the chance f that all three coins agree, and then solve E = 1 + f × E."
            )


@exercise("4.6")
def matching_by_hand(answer: Any) -> None:
    if not isinstance(answer, dict):
        raise Wrong('Give a dictionary, as in {"X": "accept", "Y": "propose"}.')
    matching, pointers = kring.matching(_graph(itertools.pairwise("ABCDEFG"))), "BCCDFEF"
    given = {str(name).strip().upper(): str(rule).strip().lower() for name, rule in answer.items()}
    rules = {move.process: move.rule for move in matching.moves(pointers)}
    for process in sorted({*given, *"ABCDEFG"}):
        if given.get(process) != rules.get(process):
            why = f"cannot {given[process]}" if process in given else "can move too"
            picture = show(matching, pointers, privileges=False)
            raise Wrong(f"{process} {why}. Try each of the three guards on it.", picture)


def _letters(answer: Any) -> list[str]:
    """Names of one letter, whether in a list or in text, and whatever stands between them."""
    return [letter.upper() for letter in "".join(map("".join, answer)) if letter.isalpha()]


def _links(answer: Any) -> list[tuple[str, str]]:
    letters = _letters(answer)
    if not letters or len(letters) % 2:
        raise Wrong('Write each as two letters, as in ["AB", "CD"].')
    return list(zip(letters[::2], letters[1::2]))


def _graph(links: Any) -> "Graph":
    import networkx as nx

    return nx.Graph(list(links))


@exercise("4.7")
def wasteful_colouring(answer: Any) -> None:
    from networkx import is_tree

    links, movers = parts(answer, "links", "movers")
    graph = _graph(_links(links))
    if len(graph) > 6 or not is_tree(graph):
        raise Wrong("The links must join at most six processes in one piece, with no circle.")
    trace = run(kring.colouring(graph, 6), [0] * len(graph), daemon=_letters(movers))
    if 3 not in trace.configs[-1]:
        why = f"Your largest colour is {max(trace.configs[-1])}."
        why += " Somebody needs three neighbours, with colours 0, 1 and 2, before it moves."
        raise Wrong(why, film_strip(trace))


@exercise("4.8")
def poorest_matching(answer: Any) -> None:
    line = _graph(itertools.pairwise("ABCDEFGHIJ"))
    matching, pairs = kring.matching(line), _links(answer)
    pointers = {process: process for process in line}
    for a, b in pairs:
        if not line.has_edge(a, b):
            raise Wrong(f"{a} and {b} are not neighbours in the line from A to J.")
        if (pointers[a], pointers[b]) != (a, b):
            raise Wrong(f"{a} or {b} has a partner already.")
        pointers |= {a: b, b: a}
    if awake := matching.privileged(pointers):
        raise Wrong(f"That is not silent: {listed(awake)} can propose.", show(matching, pointers))
    # Free processes need a pair between them, so k pairs serve at most 3k + 1 processes.
    if 3 * (len(pairs) - 1) + 1 >= len(line):
        raise Wrong(
            f"That is silent, but fewer than {len(pairs)} will do.", show(matching, pointers)
        )


def _three_steps(answer: Any, algorithm: Algorithm, start: str, question: str) -> None:
    """The answer lists what three synchronous steps make of `start`."""
    configs = run(algorithm, start, steps=3, daemon="synchronous").configs
    for step, given in enumerate(parts(answer, *[f"after step {i}" for i in (1, 2, 3)]), start=1):
        for process, theirs, right in zip("ABCDE", algorithm.config(given), configs[step]):
            if theirs != right:
                raise Wrong(
                    f"After step {step}, process {process} does not hold {theirs}. {question}",
                    show(algorithm, configs[step - 1], privileges=False),
                )


def _distances(links: Any) -> Algorithm:
    """Lesson 15's numbers, without the parents."""

    def distance(me: str, own: int, neighbours: dict[str, int]) -> int | None:
        should_be = 0 if me == "A" else min(min(neighbours.values()) + 1, 9)
        return should_be if own != should_be else None

    return Algorithm(_graph(links), range(10), [distance], "silent")


@exercise("4.9")
def distances_by_hand(answer: Any) -> None:
    line = _distances(itertools.pairwise("ABCDE"))
    _three_steps(answer, line, "03012", "What do its neighbours hold here, before that step?")


@exercise("4.10")
def clocks_by_hand(answer: Any) -> None:
    clocks = kring.unison(_graph(itertools.pairwise("ABCDE")), period=7)
    question = "What is the smallest clock that it sees here, its own included?"
    _three_steps(answer, clocks, "66652", question)


def _must_settle(rule: Any, graph: "Graph", flaw: Callable[["Graph", Any], str]) -> None:
    """With states 0 to 3 it falls silent under any daemon, and only where `flaw` finds none."""
    algorithm = Algorithm(graph, range(4), rule, "silent")
    report = verify(algorithm, "distributed")
    if report.coins:
        raise Wrong("Do without a coin: return one state, or None.")
    if not report.stabilizing:
        why = "It can run for ever: the daemon can repeat these steps."
        if (witness := report.witness).configs[0] == witness.configs[1]:
            why += " Returning your own state counts as a move: return None to stay still."
        raise Wrong(why, film_strip(witness, last=min(witness.steps, 11)))
    for config in algorithm.configs():
        still = not any(algorithm.menu(config, i).options for i in range(algorithm.n))
        if still and (found := flaw(graph, dict(zip(graph, config)))):
            raise Wrong(f"Here nobody can move, but {found}.", show(algorithm, config))


def _clash(graph: "Graph", colours: dict[str, int]) -> str:
    clashes = (f"{a} and {b} share a colour" for a, b in graph.edges if colours[a] == colours[b])
    return next(clashes, "")


@exercise("4.11")
def colouring_under_any_daemon(answer: Any) -> None:
    for links in ("AB", "AC CB", "AE EI", "HC HE CE CJ EA JA", "BD BF BG DF DG FG"):
        _must_settle(answer, _graph(links.split()), _clash)


def _wrong_layer(tree: "Graph", layers: dict[str, int]) -> str:
    left, layer = tree.copy(), 0
    while leaves := [process for process, degree in left.degree if degree <= 1]:
        if wrong := [leaf for leaf in leaves if layers[leaf] != layer]:
            return f"{wrong[0]} is in layer {layer}"
        left.remove_nodes_from(leaves)
        layer += 1
    return ""


@exercise("4.12")
def middle_of_a_tree(answer: Any) -> None:
    # kring's own advice for a state that is too large, to wrap it round, would mislead here.
    if isinstance(new := answer("B", 0, {"A": 3, "C": 3}), int) and new > 3:
        raise Wrong(f"Between two 3s your rule returns {new}. Make it stop at 3.")
    for links in (
        "AB",
        "AB BC",
        "AB BC CD DE",
        "AB BC CD DE EF",
        "AB BC CD DE BF",
        "AB BC CD DE CF",
    ):
        _must_settle(answer, _graph(links.split()), _wrong_layer)


@exercise("4.14")
def one_fault_spoils_all(answer: Any) -> None:
    start, movers = parts(answer, "configuration", "movers")
    house = _distances(["AB", "AC", "BC", "BD", "CE", "DE"])

    def right(config: Any) -> list[str]:
        return [
            p for p, held, distance in zip("ABCDE", config, (0, 1, 1, 2, 2)) if held == distance
        ]

    if (changed := 5 - len(right(house.config(start)))) != 1:
        raise Wrong(f"Your fault changes {counted(changed, 'number')} of 01122, not one.")
    trace = run(house, start, daemon=_letters(movers))
    if spared := right(trace.configs[-1]):
        why = f"That ends in {house.text(trace.configs[-1])}, which is right at {listed(spared)}."
        raise Wrong(why, film_strip(trace, first=max(0, trace.steps - 7)))


@exercise("4.15")
def too_long_a_line(answer: Any) -> None:
    clocks = kring.unison(_graph(itertools.pairwise("ABCDEFG")), period=10)
    configs = [clocks.config(answer)]
    while configs[-1] not in configs[:-1]:
        if len(set(configs[-1])) == 1:
            steps = " → ".join(map(clocks.text, configs))
            raise Wrong(f"The clocks agree after {counted(len(configs) - 1, 'step')}: {steps}.")
        configs.append(run(clocks, configs[-1], steps=1, daemon="synchronous").configs[1])


@exercise("4.16")
def choose_the_coins(answer: Any) -> None:
    ring = herman(7)
    configs = [ring.config(c) for c in ("0011001", *parts(answer, "after step 1", "after step 2"))]
    for step, (before, after) in enumerate(itertools.pairwise(configs), start=1):
        for p in range(ring.n):
            if p not in ring.tokens(before) and after[p] != before[p - 1]:
                why = f"Before step {step}, process {p} has no token, so it must copy the "
                raise Wrong(f"{why}{before[p - 1]} on its left.", show(ring, before))
    if len(tokens := ring.tokens(configs[-1])) != 1:
        why = f"Those steps are possible, but they leave tokens at {listed(tokens)}."
        raise Wrong(why, show(ring, configs[-1]))


@exercise("4.17")
def write_a_goal(answer: Any) -> None:
    for config in itertools.product(range(4), repeat=4):
        jumps = [f"{a} and {b}" for a, b in itertools.pairwise(config) if abs(a - b) > 1]
        if (given := answer(config)) != (not jumps):
            why = f"{jumps[0]} stand side by side, and" if jumps else "no two neighbours"
            raise Wrong(f"For {config} you return {given!r}, but {why} differ by more than 1.")


@exercise("4.18")
def how_many_hours(answer: Any) -> None:
    furthest = {"the line": 5, "the ring": 3, "the house": 2}
    for (graph, d), given in zip(furthest.items(), parts(numbers(answer), *furthest)):
        if given != 2 * d + 1:
            raise Wrong(
                f"Look again at {graph}. Count links by the shortest route between the two "
                "processes that are furthest apart, and remember that 0 is an hour too."
            )


@exercise("4.19")
def flags(answer: Any) -> None:
    if not isinstance(answer, Algorithm):
        raise Wrong("Give the whole algorithm, as made by kring.Algorithm.")
    links = {frozenset(link) for link in answer.graph.edges}
    if answer.graph.is_directed() or links != {frozenset("AB"), frozenset("BC")} or answer.n != 3:
        raise Wrong('The graph must be the line nx.Graph(["AB", "BC"]).')
    if any(set(domain.values) != {0, 1} for domain in answer.domains):
        raise Wrong("The states must be [0, 1].")
    for config in answer.configs():
        a, b, c = (config[answer.index[name]] for name in "ABC")
        if (said := answer.legitimate(config)) != (a != b != c):
            why = "two neighbours are equal" if said else "all neighbours differ"
            raise Wrong(f"Your goal says {said} for {config}, but there {why}.")
    report = verify(answer, "distributed")
    if report.coins:
        raise Wrong("Do without a coin.")
    if not report.stabilizing:
        raise Wrong(report.finding, film_strip(report.witness))
