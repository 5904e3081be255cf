"""The ring lab and the graph lab, driven through their controls without a browser."""

import itertools
import json
import random
import subprocess
import sys

import networkx as nx
import pytest
from legibility import assert_legible, positions

import kring
from kring import three_state
from kring.views.memory.shapes import SHAPES

RING = three_state(5)
COLLISIONS = {"head-on": "01222", "overtaking": "02220"}


def rumour(graph):
    def spread(me, own, neighbours):
        return {"heard": 0.5, "unaware": 0.5} if own == "unaware" else None

    return kring.Algorithm(graph, ["heard", "unaware"], [spread], "silent")


def selfish(config, privileged):
    return privileged[0]


def choose(lab, **settings):
    for name, value in settings.items():
        control = lab.controls[name]
        setattr(control, "label" if name in ("algorithm", "graph") else "value", value)


def on_show(lab):
    return lab.trace.moments[lab.film.at]


def assert_in_accord(lab):
    """The controls, the run and the film tell one story, and the run obeys the rules."""
    trace, algorithm = lab.trace, lab.trace.algorithm
    assert json.loads(lab.player.film)["captions"] == lab.film.captions
    assert len(lab.film) == len(trace.moments) > lab.film.at >= 0
    if lab.controls["n"].layout.display != "none":
        assert algorithm.n == lab["n"]
    if "graph" in lab.controls:
        assert algorithm.graph.edges == lab["graph"].make(lab["n"]).edges
    if lab["start"] in lab.starts:
        assert trace.start == lab.starts[lab["start"]]
    again = kring.run(algorithm, trace.start, daemon=trace.history, faults=trace.faults)
    assert (again.events, again.legitimate_at) == (trace.events, trace.legitimate_at)
    if trace is lab.recorded:
        return
    assert len(trace.faults) >= lab["faults"]
    if lab.undo.disabled:
        assert len({fault.process for fault in trace.faults}) == len(trace.faults) == lab["faults"]
    for before, now in itertools.pairwise(trace.moments[lab.film.at :]):
        if now.moves and lab["daemon"] != "distributed":
            together = lab["daemon"] == "synchronous"
            assert len(now.moves) == (len(before.privileged) if together else 1)


LABS = {
    "three-state": lambda: kring.ring_lab(faults=3),
    "collisions": lambda: kring.ring_lab(RING, starts=COLLISIONS, arrows=True),
    "four-state": lambda: kring.ring_lab(kring.four_state(12), "0" * 12, selfish),
    "too few states": lambda: kring.ring_lab(kring.verify(kring.k_state(4, 3), "synchronous")),
    "deadlock": lambda: kring.ring_lab(RING.replace(top=[]), faults=2),
    "Herman": lambda: kring.ring_lab(kring.herman(7), "0000000"),
    "own goal": lambda: kring.ring_lab(RING.replace(legitimate=lambda c: len(set(c)) == 1)),
    "trace": lambda: kring.ring_lab(kring.run(RING, steps=9, faults=[kring.Corrupt(4, 2)])),
    "graphs": kring.graph_lab,
    "own function": lambda: kring.graph_lab(rumour, nx.grid_2d_graph(2, 3), start="random"),
    "own algorithm": lambda: kring.graph_lab(rumour(nx.DiGraph(["ab", "bc"]))),
    "report": lambda: kring.graph_lab(
        kring.verify(kring.matching(nx.cycle_graph(4)), "synchronous")
    ),
}


@pytest.mark.parametrize("name", LABS)
def test_no_sequence_of_controls_and_clicks_raises_or_misleads(name):
    lab, chance = LABS[name](), random.Random(name)
    for _ in range(60):
        shown = [control for control in lab.controls.values() if control.layout.display != "none"]
        if (draw := chance.random()) < 0.55:
            control = chance.choice(shown)
            control.value = value = chance.choice(positions(control))
            assert control.value == value or lab.note.startswith("That is too big")
        elif draw < 0.92:
            frame, target = chance.randrange(len(lab.film)), chance.randrange(lab.algorithm.n)
            before = lab.trace.moments[frame]
            lab.click(target, frame, shift=chance.random() < 0.3)
            after = on_show(lab)
            clicked = lab.algorithm.processes[target]
            if after.moves:
                assert [move.process for move in after.moves] == [clicked]
                assert lab.trace.moments[lab.film.at - 1].config == before.config
            else:
                assert after.step == before.step and after.faults[-1].process == clicked
        else:
            lab.undo.click()
        assert not lab.note or lab.note.startswith("That is too big")
        assert_in_accord(lab)


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("algorithm", ["colouring", "matching", "bfs_tree", "unison"])
def test_every_graph_is_legible_fits_the_screen_and_recovers(algorithm, kind):
    lab = kring.graph_lab(algorithm, kind, start="random")
    for n in {3, 8, lab.controls["n"].max}:
        choose(lab, n=n, faults=2)
        assert nx.is_connected(lab.algorithm.graph) and lab.trace.outcome == "legitimate"
        assert lab.film.width <= 900 and lab.film.height <= 400
        assert_legible(lab.film[lab.film.at])


