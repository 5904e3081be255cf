"""The ring in a row, the periods of the proof, and the tree of choices."""

import re

import pytest
from legibility import assert_lab_legible, assert_legible, labels, size_on_a_slide

import kring
from kring.views.memory.in_a_row import HIGHLIGHT

FIVE, SIX = kring.three_state(5), kring.three_state(6)
PERIOD = kring.run(SIX, "011022", daemon=[0, 5, 1, 2, 2, 1])
FLUSH = kring.run(kring.k_state(4, 4), "2212", daemon=[0, 1])
PICTURES = {
    "rows": lambda: kring.arrow_rows(kring.three_state(7), "0221220", "0000000"),
    "run": lambda: kring.arrow_run(PERIOD, follow=True),
    "counted run": lambda: kring.arrow_run(PERIOD, follow=True, weights=False, wrap=True),
    "chances": lambda: kring.choice_tree(FIVE, "02111", chances=True),
    "states": lambda: kring.state_rows(FLUSH, highlight=3, wrap=True),
    "periods": lambda: kring.space_time(
        kring.verify(SIX), arrows=True, privileges=False, states=False
    ),
    "middle moves": lambda: kring.arrow_moves(FIVE, "middle"),
    "all moves": lambda: kring.arrow_moves(FIVE),
    "tree": lambda: kring.choice_tree(FIVE, "02111", kring.expected_moves(FIVE).at),
}


def words(picture):
    return [label[0] for label in labels(picture)]


@pytest.mark.parametrize("name", PICTURES)
def test_they_can_be_read_on_a_slide(name):
    picture = PICTURES[name]()
    assert_legible(picture)
    assert size_on_a_slide(picture) >= 18


def test_arrows_point_at_the_state_that_is_one_behind():
    assert "0 → 2 – 2 → 1 ← 2 y = 5" in kring.arrow_rows(FIVE, "02212").alt


def test_a_question_hides_weights_and_privileges():
    picture = kring.arrow_rows(FIVE, "02212", weights=False, privileges=False)
    assert "y =" not in picture.svg and kring.views.svg.RED not in picture.svg


def test_a_run_names_each_move_with_y_after_it():
    written = words(kring.arrow_run(PERIOD))
    assert [word for word in written if "y =" in word] == [f"y = {y}" for y in "5677444"]
    assert [word for word in written if ":" in word] == [
        "bottom: bounce, +1",
        "top: create, +1",
        "process 1: shift right",
        "process 2: right merge, −3",
        "process 2: shift left",
        "process 1: shift left",
    ]


def test_without_weights_the_arrows_are_counted():
    written = words(kring.arrow_run(PERIOD, weights=False))
    assert [word for word in written if "arrow" in word] == [f"{k} arrows" for k in "3344333"]
    assert {"bottom: bounce", "top: create", "process 2: right merge"} <= set(written)
    assert words(kring.arrow_moves(SIX, "cancel", weights=False))[-1] == "−2"


def test_the_bottom_can_be_repeated_beside_the_top():
    assert words(kring.arrow_rows(FIVE, "21111", weights=False)).count("2") == 2  # with process 2
    assert words(kring.arrow_rows(FIVE, "21111", weights=False, wrap=True)).count("2") == 3


@pytest.mark.parametrize(
    "start, movers, rows",
    [("011210", [0, 1, 2, 4], 2), ("011022", [0, 5, 1, 2, 2], 3), ("011111", range(6), 5)],
    ids=["cancel", "right merge", "bounce"],
)
def test_the_followed_arrow_is_marked_only_until_it_ends(start, movers, rows):
    picture = kring.arrow_run(kring.run(SIX, start, daemon=list(movers)), follow=True)
    assert picture.svg.count(f'stroke="{kring.views.svg.INK}"') == rows
    assert words(picture).count("empty") == {2: 1, 3: 1, 5: 10}[rows]


@pytest.mark.parametrize("steps, whole", [(8, 0), (9, 1), (17, 2)])
def test_each_whole_period_is_bracketed(steps, whole):
    trips = kring.run(FIVE, "12222", steps=steps)  # the bottom moves in steps 1, 9 and 17
    assert words(kring.arrow_run(trips, periods=True)).count("period") == whole


def test_each_of_the_eight_moves_is_drawn():
    alt = kring.arrow_moves(FIVE).alt
    assert alt.count("becomes") == 8 and "cancel, 0 → 2 ← 0 becomes 0 – 0 – 0" in alt


def test_moves_can_be_chosen_by_name():
    alt = kring.arrow_moves(FIVE, "Shift Left", "bounce").alt
    assert alt.count("becomes") == 3 and "shift left" in alt and "top: bounce" in alt
    assert kring.arrow_moves(FIVE, "top bounce").alt.count("becomes") == 1


def test_rows_of_states_mark_one_state_and_name_the_movers():
    picture = kring.state_rows(FLUSH, highlight=3)
    assert "2 2 1 2 (start); 3 2 1 2 (step 1: process 0 moved); 3 3 1 2 (step 2" in picture.alt
    assert picture.svg.count(HIGHLIGHT) == 3


def test_rows_of_states_can_hide_privileges_and_take_arrows():
    red, green = kring.views.svg.RED, kring.views.svg.GREEN
    plain = kring.state_rows(FLUSH).svg
    changed = kring.state_rows(FLUSH, privileges=False, links=lambda config: "=>=").svg
    assert red in plain and green not in plain
    assert green in changed and red not in changed


