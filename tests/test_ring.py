"""Rules, runs, daemons and faults."""

import random
import subprocess
import sys
import tracemalloc

import naive
import numpy as np
import pytest

import kring
from kring import Corrupt, Ring, run, three_state

RING = three_state(5)


def test_the_normal_run_is_configurations_1_to_9():
    trace = run(RING, "12222", steps=8)
    assert [RING.text(c) for c in trace.configs] == (
        ["12222", "02222", "00222", "00022", "00002", "00001", "00011", "00111", "01111"]
    )
    assert [step[0].process for step in trace.history] == [0, 1, 2, 3, 4, 3, 2, 1]
    assert " ".join(step[0].rule for step in trace.history) == "1 3a 3a 3a 2 3b 3b 3b"
    assert (trace.steps, trace.moves, trace.rounds, trace.legitimate_at) == (8, 8, 8, 0)


@pytest.mark.parametrize(
    "start, mover, end, privileged",
    [
        ("00220", 2, "00020", (3,)),
        ("00220", 3, "00200", (2, 4)),
        ("00211", 2, "00011", (2,)),
        ("00211", 3, "00221", (2,)),
        ("01222", 1, "02222", (1,)),
        ("01222", 0, "21222", (1, 4)),
        ("02220", 3, "02200", (1, 2, 4)),
    ],
)
def test_collisions(start, mover, end, privileged):
    assert RING.text(RING.move(start, mover)) == end
    assert RING.privileged(end) == privileged


@pytest.mark.parametrize(
    "typed",
    ["12222", "1 2 2 2 2", "1, 2, 2, 2, 2", " 1;2;2;2;2\r\n", "(1,2,2,2,2,)", "[1\t2 2\u00a02 2]",
     "12 222", [1, 2, 2, 2, 2], np.array([1, 2, 2, 2, 2], np.uint8)],
)  # fmt: skip
def test_starts_as_typed(typed):
    config = RING.config(typed)
    assert config == (1, 2, 2, 2, 2) and {type(state) for state in config} == {int}


def test_two_digit_states_need_separators():
    ring = kring.k_state(3, 12)
    assert ring.config("11 0 1") == (11, 0, 1)
    with pytest.raises(ValueError, match="give 3 states"):
        ring.config("11 0")


