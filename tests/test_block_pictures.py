"""Rows of blocks, rounds, and maps of steps. The expected values were worked out on paper."""

import re

import pytest
from legibility import assert_legible, labels

import kring
from kring import Corrupt, block_rows, round_rows, run, step_maps, three_state
from kring.views import svg
from kring.views.memory.blocks import waiting_lists

RING = three_state(5)


def test_rows_count_blocks_and_privileges():
    picture = block_rows(run(RING, "02220", daemon=[3, 4]))
    assert_legible(picture)
    assert picture.alt == (
        "The ring in rows: 02220 (start; blocks: 3; privileges: 2), "
        "02200 (step 1: process 3; blocks: 3; privileges: 3), "
        "02201 (step 2: process 4; blocks: 4; privileges: 3)."
    )
    assert picture.svg.count('rx="6"') == 3 + 3 + 4


def test_a_fault_has_a_row_of_its_own():
    picture = block_rows(run(RING, "00000", steps=0, faults=[Corrupt(0, 2, 2)]), count_blocks=False)
    assert_legible(picture)
    assert "00000 (start; privileges: 1, legitimate), 00200 (fault: process 2;" in picture.alt


def test_hidden_privileges_leave_no_trace():
    picture = block_rows(run(RING, "02220", daemon=[1, 2]), privileges=False)
    assert svg.RED not in picture.svg and "legitimate" not in picture.svg


def test_a_round_ends_when_its_list_is_empty():
    trace = run(RING, "02220", daemon=[3, 4, 3, 1, 2])
    assert list(waiting_lists(trace)) == [{1}, {1}, {1}, set(), set()]
    assert_legible(picture := round_rows(trace))
    assert picture.alt.endswith(
        "02211 (step 3: process 3; round: 1; its list: process 1; process 3 crossed off; "
        "legitimate?: no), "
        "00211 (step 4: process 1; round: 1 ends; its list: process 1 crossed off; "
        "process 3 crossed off; legitimate?: no; new list: processes 2 and 3), "
        "00011 (step 5: process 2; round: 2 ends; "
        "its list: process 2 crossed off; process 3 (lost it) crossed off; legitimate?: yes)."
    )


def test_a_wait_chart_puts_each_step_at_its_time_in_its_movers_row():
    picture = kring.wait_chart(run(RING, "02220", daemon=[3, 1]), [0.2, 0.8], rounds=True)
    assert_legible(picture)
    x, y = ({box[0]: (box[i] + box[i + 2]) / 2 for box in labels(picture)} for i in (1, 2))
    dots = re.findall(r'cx="([\d.]+)" cy="([\d.]+)" r="11', picture.svg)
    expected = [x["0.2"], y["process 3"], x["0.8"], y["process 1"]]
    assert [float(value) for dot in dots for value in dot] == pytest.approx(expected, abs=1)
    assert x["round 1 ends"] == pytest.approx(x["0.8"], abs=1)


def test_each_wedge_points_at_the_state_that_is_behind():
    picture = block_rows(run(RING, "02201", steps=0), wrap=True, notes=["a note"])
    assert_legible(picture)
    wedges = re.findall(r'<polygon points="([\d.]+),\S+ \S+ ([\d.]+),', picture.svg)
    assert [float(tip) > float(base) for base, tip in wedges] == [True, False, False]


@pytest.mark.parametrize("daemon", ["central", "distributed", "synchronous"])
def test_the_waiting_lists_agree_with_a_trace_about_its_rounds(daemon):
    for seed in range(20):
        trace = run(three_state(7), "0102120", daemon=daemon, seed=seed)
        lists = list(waiting_lists(trace))
        assert lists.count(set()) + bool(lists[-1]) == trace.rounds


@pytest.mark.parametrize("ring", [kring.k_state(6, 12), kring.four_state(4), kring.herman(5)])
def test_other_rings_can_be_drawn(ring):
    for draw in (block_rows, round_rows):
        assert_legible(draw(run(ring, steps=3)))


@pytest.mark.parametrize(
    "steps, red",
    [
        ("A>B A>C B>C C>D D>E E>D", None),
        ("A>B A>C C>D D>E", "B"),  # E is a dead end too, but legitimate
        ("A>D 02220", "02220"),
        ("A>B B>C C>B C>D", "B to C and C to B"),
        ("A>D D>E E>A", "E to A"),  # this loop passes through legitimate configurations
    ],
)
def test_a_map_marks_what_breaks_the_definition(steps, red):
    picture = step_maps({"Map": steps}, "D E")
    assert_legible(picture)
    assert (svg.RED in picture.svg) == bool(red)
    assert f"In red: {red}." in picture.alt if red else "red" not in picture.alt
    assert svg.RED not in step_maps({"Map": steps}, "D E", flaws=False).svg


def test_a_part_of_a_map_shows_no_deadlock():
    assert "In red: D to A." in step_maps({"Part": "D>A"}, "D", partial=True).alt


@pytest.mark.parametrize(
    "draw",
    [
        lambda: block_rows(run(RING, steps=41)),
        lambda: round_rows(run(RING, steps=1, faults=[Corrupt(0, 2, 2)])),
        lambda: block_rows(run(RING, steps=1), notes=["one"]),
        lambda: kring.wait_chart(run(RING, steps=2), [1]),
        lambda: kring.wait_chart(run(RING, steps=2), [1, 1]),
        lambda: step_maps({"Map": "A>B>C"}, "B"),
        lambda: step_maps({"Map": "A>A"}, "B"),
        lambda: step_maps({"Map": "A>B"}, ""),
        lambda: step_maps({"Map": "A>B C D E F"}, "B C D E F"),
        lambda: step_maps(dict.fromkeys("1234", "A>B"), "B"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw):
    with pytest.raises(ValueError):
        draw()
