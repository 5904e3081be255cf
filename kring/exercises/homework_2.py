"""Checks for homework 2: the K trees, with each student's own sizes, failures and requests."""

from typing import Any, NamedTuple

from kring import KTree, Simulation, sequence_chart, show, simulate
from kring.exercises import Wrong, exercise, numbers
from kring.support.dice import Dice
from kring.support.words import listed


class Failures(NamedTuple):
    n: int
    k: int
    sites: list[int]
    links: list[tuple[int, int]]


class Script(NamedTuple):
    n: int
    k: int
    requests: list[tuple[float, int]]


class Goal(NamedTuple):
    n: int
    k: int
    tokens: list[int]


def failures(dice: Dice) -> Failures:
    tree = KTree(24 + dice.below(12), 4 + dice.below(3))
    root, *others = dice.several(tree.roots, 3)
    member = dice.pick(tree.trees[others[0]][1:])
    links = [(r, dice.pick(tree.trees[r][1:])) for r in others]
    return Failures(tree.n, tree.k, [root, member], [*links, (others[1], tree.right(others[1]))])


@exercise("H2.1", given=failures)
def cut_off(answer: Any, given: Failures) -> None:
    tree = KTree(given.n, given.k)
    if slips := set(numbers(answer)) ^ set(tree.cut_off(given.sites, given.links)):
        why = f"Look again at site {min(slips)}: is it working, and can it reach a token?"
        raise Wrong(f"{why} This is the structure before anything fails.", show(tree))


def _run(n: int, k: int, requests: Any) -> Simulation:
    return simulate(KTree(n, k), requests=requests, delay=0.01, duration=2.5)


def _tokens(sim: Simulation) -> list[int]:
    """How many each root holds in the end."""
    free = dict.fromkeys(sim.tree.roots, 1)
    for event in sim.events:
        if event.site in free:
            free[event.site] = event.after.free
    return list(free.values())


def script(dice: Dice) -> Script:
    """Three bursts of requests. Each is served at once, and over before the next begins."""
    while True:
        tree = KTree(20 + dice.below(8), 4 + dice.below(2))
        requests = []
        for start, size in [(0, 3), (10, 2), (20, 2)]:
            crowd = [site for root in dice.several(tree.roots, 2) for site in tree.trees[root]]
            requests += [(start + i, site) for i, site in enumerate(dice.several(crowd, size))]
        if _tokens(_run(tree.n, tree.k, requests)).count(0) >= 2:
            return Script(tree.n, tree.k, list(requests))


@exercise("H2.2", given=script)
def message_costs(answer: Any, given: Script) -> None:
    if len(costs := numbers(answer)) != len(given.requests):
        raise Wrong(f"Give {len(given.requests)} numbers, one for each request.")
    before = _run(given.n, given.k, [])
    for i, (time, site) in enumerate(given.requests):
        after = _run(given.n, given.k, given.requests[: i + 1])
        if len(after.messages) - len(before.messages) != costs[i]:
            raise Wrong(
                f"The request of site {site}, at time {time}, does not cost {costs[i]}. By then "
                f"the roots hold {listed(_tokens(before))} tokens. Which of those are in use?"
            )
        before = after


@exercise("H2.3", given=script)
def final_tokens(answer: Any, given: Script) -> None:
    if len(tokens := numbers(answer)) != given.k or sum(tokens) != given.k:
        raise Wrong(f"Give a number for each of the {given.k} roots. No token is made or lost.")
    if tokens != _tokens(_run(given.n, given.k, given.requests)):
        first = _run(given.n, given.k, given.requests[:3])
        why = "They do not end there. Here are your first three requests: carry on from them."
        raise Wrong(why, sequence_chart(first))


def goal(dice: Dice) -> Goal:
    while True:
        n, k = 40 + dice.below(10), 7 + dice.below(2)
        requests = [
            (i + 10 * (i // 3), site + 1) for i, site in enumerate(dice.several(range(n), 8))
        ]
        if (tokens := _tokens(_run(n, k, requests))).count(0) >= 3:
            return Goal(n, k, tokens)


@exercise("H2.4", given=goal)
def herd_the_tokens(answer: Any, given: Goal) -> None:
    sim = _run(given.n, given.k, answer)
    if len(sim.entries) > 20:
        raise Wrong(f"That is {len(sim.entries)} requests. Use at most 20.")
    if (tokens := _tokens(sim)) != given.tokens:
        raise Wrong(f"The roots end with {tokens} tokens, not {given.tokens}.", show(sim))
