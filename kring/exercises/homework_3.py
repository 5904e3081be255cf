"""Checks for homework 3: coins and graphs, with each student's own tokens and graph."""

import itertools
from typing import Any, NamedTuple

import kring
from kring import run, show
from kring.exercises import Wrong, exercise, number, numbers
from kring.support.dice import Dice
from kring.support.words import counted, listed

N = 9  # processes in each graph
Link = tuple[int, int]


class Tokens(NamedTuple):
    n: int
    holders: list[int]


class Coloured(NamedTuple):
    links: list[Link]
    colours: str


class Quarrel(NamedTuple):
    links: list[Link]
    pair: Link


def five_tokens(dice: Dice) -> Tokens:
    n = dice.pick([11, 13, 15])
    return Tokens(n, sorted(dice.several(range(n), 5)))


@exercise("H3.1", given=five_tokens)
def place_the_tokens(answer: Any, given: Tokens) -> None:
    ring = kring.herman(given.n)
    if list(theirs := ring.tokens(answer)) != given.holders:
        raise Wrong(f"Your tokens are at {listed(theirs, most=15)}.", show(ring, answer))


def three_tokens(dice: Dice) -> str:
    n = dice.pick([15, 17, 19, 21, 23])
    holders, states = dice.several(range(n), 3), [0]
    for process in range(1, n):
        states.append(states[-1] if process in holders else 1 - states[-1])
    return "".join(map(str, states))


@exercise("H3.2", given=three_tokens)
def expected_steps(answer: Any, start: str) -> None:
    ring = kring.herman(len(start))
    first, second, third = ring.tokens(start)
    a, b, c = second - first, third - second, first + ring.n - third
    if abs(number(answer) - 4 * a * b * c / ring.n) > 0.01:
        why = f"Not {number(answer):g}. Find the three gaps, which must add up to {ring.n}:"
        raise Wrong(why, show(ring, start))


def links(dice: Dice) -> list[Link]:
    """A cycle through every process and three chords, so that four colours are enough."""
    while True:
        order, ends = dice.several(range(N), N), dice.several(range(N), 6)
        pairs = [*itertools.pairwise([*order, order[0]]), *zip(ends[:3], ends[3:])]
        if len(found := {(min(pair), max(pair)) for pair in pairs}) == N + 3:
            return sorted(found)


def _graph(links: list[Link]) -> Any:
    import networkx as nx

    graph = nx.empty_graph(N)
    graph.add_edges_from(links)
    return graph


def badly_coloured(dice: Dice) -> Coloured:
    return Coloured(links(dice), "".join(dice.pick("0011112") for _ in range(N)))


@exercise("H3.3", given=badly_coloured)
def final_colours(answer: Any, given: Coloured) -> None:
    colouring = kring.colouring(_graph(given.links))
    trace = run(colouring, given.colours, daemon=lambda _, privileged: min(privileged))
    theirs = colouring.config(answer)
    if slips := [p for p in range(N) if theirs[p] != trace.configs[-1][p]]:
        raise Wrong(
            f"Process {slips[0]} does not end with colour {theirs[slips[0]]}. Does it still "
            "clash when its turn comes, and what do its neighbours hold then? The start:",
            show(colouring, given.colours),
        )


def quarrel(dice: Dice) -> Quarrel:
    """With a triangle among the pair's neighbours, there might be no answer."""
    while True:
        pair = dice.pick(graph := links(dice))
        near = sorted({p for link in graph if set(link) & set(pair) for p in link} - set(pair))
        trios = itertools.combinations(near, 3)
        if not any(set(itertools.combinations(trio, 2)) <= set(graph) for trio in trios):
            return Quarrel(graph, pair)


@exercise("H3.4", given=quarrel)
def endless_quarrel(answer: Any, given: Quarrel) -> None:
    colouring = kring.colouring(_graph(given.links))
    if (privileged := colouring.privileged(answer)) != given.pair:
        who = listed(privileged, "process", "processes", most=N) if privileged else "nobody"
        raise Wrong(f"In your start {who} can move.", show(colouring, answer))
    # Only the pair can ever move, so within 16 steps their two colours settle or repeat.
    trace = run(colouring, answer, steps=17, daemon="synchronous")
    if trace.legitimate_at is not None:
        why = f"No clash is left after {counted(trace.legitimate_at, 'step')}."
        raise Wrong(why, show(trace))


@exercise("H3.5", given=links)
def smallest_matching(answer: Any, given: list[Link]) -> None:
    ends = numbers(answer if isinstance(answer, str) else [p for pair in answer for p in pair])
    pairs = list(zip(ends[::2], ends[1::2]))
    if len(set(ends)) != 2 * len(pairs):
        raise Wrong("Give a list of pairs, as in [(0, 1), (4, 7)], with no process in two of them.")
    if strangers := [pair for pair in pairs if tuple(sorted(pair)) not in given]:
        raise Wrong(f"Processes {listed(strangers[0])} are not neighbours.")
    partner = dict(pairs) | {b: a for a, b in pairs}
    picture = show(kring.matching(_graph(given)), [partner.get(p, p) for p in range(N)])
    if free := _both_free(given, ends):
        raise Wrong(f"Neighbours {listed(free[0])} are both free, so they can move.", picture)
    for fewer in itertools.combinations(given, len(pairs) - 1):
        matched = [p for pair in fewer for p in pair]
        if len(set(matched)) == len(matched) and not _both_free(given, matched):
            why = f"That is maximal, but fewer pairs will do. One way has the pair {fewer[0]}."
            raise Wrong(why, picture)


def _both_free(links: list[Link], matched: list[int]) -> list[Link]:
    return [link for link in links if set(link).isdisjoint(matched)]
