"""Any algorithm on any graph: the model, its refusals, and the published algorithms."""

import itertools
import random
from fractions import Fraction

import naive
import networkx as nx
import numpy as np
import pytest

import kring
from kring import Algorithm, Corrupt, Ring, expected_moves, run, sample, verify

PATH = nx.path_graph("abc")
SMALL_GRAPHS = [g for g in nx.graph_atlas_g()[1:53] if nx.is_connected(g)]  # up to five nodes


def recolour(me, own, neighbours):
    taken = set(neighbours.values())
    return min({0, 1, 2, 3} - taken) if own in taken else None


def silent_configs(algorithm):
    return [c for c in algorithm.configs() if not algorithm.privileged(c)]


def test_a_colouring_is_proper_and_needs_the_central_daemon():
    graph = nx.petersen_graph()
    for colouring in (Algorithm(graph, range(4), [recolour], "silent"), kring.colouring(graph)):
        report = verify(colouring)
        assert report.stabilizing and report.serves_all is None and report.worst_case == 9
        assert report.legitimate == 12_960  # Petersen's chromatic polynomial at 4
        assert "means that nobody can move" in str(report).splitlines()[0]
    assert not verify(kring.colouring(PATH), "synchronous").converges
    assert not verify(kring.colouring(nx.cycle_graph(5), colours=2)).converges


@pytest.mark.parametrize(
    "graph, steps",
    [*zip(map(nx.complete_graph, range(3, 7)), [5, 10, 15, 22]), (nx.petersen_graph(), 32)],
)
def test_hsu_and_huangs_worst_cases(graph, steps):
    report = verify(kring.matching(graph))
    assert report.stabilizing and report.worst_case == report.witness.steps == steps


def test_silence_means_a_maximal_matching():
    for graph in SMALL_GRAPHS[:20]:
        for config in silent_configs(kring.matching(graph)):
            assert all(config[partner] == me for me, partner in enumerate(config))
            assert nx.is_maximal_matching(graph, {(p, q) for p, q in enumerate(config) if p < q})
    assert not verify(kring.matching(nx.complete_graph(3)), "distributed").converges


def test_silence_means_a_breadth_first_tree():
    for graph in SMALL_GRAPHS[:10]:
        tree, depth = kring.bfs_tree(graph), nx.shortest_path_length(graph, 0)
        assert verify(tree, "distributed").stabilizing
        for config in silent_configs(tree):
            assert [distance for distance, _ in config] == [depth[p] for p in graph]
            assert all(depth[parent] == max(0, distance - 1) for distance, parent in config)


def test_unison_takes_at_most_3d_minus_2_steps():
    worst = {2: 0, 3: 0}
    for graph in filter(nx.is_connected, nx.graph_atlas_g()[1:209]):  # up to six nodes
        if (diameter := nx.diameter(graph)) in worst:
            report = verify(kring.unison(graph), "synchronous")
            assert report.stabilizing
            worst[diameter] = max(worst[diameter], report.worst_case)
    assert worst == {2: 4, 3: 7}


def test_hermans_ring_needs_an_odd_size():
    for n in range(3, 10):
        report = verify(kring.herman(n), "synchronous")
        assert report.stabilizing == (n % 2 == 1) and report.worst_case is None
    assert "with probability 1: yes" in str(verify(kring.herman(7), "synchronous"))
    time = expected_moves(kring.herman(7), daemon="synchronous", count="steps")
    assert (time.worst, time.mean, time.at("1111111")) == pytest.approx(
        (48 / 7, 4.4933, 5.4933), abs=1e-4
    )


