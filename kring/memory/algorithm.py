"""Processes on a graph, defined by their rules."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from kring.memory.goal import Config, Goal
from kring.memory.rules import Menu, Move, Option, Process, Role, Rule, Rules
from kring.memory.states import State, States, written
from kring.memory.tables import Table, tabulate
from kring.support.dice import Dice
from kring.support.inputs import TooBig, one_of
from kring.support.words import counted, listed

if TYPE_CHECKING:
    import networkx as nx

MAX_PROCESSES = 10_000
LOOKS = ("text", "colours", "pointers")
DEFINING = ("graph", "n", "states", "end_states", "rules", "bottom", "middle", "top", "token")
Look = str | Callable[[Any, State], object]


class Sealed(type):
    """The tools read an algorithm's rules, not its methods, so they would miss an override."""

    def __init__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> None:
        super().__init__(name, bases, members)
        ours = [base for base in cls.__mro__ if base.__module__.startswith("kring.")]
        for member in (*dir(ours[0]), *DEFINING):
            if member[0] != "_" and getattr(cls, member, 0) is not getattr(ours[0], member, 0):
                _refuse(member)

    def __setattr__(cls, member: str, value: Any) -> None:
        _refuse(member)


def _refuse(member: str) -> NoReturn:
    raise TypeError(
        f"`{member}` cannot be overridden or assigned: the checker would not see it. Give the "
        "rules, legitimate= and token= as arguments, for instance ring.replace(legitimate=...)."
    )


