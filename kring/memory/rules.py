"""What the rules of one process mean. Every tool learns what a process can do from here."""

import math
import numbers
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from kring.memory.purity import CURE, Watch, name_of
from kring.memory.states import State, States

Process = Hashable  # a node of the graph
Rule = Callable[..., Any]  # gives None, a state, a set of states, or {state: probability}
View = tuple[State, ...]  # all that a process reads: its own state, then its neighbours'
Chances = tuple[tuple[State, float], ...]


class Move(NamedTuple):
    """One process firing one rule, and the state that it takes."""

    process: Any
    rule: str
    state: State


class Option(NamedTuple):
    """Something that the daemon can choose. Chance then picks the state, if there are several."""

    rule: str
    chances: Chances


class Menu(NamedTuple):
    """What a process can do, given what it sees, and whether it holds a token."""

    options: tuple[Option, ...]
    token: bool


def odds(options: Sequence[Option]) -> list[tuple[str, State, float]]:
    """(rule, state, probability), when first a rule and then one of its options is drawn evenly."""
    offers = Counter(option.rule for option in options)
    return [
        (rule, state, chance / offers[rule] / len(offers))
        for rule, chances in options
        for state, chance in chances
    ]


def key_of(result: Any) -> Any:
    """Something hashable that stands for `result`, and tells True from 1."""
    if result is None or type(result) is int:
        return result
    if isinstance(result, Mapping):
        return Mapping, tuple(zip(map(key_of, result), map(key_of, result.values())))
    if isinstance(result, Set):
        return type(result), frozenset(map(key_of, result))
    key = type(result), result
    try:
        hash(key)
    except TypeError:  # no answer at all, as the menu will say
        return object()
    return key


class Rules:
    """Some rules with their labels, and the function, if any, that says who holds a token."""

    def __init__(self, rules: Any, token: Rule | None, name: str, number: str = "") -> None:
        self.rules = tuple(rules) if isinstance(rules, Iterable) else (rules,)
        if not all(map(callable, self.rules)):
            raise TypeError(f"{name} must be a list of functions, not {rules!r}")
        if token is not None and not callable(token):
            raise TypeError(f"token must be a function that takes what a rule takes, not {token!r}")
        self.labels, self.token = _labels(self.rules, number), token
        self.functions = self.rules if token is None else (*self.rules, token)
        self.watch = Watch(self.functions)


def _labels(rules: Sequence[Rule], number: str) -> list[str]:
    """A function called rule_3a is rule "3a". Others go by their names or are numbered; on a
    ring they are numbered by role, as Dijkstra's are."""
    named = [re.fullmatch(r"rule_?(\w{1,3})", name_of(rule)) for rule in rules]
    labels = [match[1] for match in named if match]
    if len(set(labels)) == len(rules):
        return labels
    if not number:
        names = [name_of(rule) for rule in rules]
        clear = len(set(names)) == len(names) and "<lambda>" not in names
        return names if clear else [str(i + 1) for i in range(len(rules))]
    return [number + chr(ord("a") + i) for i in range(len(rules))] if rules[1:] else [number]


class Role:
    """The rules as one process follows them. `domains` has the States of each part of a view."""

    second_opinions = 60  # calls of each rule that a table makes again, to see that they agree

    def __init__(
        self, rules: Rules, domains: Sequence[States], me: Process, neighbours: Sequence[Process]
    ) -> None:
        self.rules, self.domains, self.me, self.neighbours = rules, domains, me, neighbours
        self.states = domains[0]
        self.known: dict[tuple[Any, ...], Menu] = {}  # by what the functions returned

    def arguments(self, view: View) -> tuple[Any, ...]:
        return self.me, view[0], dict(zip(self.neighbours, view[1:]))

    def culprit(self, function: Rule, view: View) -> str:
        me, own, neighbours = self.arguments(view)
        return f"the rule {name_of(function)}(me={me!r}, own={own!r}, neighbours={neighbours})"

    def menu(self, view: View) -> Menu:
        """Each rule is asked twice. An answer not met before is checked and interpreted."""
        functions, before = self.rules.functions, self.rules.watch.positions()
        results = [self.ask(function, view) for function in functions]
        self.rules.watch.check(before)
        key = tuple(map(key_of, results))
        if key not in self.known:
            self.known[key] = self.menu_from(results, view)
        for function, result in zip(functions, results):
            self.confirm(function, view, result, self.ask(function, view))
        return self.known[key]

    def ask(self, function: Rule, view: View) -> Any:
        try:
            return function(*self.arguments(view))
        except Exception as error:
            complaint = f"{self.culprit(function, view)} raised {error!r}."
            if isinstance(error, TypeError):
                complaint += " A rule takes those three arguments."
            raise ValueError(complaint) from error

    def ask_all(self, function: Rule, own: State, surroundings: Iterable[View]) -> list[Any]:
        """`ask`, for many states of the neighbours."""
        me, names = self.me, self.neighbours
        return [function(me, own, dict(zip(names, around))) for around in surroundings]

    def confirm(self, function: Rule, view: View, first: Any, second: Any) -> None:
        if first != second:
            culprit = self.culprit(function, view)
            raise ValueError(f"{culprit} returned {first!r} once, and then {second!r}. {CURE}")

    def menu_from(self, results: Sequence[Any], view: View) -> Menu:
        """The menu, given what each of the functions returned."""
        options = []
        for label, rule, result in zip(self.rules.labels, self.rules.rules, results):
            if result is not None:
                try:
                    options += [Option(label, chances) for chances in self._meaning(result)]
                except ValueError as error:
                    culprit = self.culprit(rule, view)
                    raise ValueError(f"{culprit} returned {result!r}, but {error}") from None
        return Menu(tuple(options), bool(results[-1] if self.rules.token else options))

    def _meaning(self, result: Any) -> list[Chances]:
        if isinstance(result, Mapping):
            return [self._coin(result)]
        if isinstance(result, Set) and result not in self.states:
            choices = sorted(map(self._state, result), key=self.states.number.__getitem__)
            return [((state, 1.0),) for state in choices]
        return [((self._state(result), 1.0),)]

    def _coin(self, chances: Mapping[State, Any]) -> Chances:
        if not all(isinstance(p, numbers.Real) and 0 <= float(p) <= 1 for p in chances.values()):
            raise ValueError("a probability is a number from 0 to 1.")
        if abs((total := math.fsum(chances.values())) - 1) > 1e-9:
            raise ValueError(
                f"the probabilities sum to {total:.10g}, not 1. Write a third as 1 / 3, and mind "
                "that a dict keeps only one of two equal states."
            )
        sides = [(self._state(state), float(p) / total) for state, p in chances.items() if p]
        return tuple(sorted(sides, key=lambda side: self.states.number[side[0]]))

    def _state(self, value: Any) -> State:
        if value in self.states:
            return self.states.values[self.states.number[value]]
        if self.states.counting and type(value) is int:
            hint = f"Did you forget `% {len(self.states)}`, or a `min` or `max` to stop at the end?"
        else:
            hint = "Return a state, a set of states, a dict of their probabilities, or None."
        raise ValueError(f"a state here is {self.states}. {hint}")