def beauquier_gradinariu_johnen(n):
    """A state is d + 2p, for the bits d and p."""

    def rule(left, own, right):
        if own % 2 != left % 2:
            return None
        return {own ^ 1: 0.5, own ^ 3: 0.5} if own // 2 == left // 2 else own ^ 1

    return Ring(n, 4, rule, rule, rule, token=lambda left, own, right: own // 2 == left // 2)


@pytest.mark.parametrize("n, steps", [(3, 2.0), (5, 11.916667)])
def test_beauquier_gradinariu_and_johnens_ring(n, steps):
    ring = beauquier_gradinariu_johnen(n)
    assert verify(ring).stabilizing
    time = expected_moves(ring, daemon="worst")
    assert time.worst == pytest.approx(steps)
    worst = kring.WorstDaemon(ring)
    played = [run(ring, time.worst_start, daemon=worst, seed=seed).steps for seed in range(400)]
    assert np.mean(played) == pytest.approx(steps, rel=0.15)


@pytest.mark.parametrize("n", [3, 4, 5])
def test_gouda_and_haddixs_ring_of_three_bits(n):
    """Two binary rings in one: the first bit says who may move, the second who has the token."""

    def has_turn(me, own, neighbours, bit=1):
        (left,) = neighbours.values()
        return (left[bit] == own[bit]) == (me == 0)

    def rule(me, own, neighbours):
        pulse, token, ready = own
        if not has_turn(me, own, neighbours, bit=0):
            return None
        if not has_turn(me, own, neighbours):
            return 1 - pulse, token, 0
        return (1 - pulse, 1 - token, 0) if token or ready else (1 - pulse, token, 1)

    bits = list(itertools.product((0, 1), repeat=3))
    ring = Algorithm(nx.cycle_graph(n, nx.DiGraph), bits, rule, "one token", token=has_turn)
    report = verify(ring)
    assert report.stabilizing and report.serves_all
    # Two states are too few for Dijkstra's counter from n = 4 on, so several may move for ever.
    assert verify(ring.replace(token=None)).converges == (n == 3)


# The model.


def test_processes_go_by_their_names():
    grid = kring.colouring(nx.grid_2d_graph(2, 2))
    start = {(1, 1): 0, (0, 0): 0, (0, 1): 0, (1, 0): 1}
    assert grid.config(start) == (0, 0, 1, 0) and grid.privileged(start) == ((0, 0), (0, 1), (1, 1))
    for daemon in ([(0, 1)], [[(0, 1)]], lambda config, privileged: privileged[1]):
        assert run(grid, start, daemon=daemon).configs[-1] == (0, 1, 1, 0)
    assert run(grid, steps=0, faults=Corrupt(0, (1, 0), 2)).configs[0][2] == 2
    graph = kring.state_graph(grid)
    assert graph.edges[(0, 0, 1, 0), (0, 1, 1, 0)]["process"] == (0, 1)
    assert graph.nodes[0, 0, 1, 0]["distance"] == 1


def test_every_configuration_reads_back_from_its_text():
    for algorithm in (kring.bfs_tree(PATH), kring.matching(nx.grid_2d_graph(2, 2))):
        assert all(algorithm.config(algorithm.text(c)) == c for c in algorithm.configs())


def test_in_a_directed_graph_a_process_reads_its_predecessors():
    def copy(me, own, neighbours):
        return set(neighbours.values()) - {own}

    assert Algorithm(nx.DiGraph(["ab", "bc"]), "xy", copy, "silent").privileged("xyy") == ("b",)


def test_a_silent_system_waits_for_its_next_fault():
    colouring = kring.colouring(PATH)
    trace = run(colouring, "010", faults=[Corrupt(3, "b", 0)])
    assert trace.configs[:4] == ((0, 1, 0),) * 3 + ((0, 0, 0),) and not trace.missed
    assert trace.outcome == "legitimate" and trace.moves == trace.steps - 3 > 0
    assert run(colouring, "010", steps=9).outcome == "legitimate"


@pytest.mark.parametrize("graph", [nx.star_graph(20), nx.grid_2d_graph(30, 30)])
@pytest.mark.parametrize("make", [kring.colouring, kring.matching])
def test_run_and_sample_need_no_tables(make, graph):
    algorithm = make(graph)
    assert run(algorithm, faults=10).outcome == "legitimate"
    assert sample(algorithm, runs=5).max() > 0
    with pytest.raises(kring.TooBig, match="kring.sample"):
        verify(algorithm)


def test_a_hub_is_refused_even_if_its_configurations_are_few():
    with pytest.raises(kring.TooBig, match="process 0 and its neighbours have 2,097,152"):
        verify(kring.colouring(nx.star_graph(20), colours=2))


def test_rules_that_skip_neighbours_or_change_their_dict_are_tabulated_rightly():
    def peek(me, own, neighbours):
        if own == 0 or me:
            return None
        return 0 if neighbours[own] == 1 and neighbours.get(neighbours[1] + 3) else None

    def pop(me, own, neighbours):
        return 0 if own == 2 and neighbours.popitem()[1] == 0 else None

    graph = nx.star_graph(6)
    twin = naive.of_graph(graph, lambda _: range(3), [peek, pop], "silent")
    report = verify(Algorithm(graph, range(3), [peek, pop], "silent"))
    assert (report.legitimate, report.worst_case) == (len(twin.good), twin.check("central")[-1])


PRIVATE, NUMPYS, COUNTER = random.Random(0), np.random.default_rng(0), itertools.count()


class Moody:
    def __init__(self):
        self.generator = random.Random(0)

    def __call__(self):
        return self.toss()

    def toss(self):
        return self.generator.random() < 1e-9


def seldom():
    return random.random() < 1e-9


@pytest.mark.parametrize(
    "whim",
    [
        lambda: random.choice([0, 1]),
        seldom,
        Moody(),
        lambda: PRIVATE.random() < 1e-9,
        lambda: NUMPYS.random() < 1e-9,
        lambda: np.random.rand() < 1e-9,
        lambda: random.SystemRandom().random() < 0.5,
        lambda: next(COUNTER) % 50 == 49,
    ],
)
def test_what_is_not_a_function_of_its_arguments_is_refused(whim):
    def rule(a, own, b):
        return 1 if whim() else None

    for make in (
        lambda: Ring(3, 2, [], [], rule),
        lambda: Ring(3, 2, [], [], [], token=rule),
        lambda: Algorithm(PATH, [0, 1], rule, "silent"),
        lambda: Ring(7, 2, [], [], [], legitimate=lambda config: whim()),
    ):
        with pytest.raises(ValueError, match="arguments alone. To toss a coin, return a dict"):
            verify(make())


def test_a_rule_may_count_its_calls_and_use_fractions():
    calls = []

    def toss(me, own, neighbours):
        calls.append(me)
        return dict.fromkeys(range(3), Fraction(1, 3)) if own else None

    assert expected_moves(Algorithm(PATH, range(3), toss, "silent")).at("100") == pytest.approx(3)


def overriding(name):
    return type("Mine", (Ring,), {name: lambda self, config: True})


class Lenient:
    def legitimate(self, config):
        return True


def with_rule(rule):
    return Algorithm(PATH, range(3), rule, "silent")


@pytest.mark.parametrize(
    "slip, message",
    [
        (lambda: with_rule(lambda *_: {0: 0.5, 1: 0.4}), "sum to 0.9, not 1"),
        (lambda: with_rule(lambda *_: {}), "sum to 0, not 1"),
        (lambda: with_rule(lambda *_: {0: 1.5, 1: -0.5}), "a number from 0 to 1"),
        (lambda: with_rule(lambda *_: {0: float("nan")}), "a number from 0 to 1"),
        (lambda: with_rule(lambda *_: {0, 3}), "Did you forget `% 3`"),
        (lambda: with_rule(lambda *_: [0, 1]), "Return a state, a set of states"),
        (lambda: with_rule(lambda *_: (s for s in (0, 1))), "Return a state, a set of states"),
        (lambda: with_rule(lambda me, own, others: others["z"]), r"me='.*KeyError"),
        (lambda: with_rule(lambda own: 0), "takes those three arguments"),
        (lambda: Algorithm(PATH, range(3), []), "say which configurations are legitimate"),
        (lambda: Algorithm(PATH, range(3), [], "quiet"), "Choose from"),
        (lambda: Algorithm(PATH, 3, [], "silent"), r"range\(3\)"),
        (lambda: Algorithm(PATH, [None, 1], [], "silent"), "None means a false guard"),
        (lambda: Algorithm(PATH, [[0], [1]], [], "silent"), "cannot change"),
        (lambda: Algorithm([(0, 1)], range(3), [], "silent"), "networkx graph"),
        (lambda: Algorithm(nx.Graph(), range(3), [], "silent"), "no nodes"),
        (lambda: verify(Algorithm(PATH, [0], [], lambda c: c["a"])), "a tuple of states"),
        (lambda: with_rule([]).config({"a": 0, "b": 0}), "process c too"),
        (lambda: with_rule([]).config(dict.fromkeys("abcd", 0)), "'a', 'b' and 'c', not 'd'"),
        (lambda: run(kring.herman(3), "000", daemon=[kring.Move(0, "1", 5)]), "not possible"),
        (lambda: expected_moves(kring.herman(3), "synchronous"), "daemon='synchronous'"),
        (lambda: kring.matching(nx.DiGraph(["ab"])), "two-way links"),
        (lambda: verify(kring.herman(21), "synchronous"), "over 50,000,000 possible steps"),
        (lambda: kring.unison(nx.empty_graph(2)), "connected"),
        (lambda: kring.bfs_tree(PATH, root=0), "a node of the graph"),
        (lambda: overriding("legitimate"), r"`legitimate` cannot.*replace\(legitimate="),
        (lambda: overriding("privileged"), "`privileged` cannot"),
        (lambda: overriding("token"), "`token` cannot"),
        (lambda: type("Mine", (Lenient, Ring), {}), "`legitimate` cannot"),
        (lambda: setattr(kring.three_state(3), "legitimate", len), "`legitimate` cannot"),
        (lambda: setattr(kring.three_state(3), "top", []), "`top` cannot"),
        (lambda: setattr(Ring, "legitimate", len), "`legitimate` cannot"),
    ],
)
def test_slips_name_their_cause(slip, message):
    with pytest.raises((ValueError, TypeError), match=message):
        slip()


def test_a_rule_that_turns_fickle_late_in_a_run_is_caught():
    answers, fickle = itertools.cycle([0, 1]), []

    def flip(me, own, neighbours):
        return next(answers) if fickle else 1 - own

    algorithm = Algorithm(PATH, range(2), flip, "silent")
    run(algorithm, "000", steps=30, daemon="synchronous")  # every answer has now been seen
    fickle.append(True)
    with pytest.raises(ValueError, match="once, and then"):
        run(algorithm, "000", steps=1)


@pytest.mark.parametrize("good, bad", [({1}, {True}), ({1: 1}, {True: 1})])
def test_a_guard_among_the_states_is_caught_after_an_answer_that_equals_it(good, bad):
    def rule(me, own, neighbours):
        return bad if neighbours == {"a": 2, "c": 1} else good

    with pytest.raises(ValueError, match="True"):
        algorithm = with_rule(rule)
        run(algorithm, "000", steps=1)
        run(algorithm, "201", steps=1)
    with pytest.raises(ValueError, match="True"):
        verify(with_rule(rule))


def test_a_goal_that_accepts_nothing_gets_a_hint():
    def forgetful(config):
        len(set(config))

    def only_says_yes(config):
        if len(set(config)) == 1:
            return True

    assert "lost its `return`" in str(verify(Algorithm(PATH, range(2), [], forgetful)))
    assert "return" not in str(verify(Algorithm(PATH, range(2), [], only_says_yes)))


def test_a_worst_daemon_serves_an_equal_algorithm_and_no_other():
    worst = kring.WorstDaemon(kring.three_state(5))
    assert run(kring.three_state(5), "02220", daemon=worst).steps == worst.steps_left("02220")
    for change in ({"top": []}, {"legitimate": "silent"}):
        with pytest.raises(ValueError, match="studied another"):
            run(kring.three_state(5).replace(**change), "02220", daemon=worst)