class Algorithm(metaclass=Sealed):
    """A process on each node of `graph`. In a directed graph, a process reads its predecessors.

    A rule takes (me, own, neighbours), where `neighbours` is {process: its state}. It returns None
    if its guard is false, or a state, or a set of states (the daemon chooses), or a dict from
    states to probabilities (chance chooses). `states` is a collection, or a function from a
    process to one. `legitimate` is "silent", "one token" or a function of the configuration.
    `token` takes what a rule takes; without it, whoever can move holds a token.
    `look` is "text", "colours", "pointers", or a function from (process, state) to a label.

    >>> import networkx as nx
    >>> def spread(me, own, neighbours):
    ...     return 1 if own == 0 and 1 in neighbours.values() else None
    >>> rumour = Algorithm(nx.path_graph("abc"), [0, 1], [spread], legitimate="silent")
    >>> rumour.privileged("100"), rumour.move("100", "b")
    (('b',), (1, 1, 0))
    """

    def __init__(
        self,
        graph: "nx.Graph",
        states: Iterable[State] | Callable[[Any], Iterable[State]],
        rules: Rule | Iterable[Rule],
        legitimate: str | Callable[[Config], Any] | None = None,
        name: str = "algorithm",
        token: Rule | None = None,
        look: Look = "text",
    ) -> None:
        self.graph = frozen_copy(graph)
        book = Rules(rules, token, "rules")
        shared = None if callable(states) else States(states)
        domain = {p: States(states(p)) if callable(states) else shared for p in graph}
        readable = graph.pred if graph.is_directed() else graph.adj
        sees = {p: [q for q in readable[p] if q != p] for p in graph}
        roles = [Role(book, [domain[q] for q in (p, *sees[p])], p, sees[p]) for p in graph]  # type: ignore[misc]
        self.rules, self.states = book.rules, shared.values if shared else states
        self._assemble(sees, roles, legitimate, name, token, look)
        self._try_out()

    def _assemble(
        self,
        sees: Mapping[Any, Iterable[Any]],
        roles: Sequence[Role],
        legitimate: Any,
        name: str,
        token: Rule | None,
        look: Look,
    ) -> None:
        """Inside the tools a process goes by its `index`, its place in `processes`."""
        self.processes, self.n, self.roles = tuple(sees), len(sees), tuple(roles)
        self.index = {process: i for i, process in enumerate(sees)}
        self.seen = tuple((i, *(self.index[q] for q in sees[p])) for i, p in enumerate(sees))
        self.domains = tuple(role.states for role in roles)
        self.sizes = tuple(map(len, self.domains))
        self.goal, self.token = Goal(legitimate, token is not None), token
        self.name, self.look = str(name), look if callable(look) else one_of(look, "look", LOOKS)

    def _try_out(self) -> None:
        """Most slips in a rule show at once, on a few views picked at random."""
        dice = Dice(0)
        for role in itertools.islice(itertools.cycle(dice.several(self.roles, 60)), 60):
            role.menu(tuple(dice.pick(domain.values) for domain in role.domains))
            role.known.clear()  # so that each is asked twice

    def __setattr__(self, member: str, value: Any) -> None:
        if (member in DEFINING and member in vars(self)) or callable(
            getattr(Algorithm, member, None)
        ):
            _refuse(member)
        super().__setattr__(member, value)

    def __repr__(self) -> str:
        return f"<{self.name}: {counted(self.n, 'process', 'processes')}>"

    def replace(self, **changes: Any) -> "Algorithm":
        """The same algorithm with some of the arguments that made it changed."""
        kept = {name: getattr(self, name) for name in ("graph", "states", "rules")}
        return Algorithm(**self._settings(changes) | kept | changes)

    def _settings(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """What `replace` keeps in any case. With other rules, it is no longer what it was named."""
        kept = {"legitimate": self.goal.test or self.goal.kind, "token": self.token}
        named = {"name": self.name} if changes.keys() <= {"graph", "n", "look"} else {}
        return kept | named | {"look": self.look}

    # Configurations.

    def config(self, states: Any) -> Config:
        """Check a configuration given as a tuple, list, array, dict or text, and return a tuple."""
        if isinstance(states, str):
            states = self._read(states)
        elif isinstance(states, Mapping):
            if missing := [p for p in self.processes if p not in states]:
                raise ValueError(f"give a state for {listed(missing, 'process', 'processes')} too")
            states = [states[p] for p in sorted(states, key=self.locate)]
        elif type(states) is int:  # which has lost any zeros that it began with
            raise TypeError(f"put the configuration in quotes, as in '12222': you gave {states}")
        elif not isinstance(states, Sequence | np.ndarray):
            raise TypeError(
                f"a configuration is a tuple, list or text such as '12222', or a dict: {states!r}"
            )
        if len(states) != self.n:
            raise ValueError(
                f"this {self.name} has {self.n} processes: give {self.n} states, not {len(states)}"
            )
        return tuple(
            domain.checked(state, f"the state of process {process!r}")
            for process, domain, state in zip(self.processes, self.domains, states)
        )

    def _read(self, text: str) -> list[State]:
        words = text.split()
        if len(words) != self.n or not all(w in d.spelled for w, d in zip(words, self.domains)):
            words = re.findall(r"[^\s,;()\[\]]+", text)
        if len(words) != self.n and (self._terse or len(words) == 1):
            words = list("".join(words))  # one character a state
        known = {word for domain in set(self.domains) for word in domain.spelled}
        if not all(word in known or word.isdecimal() for word in words):
            example = self.text([domain.values[0] for domain in self.domains[:12]])
            raise ValueError(f"cannot read {text!r}: write states as in {example!r}")
        return [
            domain.spelled.get(word, int(word) if word.isdecimal() else word)
            for word, domain in zip(words, itertools.cycle(self.domains))
        ]

    @cached_property
    def _terse(self) -> bool:
        return all(len(word) == 1 for domain in set(self.domains) for word in domain.spelled)

    def text(self, config: Sequence[State]) -> str:
        """A configuration as the lessons write it, such as '12222'."""
        return ("" if self._terse else " ").join(map(written, config))

    def configs(self) -> Iterable[Config]:
        """Every configuration, one at a time."""
        return itertools.product(*(domain.values for domain in self.domains))

    # Processes.

    def locate(self, process: Any, name: str = "process") -> int:
        """The index of `process`, or an error saying which there are."""
        return self._names.number[self._names.checked(process, name)]

    @cached_property
    def _names(self) -> States:
        return States(self.processes)

    def has_process(self, thing: Any) -> bool:
        return thing in self._names

    @cached_property
    def readers(self) -> tuple[set[int], ...]:
        """For each index, those whose view it is part of: all whose guards its move can change."""
        readers = tuple(set[int]() for _ in self.seen)
        for i, seen in enumerate(self.seen):
            for j in seen:
                readers[j].add(i)
        return readers

    # Moves.

    def menu(self, config: Sequence[State], i: int) -> Menu:
        """What the process with index `i` can do. The inner loop of runs, so it checks nothing."""
        return self.roles[i].menu(tuple([config[j] for j in self.seen[i]]))

    def table(self, i: int) -> Table:
        """The same for every view."""
        return tabulate(self.roles[i])

    def _menus(self, config: Any) -> dict[Process, Menu]:
        config = self.config(config)
        return {process: self.menu(config, i) for i, process in enumerate(self.processes)}

    def moves(self, config: Any) -> list[Move]:
        """Every move that is possible in `config`, with one for each side of a coin."""
        return [
            move for p, menu in self._menus(config).items() for move in moves_in(p, menu.options)
        ]

    def privileged(self, config: Any) -> tuple[Any, ...]:
        """The processes with a true guard."""
        return tuple(process for process, menu in self._menus(config).items() if menu.options)

    def tokens(self, config: Any) -> tuple[Any, ...]:
        """The processes that hold a token: the privileged ones, unless token= says otherwise."""
        return tuple(process for process, menu in self._menus(config).items() if menu.token)

    def legitimate(self, config: Any) -> bool:
        """Does `config` meet the goal?"""
        if self.goal.test:
            return self.goal.passes(self.config(config))
        menus = self._menus(config).values()
        return self.goal.counted(sum(bool(m.options) for m in menus), sum(m.token for m in menus))

    def options(self, config: Sequence[State], i: int, rule: str | None = None) -> list[Option]:
        """The options at index `i`, by `rule` if one is named, or an error saying who can move."""
        process, options = self.processes[i], self.menu(config, i).options
        if not options:
            others = self.privileged(config)
            cure = (
                f"choose from {listed(others, 'process', 'processes')}" if others else "nobody is"
            )
            raise ValueError(f"process {process} is not privileged in {self.text(config)}: {cure}")
        if rule is not None and str(rule) not in (labels := {o.rule: 0 for o in options}):
            raise ValueError(f"process {process} can fire {listed(labels, 'rule')}, not {rule}")
        return [option for option in options if rule is None or option.rule == str(rule)]

    def move(self, config: Any, process: Any, rule: str | None = None) -> Config:
        """The configuration after `process` moves. If that can end in several ways, name the rule,
        or give one of `moves(config)` in place of the process."""
        config = self.config(config)
        if isinstance(process, Move) and process in self.moves(config):
            return self.after(config, [process])
        i = self.locate(process)
        moves = moves_in(self.processes[i], self.options(config, i, rule))
        if len({move.state for move in moves}) > 1:
            ways = listed(f"{move.state!r} by rule {move.rule}" for move in moves)
            raise ValueError(
                f"process {process} can take the states {ways}: choose one, by rule= or "
                "by giving one of .moves(config) in place of the process"
            )
        return self.after(config, moves[:1])

    def after(self, config: Sequence[State], moves: Iterable[Any]) -> Config:
        """The configuration once all of these moves, or faults, have happened together."""
        states = list(config)
        for move in moves:
            states[self.index[move.process]] = move.state
        return tuple(states)


def moves_in(process: Process, options: Iterable[Option]) -> list[Move]:
    return [Move(process, rule, state) for rule, chances in options for state, _ in chances]


def frozen_copy(graph: Any) -> "nx.Graph":
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise TypeError(f"expected a networkx graph, such as nx.cycle_graph(5), not {graph!r}")
    if not graph:
        raise ValueError("the graph has no nodes, so there are no processes")
    if len(graph) > MAX_PROCESSES:
        raise TooBig(f"an algorithm has at most {MAX_PROCESSES:,} processes, not {len(graph):,}")
    return nx.freeze(graph.copy())


def check_algorithm(thing: Any) -> None:
    if not isinstance(thing, Algorithm):
        raise TypeError(
            f"expected a ring, such as kring.three_state(5), or a kring.Algorithm, not {thing!r}"
        )
