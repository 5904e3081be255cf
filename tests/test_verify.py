"""The exhaustive checker, the averages and the sampler, against independent results."""

import naive
import numpy as np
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
    for seed in range(400):
        ring = naive.random_ring(seed)
        report = verify(ring, daemon)
        verdicts = report.deadlock_free, report.closed, report.converges, report.serves_all
        assert (*verdicts, report.worst_case) == naive.check(ring, daemon), seed
        outcomes.add(verdicts)

        configs = report.witness.configs
        privileged = [set(naive.options(ring, config)) for config in configs]
        counts = list(map(len, privileged))
        assert all(b in naive.successors(ring, a, daemon) for a, b in zip(configs, configs[1:]))
        if not report.deadlock_free:
            assert counts[-1] == 0
        elif not report.converges:
            assert configs[-1] in configs[:-1] and 1 not in counts
        elif not report.closed:
            assert counts[0] == 1 != counts[-1]
        elif not report.serves_all:
            assert configs[-1] in configs[:-1] and len(set().union(*privileged)) < ring.n
        else:
            assert counts.index(1) == report.worst_case
    assert len(outcomes) >= 8  # the random rings really are varied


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


def test_reference_expected_moves():
    results = [kring.expected_moves(three_state(n)) for n in range(3, 8)]
    means = [0.111111, 1.161137, 2.50017, 3.983769, 5.574427]
    assert [r.mean for r in results] == pytest.approx(means, abs=1e-6)
    assert [r.worst for r in results] == pytest.approx([1, 3.307292, 5.768289, 8.031425, 10.239202])


def test_averages_agree_with_a_dense_solve():
    finite = 0
    for seed in range(120):
        ring = naive.random_ring(seed)
        exact, ours = naive.expected_moves(ring), kring.expected_moves(ring)
        if exact is None:
            assert ours.mean == ours.worst == np.inf
            continue
        finite += 1
        assert (ours.mean, ours.worst) == pytest.approx((exact.mean(), exact.max()))
        steps = kring.sample(ring, runs=3000, seed=seed, max_steps=10**6)
        assert abs(steps.mean() - exact.mean()) <= 5 * steps.std() / 3000**0.5 + 1e-9
    assert finite > 40


def test_sample_is_seeded_and_counts_faults():
    ring = three_state(31)
    assert (kring.sample(ring, 50, seed=1) == kring.sample(ring, 50, seed=1)).all()
    small = three_state(6)
    calm = kring.run(small, "122222", steps=29).configs
    exact = dict(zip(naive.everything(small), naive.expected_moves(small)))
    one_fault = [
        (*c[:p], (c[p] + d) % 3, *c[p + 1 :]) for c in calm for p in range(6) for d in (1, 2)
    ]
    expected = np.mean([exact[config] for config in one_fault])
    assert kring.sample(small, 40_000, faults=1).mean() == pytest.approx(expected, rel=0.03)


def test_sample_reports_runs_that_do_not_end():
    with pytest.raises(ValueError, match="deadlock"):
        kring.sample(three_state(4).replace(top=[]))
    restless = [lambda left, own, right: 1 - own]
    with pytest.raises(ValueError, match="still not legitimate"):
        kring.sample(kring.Ring(3, 2, restless, restless, restless), runs=5)


def test_state_graph_distances():
    graph = kring.state_graph(three_state(5))
    assert len(graph) == 243
    assert graph.nodes[0, 0, 2, 2, 0]["distance"] == 1
    assert graph.edges[(0, 0, 2, 2, 0), (0, 0, 0, 2, 0)]["process"] == 2
