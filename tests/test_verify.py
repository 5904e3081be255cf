"""The exhaustive checker, against independent results."""

import itertools
import subprocess
import sys

import naive
import networkx as nx
import pytest

import kring
from kring import four_state, k_state, three_state, verify

DAEMONS = ["central", "distributed", "synchronous"]


def n_states(n):
    return k_state(n, n)


@pytest.mark.parametrize(
    "make, daemon, worst_cases",
    [
        (three_state, "central", [1, 10, 22, 39, 57, 79, 109, 137, 170, 212, 250]),
        (three_state, "distributed", [1, 10, 22, 39, 57]),
        (three_state, "synchronous", [1, 2, 5, 6, 8]),
        (four_state, "central", [2, 6, 12, 20]),
        (n_states, "central", [2, 13, 24, 38, 55]),
        (n_states, "distributed", [3, 13, 24]),
    ],
)
def test_reference_worst_cases(make, daemon, worst_cases):
    for n, expected in enumerate(worst_cases, start=3):
        report = verify(make(n), daemon)
        assert report.stabilizing
        assert report.worst_case == report.witness.legitimate_at == report.witness.steps == expected


@pytest.mark.parametrize("daemon, fewest", [("central", [2, 3, 4]), ("distributed", [3, 4, 5])])
def test_fewest_states(daemon, fewest):
    for n, expected in enumerate(fewest, start=3):
        assert min(k for k in range(2, 7) if verify(k_state(n, k), daemon).stabilizing) == expected


def test_legitimate_count():
    assert [verify(three_state(n)).legitimate for n in range(3, 9)] == [24, 36, 48, 60, 72, 84]


@pytest.mark.parametrize("daemon", DAEMONS)
def test_agrees_with_the_naive_checker(daemon):
    outcomes = set()
    for seed in range(600):
        algorithm, twin = naive.random_case(seed)
        report = verify(algorithm, daemon)
        verdicts = report.deadlock_free, report.closed, report.converges, report.serves_all
        assert (*verdicts, report.worst_case) == twin.check(daemon), seed
        assert (report.configurations, report.legitimate) == (len(twin.configs), len(twin.good))
        outcomes.add((*verdicts, report.worst_case is None))

        configs = report.witness.configs
        good = [config in twin.good for config in configs]
        assert all(b in twin.successors(a, daemon) for a, b in zip(configs, configs[1:]))
        if not report.deadlock_free:
            assert not twin.menus[configs[-1]] and not good[-1]
        elif not report.converges:
            assert configs[-1] in configs[:-1] and not any(good)
        elif not report.closed:
            assert good == [True, False]
        elif report.serves_all is False:
            assert configs[-1] in configs[:-1] or not twin.menus[configs[-1]]
            assert len(set().union(*map(twin.tokens, configs))) < algorithm.n
        elif report.worst_case is not None:
            assert good.index(True) == report.worst_case
    assert len(outcomes) >= 20  # the random algorithms really are varied


@pytest.mark.parametrize("n, steps", [(3, 4), (4, 14), (5, 25)])
def test_chen_and_kulkarnis_stricter_goal(n, steps):
    def strict(config):
        rest = list(itertools.dropwhile(lambda state: state == config[0], config))
        return set(rest) <= {(config[0] - 1) % n}

    report = verify(k_state(n, n).replace(legitimate=strict))
    assert report.stabilizing and report.worst_case == steps and report.serves_all is None
    assert "legitimate means that strict(config) is true" in str(report).splitlines()[0]


@pytest.mark.parametrize(
    "ring, false_comfort",
    [
        (three_state(5).replace(top=[]), "gets its turn: yes"),
        (three_state(3).replace(legitimate=lambda config: False), "stays legitimate: yes"),
        (three_state(3).replace(legitimate=lambda config: True), "becomes legitimate: yes"),
        (kring.Ring(3, 2, [], [], []), ": yes"),
        (kring.herman(3).replace(bottom=[], middle=[], top=[]), "gets its turn: yes"),
        (kring.Ring(3, 2, [], [], [], legitimate="silent"), ": yes"),
    ],
)
def test_no_sentence_is_true_only_vacuously(ring, false_comfort):
    assert false_comfort not in str(verify(ring))


def test_a_top_that_cannot_move_gets_no_turn():
    assert verify(three_state(5).replace(top=[])).serves_all is False


def test_a_ring_that_neglects_a_process():
    ring = kring.Ring(3, 2, bottom=[lambda left, own, right: 1 - own], middle=[], top=[])
    report = verify(ring)
    assert report.converges and report.closed and not report.serves_all
    assert "process 1 never moves" in str(report)


def test_many_states():
    assert verify(k_state(4, 40)).worst_case == 13


def test_the_worst_daemon_plays_the_slowest_recovery():
    ring = three_state(5)
    lengths = [kring.run(ring, c, daemon=kring.WorstDaemon(ring)).steps for c in ring.configs()]
    assert max(lengths) == 22


@pytest.mark.parametrize(
    "work", [verify, kring.expected_moves, kring.state_graph, kring.WorstDaemon]
)
@pytest.mark.parametrize("n, size", [(25, "847,288,609,443"), (10_000, "10\\^4771")])
def test_too_big_is_refused(work, n, size):
    with pytest.raises(kring.TooBig, match=f"{size} configurations.*kring.sample"):
        work(three_state(n))


def test_state_graph_distances():
    graph = kring.state_graph(three_state(5))
    assert len(graph) == 243
    assert graph.nodes[0, 0, 2, 2, 0]["distance"] == 1
    assert graph.edges[(0, 0, 2, 2, 0), (0, 0, 0, 2, 0)]["process"] == 2


def test_verify_needs_no_scipy():
    script = f"""
import sys; sys.modules["scipy"] = None
import kring
for ring in kring.three_state(8), kring.herman(7):
    for daemon in {DAEMONS}:
        print(kring.verify(ring, daemon).stabilizing)
"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.split() == ["True"] * 3 + ["False", "False", "True"]


def test_a_finding_uses_the_lessons_word_for_the_flaw():
    def flip(me, own, neighbours):
        return 1 - own

    def finding(rules, goal):
        return kring.verify(kring.Algorithm(nx.path_graph(1), range(2), rules, goal)).finding

    assert finding([], lambda config: config == (0,)).endswith("a deadlock.")
    assert finding([flip], "silent").endswith("a loop.")
    assert finding([flip], lambda config: config == (0,)).endswith("a leak.")
