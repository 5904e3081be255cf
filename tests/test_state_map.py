"""The picture of the states that `explore` walks, against graphs worked out by hand."""

import re

import pytest
from legibility import assert_legible, size_on_a_slide

from kring import KTreeProtocol, state_map

SIX = [[0, 1, 2], [None, 5], [4, None, 3]]


def arrows(picture):
    return {a + b: event for a, b, event in re.findall(r"From (.) to (.): (.*?)\.", picture.alt)}


def test_a_lone_member_has_six_states():
    picture = state_map("ktree", SIX, users=[2])
    assert arrows(picture) == {
        "AB": "2 wants",
        "BC": "REQUEST arrives",
        "CD": "GRANT arrives",
        "DE": "2 leaves",
        "EA": "RELEASE arrives",
        "EF": "2 wants",
        "FB": "RELEASE arrives",
    }
    assert "site 2 is waiting, RELEASE is going to 1, REQUEST is going to 1." in picture.alt
    assert picture.svg.count('fill="#cf1f1f" stroke="#ffffff"') == 6  # one token in each
    assert_legible(picture)
    assert size_on_a_slide(picture) >= 18


def test_a_part_of_a_graph_has_only_its_own_arrows():
    picture = state_map("ktree", [[0], [1]], letters="PQ")
    assert arrows(picture) == {"PQ": "1 wants", "QP": "1 leaves"}
    assert_legible(picture)


def test_a_walk_is_marked_in_its_own_direction():
    picture = state_map("ktree", [[0], [1]], walk="AB")
    assert re.findall(r'#7433b0" font-weight="bold">(.*?)<', picture.svg) == ["1 wants"]


def test_a_lost_token_is_not_drawn():
    class Forgetful(KTreeProtocol):
        def on_leave(self, me, state):
            return state, []

    picture = state_map(Forgetful, [[6]], users=[2])
    assert (
        picture.alt
        == "A graph of states. A: site 1 is resting, its queue is [2], site 2 is waiting."
    )


@pytest.mark.parametrize("rows", [[], [[6]], [[-1]]])
def test_only_states_that_exist_can_be_drawn(rows):
    with pytest.raises(ValueError, match="from 0 to 5"):
        state_map("ktree", rows, users=[2])


def test_every_state_needs_a_letter():
    with pytest.raises(ValueError, match="letters"):
        state_map("ktree", SIX, letters="AB")