@pytest.mark.parametrize("ring", [three_state(3), kring.k_state(3, 12), kring.herman(3)])
def test_rings_of_every_size_are_legible(ring):
    lab = kring.ring_lab(ring, faults=3)
    for n in positions(lab.controls["n"]):
        choose(lab, n=n)
        assert lab.film.width <= 900 and lab.film.height <= 400
        assert_legible(lab.film[lab.film.at])


def test_a_click_moves_or_corrupts_and_can_be_undone():
    lab = kring.ring_lab(RING, "02220")
    lab.click(3, frame=0)
    assert on_show(lab).config == (0, 2, 2, 0, 0)
    lab.click(0, frame=1)
    assert on_show(lab).config == (1, 2, 2, 0, 0)
    lab.click(1, frame=0, shift=True)
    assert on_show(lab).config == (0, 0, 2, 2, 0) and lab.trace.outcome == "legitimate"
    lab.undo.click()
    assert on_show(lab).config == (1, 2, 2, 0, 0)


def test_what_was_done_by_hand_outlasts_every_control():
    lab = kring.ring_lab(three_state(7))
    lab.click(5, frame=2)
    made = on_show(lab)
    for daemon in ("worst", "synchronous", "round_robin"):
        choose(lab, daemon=daemon, seed=len(daemon))
        assert on_show(lab) == made
    choose(lab, faults=7)
    assert len(lab.trace.faults) == 8 and on_show(lab).config[5] == made.config[5]
    choose(lab, faults=0, n=4, start="random")
    choose(lab, n=7, start="legitimate")
    assert on_show(lab) == made


@pytest.mark.parametrize("shift", [False, True])
def test_going_back_and_clicking_keeps_the_sliders_faults(shift):
    lab = kring.ring_lab(faults=3)
    victims = {fault.process for fault in lab.trace.faults}
    lab.click(lab.trace.moments[0].privileged[0], frame=0, shift=shift)
    assert victims <= {fault.process for fault in lab.trace.faults}
    assert len(lab.trace.faults) == 3 + shift


def test_a_counter_example_comes_back_with_the_controls():
    report = kring.verify(kring.k_state(4, 3), "synchronous")
    lab = kring.ring_lab(report)
    for name, elsewhere in {"n": 9, "faults": 2, "seed": 1, "daemon": "central"}.items():
        was = lab[name]
        choose(lab, **{name: elsewhere})
        assert lab.trace is not report.witness
        choose(lab, **{name: was})
        assert lab.trace is report.witness
    choose(lab, seed=1)
    assert lab["daemon"] == "synchronous" and lab.trace.outcome == "endless"


def test_the_worst_daemon_says_that_it_cuts_n_and_gives_it_back():
    lab = kring.ring_lab(three_state(20), faults=18)
    choose(lab, daemon="worst")
    assert (lab["n"], lab["faults"]) == (13, 13)  # 3^13 < 2,000,000 < 3^14
    assert "With the worst daemon, n is at most 13" in lab.film.captions[lab.film.at]
    choose(lab, daemon="central")
    assert (lab["n"], lab["faults"]) == (20, 18)
    assert kring.ring_lab(RING, kring.verify(RING).witness.start, "worst").trace.legitimate_at == 22


def test_a_graph_too_big_for_the_worst_daemon_is_refused():
    lab = kring.graph_lab(kring.colouring(nx.complete_graph(9)))
    trace = lab.trace
    choose(lab, daemon="worst")
    assert lab["daemon"] == "central" and lab.trace is trace and "worst daemon" in lab.note
    choose(lab, seed=1)
    assert lab["daemon"] == "central" and not lab.note


def test_named_starts():
    lab = kring.ring_lab(RING, " Overtaking", starts=COLLISIONS)
    assert lab.controls["start"].options == ("head-on", "overtaking", "legitimate", "random")
    assert lab.trace.start == (0, 2, 2, 2, 0)
    choose(lab, n=8)
    assert lab["start"] == "legitimate" and lab.trace.moments[0].legitimate
    choose(lab, start="head-on")
    assert lab["n"] == 5 and lab.trace.start == (0, 1, 2, 2, 2)


