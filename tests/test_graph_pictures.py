"""Pictures of algorithms on graphs, and of Herman's ring."""

import math
import re

import networkx as nx
import pytest
from legibility import assert_legible, labels

import kring
from kring.views import svg
from kring.views.memory.drawing import Style
from kring.views.memory.space_time import SpaceTime
from kring.views.memory.stills import drawing_of

GRAPHS = {
    "path": nx.path_graph(5),
    "grid": nx.grid_2d_graph(3, 3),
    "kite": nx.krackhardt_kite_graph(),
    "Petersen": nx.petersen_graph(),
    "named": nx.star_graph(["hub", "north", "east", "west"]),
}
MAKERS = [kring.colouring, kring.matching, kring.bfs_tree, kring.unison]
ALGORITHMS = {"Herman": kring.herman(5)} | {
    f"{make.__name__} on {name}": make(graph) for make in MAKERS for name, graph in GRAPHS.items()
}


def pictures(algorithm, **style):
    trace = kring.run(algorithm, steps=3, faults=2, seed=1)
    yield kring.show(algorithm, trace.configs[0], **style)
    yield from kring.show(trace, **style)
    yield kring.film_strip(trace, **style)
    yield kring.space_time(trace, **style)
    if len(algorithm.moves(trace.configs[0])) <= 8:
        yield kring.fork(algorithm, trace.configs[0], **style)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_pictures_are_legible(name):
    for picture in pictures(ALGORITHMS[name]):
        assert_legible(picture)


@pytest.mark.parametrize("make", MAKERS)
def test_state_graphs_are_legible(make):
    assert_legible(kring.graph_picture(make(nx.path_graph(3 if make != kring.bfs_tree else 2))))


@pytest.mark.parametrize("algorithm", [kring.three_state(5), *list(ALGORITHMS.values())[::4]])
def test_a_question_gives_no_privilege_away(algorithm):
    for picture in pictures(algorithm, privileges=False):
        assert svg.RED not in picture.svg and svg.PINK not in picture.svg
        words = " ".join([picture.alt, *(label[0] for label in labels(picture))])
        assert not re.search("privilege|token|legitimate", words, re.IGNORECASE), words


@pytest.mark.parametrize("name", GRAPHS)
def test_no_name_lies_under_the_mark_of_a_privilege(name):
    algorithm = kring.colouring(GRAPHS[name])
    drawing = drawing_of(algorithm, Style())
    names = labels(kring.views.picture.Picture(900, 900, drawing.backdrop(), "names"))
    for place in drawing.place:
        x, y = svg.polar(place, drawing.r + 1, -math.pi / 4)
        for _, left, top, right, bottom in names:
            gap = max(left - x, x - right, 0) + max(top - y, y - bottom, 0)
            assert gap >= drawing.r * 0.45


def test_a_flat_graph_gets_flat_panels():
    strip = kring.film_strip(kring.run(kring.colouring(nx.path_graph(4)), "0000", steps=1))
    assert strip.height < 130


def test_captions_write_states_as_the_picture_does():
    ring = kring.three_state(3).replace(look=lambda process, state: "abc"[state])
    assert "from b to a" in kring.show(kring.run(ring, "122", daemon=[0])).captions[1]


def test_a_process_sees_its_neighbours_round_the_ring():
    picture = kring.seen_by(kring.three_state(5), "10002", 0)
    assert picture.alt == "In 10002, process 0 sees L = 2, S = 1 and R = 0."
    assert_legible(picture)


@pytest.mark.parametrize(
    "config, alt",
    [
        ("00011", "Tokens at 1, 2 and 4, with gaps 1, 2 and 2."),
        ("01101", "Tokens at 2, with gaps 5."),
        ("0101", "No tokens."),
    ],
)
def test_gaps_run_from_each_token_to_the_next(config, alt):
    picture = kring.token_gaps(kring.herman(len(config)), config)
    assert picture.alt == alt
    assert_legible(picture)


def test_three_gaps_have_names():
    picture = kring.token_gaps(kring.herman(5), "11011")
    assert {"a = 1", "b = 3", "c = 1"} <= {words for words, *_ in labels(picture)}
    assert_legible(picture)


def test_states_can_be_left_out():
    trace = kring.run(kring.herman(5), "00011", steps=3, daemon="synchronous")
    with_states, without = (kring.space_time(trace, states=shown) for shown in (True, False))
    assert len(labels(with_states)) - len(labels(without)) == 5 * 4


def test_a_process_that_points_is_not_labelled_with_another_name():
    picture = kring.show(kring.matching(nx.path_graph("ABC")), "BAC")
    assert [picture.encode("svg").decode().count(f">{name}</text>") for name in "ABC"] == [1, 1, 1]


def test_two_tokens_that_vanish_meet_at_one_process():
    trace = kring.run(kring.herman(5), "00011", steps=1, daemon="synchronous", seed=1)
    assert trace.configs[1] == (1, 0, 1, 0, 0)  # the token at 1 passes, and the one at 2 stays
    diagram = SpaceTime(trace, Style(), (0, 0, 400, 300))
    fates = dict(diagram.heirs(*trace.moments))
    assert diagram.meetings(fates, trace.moments[1]) == {1: 2, 2: 2}