@pytest.mark.parametrize(
    "slip, message",
    [
        (lambda: three_state(2), "from 3 to"),
        (lambda: three_state(10**6), "from 3 to 10,000"),
        (lambda: three_state(5.0), "whole number"),
        (lambda: RING.config("1222"), "give 5 states, not 4"),
        (lambda: RING.config("12232"), "process 3 must be from 0 to 2"),
        (lambda: RING.config("1222x"), "cannot read"),
        (lambda: RING.config(12222), "in quotes"),
        (lambda: RING.config({1, 2}), "tuple, list or text"),
        (lambda: RING.move("12222", 3), "not privileged in 12222: choose from process 0"),
        (lambda: RING.move("12222", -1), "from 0 to 4"),
        (lambda: kring.four_state(4).move("1200", 1), "choose one"),
        (lambda: kring.four_state(4).config("0003"), "from 0 to 1"),
        (lambda: run(RING, daemon="centrl"), "Did you mean 'central'"),
        (lambda: run(RING, "12222", daemon=[0, 3]), "at step 2, process 3 is not privileged"),
        (lambda: run(RING, "12222", steps=3, daemon=[0]), "script has 1 step"),
        (lambda: run(RING, steps=1, daemon=lambda config, privileged: None), "chose nobody"),
        (lambda: run(RING, steps=2, faults=[Corrupt(3, 0, 0)]), "never strike"),
        (lambda: run(RING, faults=[Corrupt(0, 5, 0)]), "process must be from 0 to 4"),
        (lambda: run(RING, faults=6), "from 0 to 5"),
        (lambda: run(RING, steps=10**9), "1,000,000"),
        (lambda: RING.replace(top=lambda left, own, right: own + 1), "forget `% 3`"),
        (lambda: RING.replace(top=lambda left, own, right: own == left), "returned True"),
        (lambda: RING.replace(top=lambda left, own, right: 1 // own), "top rule .*ZeroDivision"),
        (lambda: RING.replace(top=3), "list of functions"),
        (lambda: run(RING, daemon=kring.WorstDaemon(three_state(6))), "another ring"),
        (lambda: run(RING, daemon=lambda privileged: 0), "two arguments"),
        (lambda: kring.weight("12222"), "result of kring.arrows"),
        (lambda: kring.verify(three_state), "expected a ring"),
    ],
)
def test_slips_name_their_cause(slip, message):
    with pytest.raises((ValueError, TypeError), match=message):
        slip()


def test_a_fault_shows_in_configs_and_restarts_the_clock():
    trace = run(RING, "12222", steps=8, faults=[Corrupt(step=3, process=0, state=1)])
    assert len(trace.configs) == 9 and trace.configs[3] == (1, 0, 0, 2, 2)
    assert trace.legitimate_at > 3
    assert run(RING, "12222", faults=[Corrupt(40, 2)]).steps >= 40


def test_random_faults_change_that_many_states():
    for count in range(6):
        trace = run(RING, "12222", steps=0, faults=count, seed=count)
        assert sum(a != b for a, b in zip(trace.start, trace.configs[0])) == count


def test_rounds_wait_for_the_slowest_process():
    # 1 and 3 are privileged. 3 and then the top move; the round ends only when 1 has moved.
    assert run(RING, "02220", daemon=[3, 4, 1]).rounds == 1
    assert run(RING, "02220", daemon=[1, 3, 2]).rounds == 2


def test_round_robin_goes_round():
    trace = run(three_state(7), "0102120", steps=4, daemon="Round Robin")
    assert [step[0].process for step in trace.history] == [0, 1, 3, 4]  # 2 has lost its privilege


def test_runs_that_cannot_recover_say_so():
    assert run(RING.replace(top=[]), "00000").outcome == "deadlock"
    assert "1 later fault never" in str(run(RING.replace(top=[]), "00000", faults=Corrupt(2, 1)))
    assert run(kring.k_state(4, 3), "0210", daemon="synchronous").outcome == "endless"
    assert run(kring.k_state(5, 3), "00210", daemon="worst").outcome == "endless"
    restless = [lambda left, own, right: 1 - own]
    assert run(Ring(3, 2, restless, restless, restless), "000").outcome == "gave_up"


@pytest.mark.parametrize("daemon", ["central", "distributed", "synchronous"])
def test_every_step_is_one_that_the_daemon_may_take(daemon):
    for seed in range(80):
        algorithm, twin = naive.random_case(seed)
        trace = run(algorithm, random.Random(seed).choice(twin.configs), 15, daemon, seed)
        for before, after in zip(trace.configs, trace.configs[1:]):
            assert after in twin.successors(before, daemon)
        assert trace.privileges == [len(twin.menus[c]) for c in trace.configs]
        assert trace.tokens == [len(twin.tokens(c)) for c in trace.configs]
        assert (trace.outcome == "legitimate") == (trace.configs[-1] in twin.good)
        assert run(algorithm, trace.start, daemon=trace.history).configs == trace.configs


def test_a_long_run_of_a_large_ring_keeps_no_configurations():
    ring = three_state(10_000)
    trace = run(ring, [1] + [2] * 9_999, steps=100_000)
    tracemalloc.start()
    # A round trip of 19,998 steps subtracts 1 from every state, and 10 steps are left over.
    last, tenth = trace.configs[-1], trace.configs[5:][5]
    assert tracemalloc.get_traced_memory()[1] < 5_000_000
    tracemalloc.stop()
    assert tenth == (0,) * 10 + (2,) * 9_990 and last == tuple((s - 5) % 3 for s in tenth)
    assert len(trace.configs) == 100_001 and set(trace.privileges) == {1}


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int16, np.uint32, np.uint64])
def test_numpy_integers_of_any_width(kind):
    def story(number):
        ring = kring.k_state(number(127), number(12)).replace(
            top=lambda left, own, right: number(left) if own != left else None
        )
        faults = [Corrupt(number(127), number(126), number(11))]
        trace = run(ring, [number(11)] * 127, seed=number(127), faults=faults)
        script = run(RING, "12222", number(2), [number(0), [number(1)]], faults=number(0))
        samples = kring.sample(RING, number(100), number(1), number(5), number(127))
        report = kring.verify(kring.k_state(number(3), number(5)), limit=number(127))
        return repr((trace.faults, trace.history, script.history, samples.tolist(), report))

    assert story(kind) == story(int)


def test_the_eight_kinds_of_move():
    assert {tuple(kind) for kind in kring.move_kinds(RING)} == {
        ("bottom", "<", ">", 1),
        ("middle", ">=", "=>", 0),
        ("middle", "=<", "<=", 0),
        ("middle", "><", "==", -3),
        ("middle", ">>", "=<", -3),
        ("middle", "<<", ">=", 0),
        ("top", ">", "<", -1),
        ("top", "=", "<", 1),
    }


def test_importing_kring_loads_no_plotting_or_widget_library():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import kring, sys; print(*sys.modules)"]
    )
    heavy = {b"matplotlib", b"ipywidgets", b"anywidget", b"IPython", b"networkx", b"scipy"}
    assert b"kring" in loaded.split() and not heavy & set(loaded.split())