def test_a_tree_marks_the_privileged_processes():
    tree = kring.choice_tree(FIVE, "00211").svg  # processes 2 and 3; then process 2 in each child
    assert re.findall(rf'{kring.views.svg.RED}"[^>]*>(\d)</text>', tree) == ["0", "2", "2", "1"]


def test_the_tops_condition_is_stated_only_where_it_holds():
    careless = FIVE.replace(top=lambda left, own, right: (left + 1) % 3 if own == left else None)
    assert "only if" in kring.arrow_moves(FIVE).alt
    assert "only if" not in kring.arrow_moves(careless).alt


def test_a_period_begins_before_each_move_of_the_bottom():
    trip = kring.run(FIVE, "12222", steps=17)  # the bottom moves in steps 1, 9 and 17
    picture = kring.space_time(trip, arrows=True)
    assert picture.svg.count(f'fill="{kring.views.svg.PURPLE}">1</text>') == 3
    assert_legible(kring.space_time(kring.run(FIVE, steps=900), arrows=True))


def test_a_tree_has_every_branch_and_its_values():
    alt = kring.choice_tree(FIVE, "02211", kring.expected_moves(FIVE).at).alt
    assert "02211 (worth 1.5), 00211 (worth 1), 00011 (worth 0) legitimate" in alt
    assert alt.count("legitimate") == 3


@pytest.mark.parametrize(
    "draw, why",
    [
        (lambda: kring.arrow_rows(FIVE), "one or more"),
        (lambda: kring.arrow_rows(FIVE, "02220", notes=["a", "b"]), "notes has 2"),
        (lambda: kring.arrow_rows(kring.k_state(4, 4), "0123"), "three states"),
        (lambda: kring.arrow_run(kring.run(FIVE, "02220", daemon="synchronous")), "one move"),
        (lambda: kring.arrow_run(kring.run(FIVE, steps=41)), "at most 40"),
        (lambda: kring.state_rows(kring.run(FIVE, faults=[kring.Corrupt(0, 2, 0)])), "no faults"),
        (lambda: kring.arrow_moves(FIVE, "side"), "mover"),
        (lambda: kring.choice_tree(kring.k_state(5, 3), "00210"), "at most 60"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, why):
    with pytest.raises(ValueError, match=why):
        draw()


def test_a_tree_gives_each_choice_its_chance():
    written = words(kring.choice_tree(FIVE, "02201", chances=True))  # three are privileged
    assert written.count("1/3") == 3 and "1/2" in written


def test_the_lab_moves_the_process_that_is_clicked():
    lab = kring.arrow_lab(SIX, "011022", follow=True)
    for frame, mover in enumerate([0, 5, 1, 2, 2, 1, 0]):
        lab.click(mover, frame)
        assert_lab_legible(lab)
    assert lab.trace.configs[-1] == (1, 0, 0, 0, 2, 0) and lab.film.at == 7
    assert lab.film.captions[7] == (
        "Your 7 moves: [0, 5, 1, 2, 2, 1, 0]. Just before each move of the bottom, y was 5, 4."
    )
    assert "y was 5." in lab.film.captions[6]


def test_the_lab_refuses_a_process_that_is_not_privileged():
    lab = kring.arrow_lab(SIX, "011022", weights=False)
    lab.click(2, 0)
    assert lab.trace.steps == 0 and lab.undo.disabled and "not privileged" in lab.note


def test_a_click_on_an_earlier_frame_replaces_the_rest_until_it_is_undone():
    lab = kring.arrow_lab(SIX, "011022", weights=False)
    for mover, frame in [(0, 0), (5, 1), (3, 0)]:
        lab.click(mover, frame)
    assert lab.film.captions[-1] == "Your 1 move: [3]."
    assert not lab.undo.disabled
    lab.undo.click()
    assert lab.film.captions[-1] == "Your 2 moves: [0, 5]."


def test_the_lab_needs_three_states():
    with pytest.raises(ValueError, match="three states"):
        kring.arrow_lab(kring.k_state(4, 4), "0123")


def test_notes_go_beside_their_rows():
    picture = kring.arrow_run(PERIOD, notes={0: "it begins", 6: "it ends"})
    assert "y = 5, it begins;" in picture.alt and picture.alt.endswith("shift left), it ends.")
    assert_legible(picture)
    picture = kring.state_rows(FLUSH, highlight={1, 3}, notes=["one", "two", "three"])
    assert "3 2 1 2 (two)" in picture.alt and picture.svg.count(HIGHLIGHT) == 6


def test_notes_must_fit_the_rows():
    with pytest.raises(ValueError, match="rows 0 to 6"):
        kring.arrow_run(PERIOD, notes={7: "too late"})
    with pytest.raises(ValueError, match="3 configurations, but notes has 1"):
        kring.state_rows(FLUSH, notes=["one"])


def test_a_tree_can_be_cut_off():
    picture = kring.choice_tree(FIVE, "02211", moves=1)
    assert picture.alt.endswith(": 02211, 00211, 02221 legitimate.")
    assert words(picture).count("and so on") == 1


def test_a_link_can_be_left_as_a_question():
    assert words(kring.state_rows(FLUSH, links=lambda config: "?=?")).count("?") == 6