def test_the_daemon_suits_the_algorithm_until_the_student_picks_one():
    assert kring.ring_lab(kring.herman(7))["daemon"] == "synchronous"
    lab = kring.graph_lab("unison")
    assert lab["daemon"] == "synchronous"
    choose(lab, algorithm="matching")
    assert lab["daemon"] == "central"
    choose(lab, daemon="distributed", algorithm="unison")
    assert lab["daemon"] == "distributed"


def test_hermans_ring_of_even_size_says_why_it_never_settles():
    lab = kring.ring_lab(kring.herman(4))
    assert "No legitimate start was found" in lab.film.captions[0]


def test_a_slip_in_a_students_function_puts_the_controls_back():
    def on_trees(graph):
        assert nx.is_tree(graph), "not a tree"
        return kring.matching(graph)

    lab = kring.graph_lab(on_trees, "path", 20, faults=15)
    with pytest.raises(AssertionError):
        choose(lab, graph="complete")
    assert (lab.controls["graph"].label, lab["n"], lab["faults"]) == ("path", 20, 15)
    assert lab.note.startswith("AssertionError: not a tree")
    assert_in_accord(lab)


def test_looking_ahead_keeps_quiet_about_a_slip():
    def fussy(graph):
        assert len(graph) != 4
        return rumour(graph)

    lab = kring.graph_lab(fussy, "path", 5)
    assert lab.film_ahead("n", 4) is None and lab.film_ahead("n", 6)
    assert lab["n"] == 5 and not lab.note


def test_the_film_ahead_is_the_one_that_comes_even_if_a_daemon_never_repeats_itself():
    chance = random.Random(0)
    lab = kring.ring_lab(daemon=lambda config, privileged: chance.choice(privileged), faults=3)
    films = {n: lab.film_ahead("n", n) for n in range(10, 20)}
    choose(lab, n=20)
    films[20] = lab.player.film
    for n in (10, 19, 20, 10):
        choose(lab, n=n)
        assert lab.player.film == films[n]
        assert_in_accord(lab)


def test_a_click_on_a_picture_that_has_been_replaced_is_dropped():
    lab = kring.ring_lab(three_state(20))
    serial = lab.player.cue["serial"]
    choose(lab, n=3)
    lab.player._handle_custom_msg({"target": 19, "frame": 30, "serial": serial}, [])
    assert lab.undo.disabled and not lab.note


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: kring.ring_lab(kring.matching(nx.path_graph(3))), "give it to kring.graph_lab"),
        (lambda: kring.ring_lab(RING, starts=["01222"]), "maps names to configurations"),
        (lambda: kring.ring_lab(three_state(20), "0" * 20, "worst"), "worst daemon"),
        (lambda: kring.ring_lab(three_state(500)), "at most 101"),
        (lambda: kring.graph_lab("coloring"), "Did you mean 'colouring'"),
        (lambda: kring.graph_lab(nx.path_graph(3)), "kring.Algorithm"),
        (lambda: kring.graph_lab(lambda graph: None), "must return a kring.Algorithm"),
        (lambda: kring.graph_lab(graph="tree", n=40), "from 3 to 15"),
        (lambda: kring.graph_lab(graph="petersen", n=9), "only one size"),
        (lambda: kring.graph_lab(rumour(nx.path_graph(3)), "star"), "has its graph"),
    ],
)
def test_bad_input(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def test_labs_need_neither_scipy_nor_matplotlib():
    code = """if True:
        import sys
        sys.modules.update(scipy=None, matplotlib=None)
        import kring
        for lab in (kring.ring_lab(), kring.ring_lab(kring.herman(3)), kring.graph_lab(n=4)):
            lab.controls["daemon"].value = "worst"
            assert not lab.note and lab.stand_in()
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_browser_hears_of_a_longer_slider_before_its_new_value():
    lab, heard = kring.ring_lab(RING, faults=5), []
    choose(lab, n=3)
    lab.controls["faults"].comm.send = lambda data, **_: heard.append(data["state"])
    choose(lab, n=6)
    assert heard == [{"max": 6}, {"value": 5}]


@pytest.mark.parametrize("faults, privileges", [(3, 6), (9, 4)])
def test_the_counts_that_lesson_0_quotes(faults, privileges):
    lab = kring.ring_lab(start="000222222", faults=faults, seed=17)
    assert len(on_show(lab).privileged) == privileges and lab.trace.outcome == "legitimate"
