"""A deliberately naive ring checker. It calls the rules directly, and shares no code with kring."""

import itertools
import random

import networkx as nx
import numpy as np


def options(ring, config):
    """For each privileged process, the result of each rule that holds."""
    n, rules = ring.n, [ring.bottom, *[ring.middle] * (ring.n - 2), ring.top]
    results = {
        p: [rule(config[p - 1], config[p], config[(p + 1) % n]) for rule in rules[p]]
        for p in range(n)
    }
    results = {p: [new for new in news if new is not None] for p, news in results.items()}
    return {p: news for p, news in results.items() if news}


def successors(ring, config, daemon):
    choices = options(ring, config)
    sizes = {"central": [1], "distributed": range(1, ring.n + 1), "synchronous": [len(choices)]}
    for size in filter(None, sizes[daemon]):
        for movers in itertools.combinations(choices, size):
            for news in itertools.product(*(choices[p] for p in movers)):
                changed = dict(zip(movers, news))
                yield tuple(changed.get(p, state) for p, state in enumerate(config))


def everything(ring):
    return list(itertools.product(*map(range, ring.sizes)))


def check(ring, daemon):
    """(deadlock_free, closed, converges, serves_all, worst_case)"""
    privileged = {c: set(options(ring, c)) for c in everything(ring)}
    good = {c for c in privileged if len(privileged[c]) == 1}
    edges = [(c, d) for c in privileged for d in successors(ring, c, daemon)]
    deadlock_free = all(privileged.values())
    recovery = nx.DiGraph([(c, d) for c, d in edges if c not in good])
    converges = deadlock_free and nx.is_directed_acyclic_graph(recovery)
    calm = [(c, d) for c, d in edges if c in good and d in good]
    return (
        deadlock_free,
        all(d in good for c, d in edges if c in good),
        converges,
        all(
            nx.is_directed_acyclic_graph(
                nx.DiGraph([(c, d) for c, d in calm if p not in privileged[c]])
            )
            for p in range(ring.n)
        ),
        nx.dag_longest_path_length(recovery) if converges else None,
    )


def expected_moves(ring):
    """For every start, by a dense linear solve; None if some start cannot recover."""
    configs = everything(ring)
    index, chance = {c: i for i, c in enumerate(configs)}, np.zeros((len(configs),) * 2)
    cost = np.array([len(options(ring, c)) != 1 for c in configs], float)
    for config in configs:
        choices = options(ring, config)
        if not choices:
            return None
        for p, news in choices.items() if len(choices) > 1 else ():
            for new in news:
                after = (*config[:p], new, *config[p + 1 :])
                chance[index[config], index[after]] += 1 / len(choices) / len(news)
    system = np.eye(len(configs)) - chance
    return np.linalg.solve(system, cost) if np.linalg.matrix_rank(system) == len(configs) else None


def random_ring(seed):
    """Random rule tables, or one of Dijkstra's rings with a few entries changed."""
    import kring

    rng = random.Random(seed)
    n = rng.choice([3, 4, 4, 5])
    base = rng.choice(
        [kring.three_state(n), kring.k_state(n, rng.choice([2, 3])), kring.four_state(n)]
    )
    k, noise = base.states, rng.choice([0.0, 0.02, 0.05, 0.15, 1.0])
    shift_blind = base.end_states is None and rng.random() < 0.5

    def mutated(rule, size):
        table = {
            view: rng.choice([None, None, rng.randrange(size)])
            if rng.random() < noise
            else rule(*view)
            for view in itertools.product(range(k), repeat=3)
        }

        def new_rule(left, own, right):
            shift = own * shift_blind
            new = table[(left - shift) % k, own - shift, (right - shift) % k]
            return None if new is None else (new + shift) % k

        return new_rule

    def role(rules, size):
        extra = [lambda *view: None] * (rng.random() < 0.3)
        return [mutated(rule, size) for rule in (*rules, *extra)]

    ends = base.sizes[0]
    return base.replace(
        bottom=role(base.bottom, ends), middle=role(base.middle, k), top=role(base.top, ends)
    )