def test_names_stand_squarely_beside_their_processes():
    square = nx.cycle_graph("ABCD")
    nx.set_node_attributes(square, {"A": (0, 1), "B": (1, 1), "C": (1, 0), "D": (0, 0)}, "pos")
    drawing = drawing_of(kring.colouring(square), Style())
    names = labels(kring.views.picture.Picture(900, 900, drawing.backdrop(), "names"))
    for (x, y), (_, left, top, right, bottom) in zip(drawing.place, names):
        assert left < x < right or top < y < bottom


def lowest(step, states):
    return [process for process in states if states[process] == min(states.values())]


CLOCKS = kring.run(kring.unison(nx.path_graph("ABC"), 10), "157", steps=2, daemon="synchronous")


@pytest.mark.parametrize("draw", [kring.shaded_strip, kring.shaded_rows])
def test_chosen_processes_are_shaded(draw):
    picture = draw(CLOCKS, lowest, "lowest", ["one", "two", "three"])
    assert "157 (A); then 226 (A and B); then 333 (A, B and C)" in picture.alt
    assert picture.svg.count(svg.CREAM) == 1 + 2 + 3 + 1  # and one in the key
    assert svg.RED not in picture.svg
    assert_legible(picture)


@pytest.mark.parametrize("make", MAKERS)
def test_shaded_strips_are_legible(make):
    trace = kring.run(make(nx.house_graph()), steps=3, seed=1)
    assert_legible(kring.shaded_strip(trace, lambda step, states: [step], "chosen", tint="green"))


def test_a_shaded_state_gets_an_arrow_from_its_source():
    picture = kring.shaded_rows(CLOCKS, lowest, "lowest", source=lambda process, states: "B")
    assert picture.svg.count("<polygon") == 5  # every shaded state after the start
    none = kring.shaded_rows(CLOCKS, lowest, "lowest", source=lambda process, states: None)
    assert "<polygon" not in none.svg


def test_holders_toss_and_the_others_copy():
    trace = kring.run(kring.herman(5), "00011", steps=1, daemon="synchronous", seed=1)
    picture = kring.coin_rows(trace, ["before", "after"])
    assert picture.alt == (
        "The ring laid flat: 00011, with processes 1, 2 and 4 holding a token; "
        "then 10100, with process 4 holding a token."
    )
    signs = [words for words, *_ in labels(picture) if words in "=≠"]
    assert "".join(signs) == "≠==≠=" + "≠≠≠≠="
    assert picture.svg.count(svg.CREAM) == 3 and picture.svg.count("<polygon") == 5
    assert_legible(picture)


@pytest.mark.parametrize(
    "draw, why",
    [
        (lambda: kring.coin_rows(CLOCKS), "a run of a ring"),
        (lambda: kring.coin_rows(kring.run(kring.three_state(5), "12222", steps=1)), "a token"),
        (lambda: kring.coin_rows(kring.run(kring.herman(3), "001", daemon=[1])), "neither"),
        (lambda: kring.coin_rows(kring.run(kring.herman(11), steps=0)), "9 processes"),
        (lambda: kring.shaded_rows(CLOCKS, lowest, "", ["one"]), "notes has 1"),
        (lambda: kring.shaded_rows(kring.run(kring.herman(3), steps=1), lowest, ""), "a line"),
        (lambda: kring.shaded_strip(kring.run(kring.herman(3), steps=4), lowest, ""), "holds 4"),
    ],
)
def test_runs_that_these_pictures_cannot_show_are_refused(draw, why):
    with pytest.raises(ValueError, match=why):
        draw()


def test_rows_can_show_bounds_in_place_of_states():
    picture = kring.shaded_rows(CLOCKS, lowest, "low", tint="purple", says=lambda t, p: f"≤{t}")
    assert "≤0 ≤0 ≤0 (A); then ≤1 ≤1 ≤1 (A and B)" in picture.alt
    assert "7" not in [words for words, *_ in labels(picture)]
    assert_legible(picture)


def light_up(me, own, neighbours):
    return 1 if own == 0 and 1 not in neighbours.values() else None


LAMPS = kring.Algorithm(nx.path_graph("ABCDE"), [0, 1], [light_up], "silent")


def test_lamps_show_darkness_and_waste():
    picture = kring.lamp_strip(kring.run(LAMPS, "11000", daemon="synchronous"))
    assert picture.alt == (
        "Lamps: 11000, D and E in the dark, waste between A and B, D and E privileged; "
        "then 11011, waste between A and B, waste between D and E."
    )
    assert "D and E have moved" in [words for words, *_ in labels(picture)]
    assert picture.svg.count(svg.PURPLE) == 1 + 2 + 1  # and one in the key
    assert_legible(picture)


def test_lamps_without_marks_give_nothing_away():
    picture = kring.lamp_strip(kring.run(LAMPS, "11000", steps=0), ["now"], marks=False)
    assert picture.alt == "Lamps: 11000."
    assert svg.RED not in picture.svg and svg.PURPLE not in picture.svg
    assert_legible(picture)


def test_runs_that_are_not_of_lamps_or_are_mislabelled_are_refused():
    with pytest.raises(ValueError, match="0 and 1"):
        kring.lamp_strip(CLOCKS)
    with pytest.raises(ValueError, match="labels has 2"):
        kring.lamp_strip(kring.run(LAMPS, "11000", steps=0), ["one", "two"])
