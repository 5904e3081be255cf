"""A lab works out the films at a slider's other positions before the slider gets there."""

import random

import pytest
from legibility import positions
from test_labs import LABS as ALGORITHM_LABS

import kring

LABS = ALGORITHM_LABS | {
    "structure": kring.ktree_lab,
    "protocol": lambda: kring.ktree_lab(kring.KTree(9, 3), "stabilizing", faults=2),
}


@pytest.mark.parametrize("name", LABS)
def test_a_film_ahead_is_the_one_that_comes_and_looking_changes_nothing(name):
    """The twin gets the same moves and clicks, and never looks ahead."""
    lab, twin, chance = LABS[name](), LABS[name](), random.Random(name)
    for _ in range(15):
        shown = [key for key, control in lab.controls.items() if control.layout.display != "none"]
        sliders = [key for key in shown if lab.controls[key].has_trait("readout")]
        for key in (chance.choice(shown), chance.choice(sliders)):
            values = positions(lab.controls[key])
            i, foreseen = chance.randrange(len(values)), None
            if key in sliders and values[i] != lab[key]:
                if chance.random() < 0.5:
                    lab.film_ahead(other := chance.choice(sliders), 3 if other == "n" else 1)
                foreseen = lab.film_ahead(key, i if key == "load" else values[i])
                assert foreseen and lab.player.film == twin.player.film
            for each in (lab, twin):
                each.controls[key].value = positions(each.controls[key])[i]
            assert foreseen in (None, twin.player.film)
        frame = chance.randrange(len(lab.film))
        for each in (lab, twin):
            each.click(1, frame)
        assert lab.player.film == twin.player.film
        assert [lab[key] for key in sliders] == [twin[key] for key in sliders]


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda lab: setattr(lab.controls["click"], "value", "lose a token"),
        lambda lab: setattr(lab.controls["faults"], "value", 2),
        lambda lab: lab.click(5, frame=3),
    ],
)
def test_a_look_ahead_is_forgotten_when_anything_else_changes(meanwhile):
    lab, twin = (kring.ktree_lab(protocol="ktree") for _ in range(2))
    lab.film_ahead("seed", 1)
    for each in (lab, twin):
        meanwhile(each)
        each.controls["seed"].value = 1
    assert (lab.player.film, lab.settings) == (twin.player.film, twin.settings)


def test_a_move_that_was_foreseen_is_not_worked_out_again():
    asked = []

    class Counted(kring.KTreeProtocol):
        def start(self, me):
            asked.append(me)
            return super().start(me)

    lab = kring.ktree_lab(protocol=Counted)
    lab.controls["faults"].value = 1  # what is kept for one slider must not cost another its own
    film = lab.film_ahead("seed", 1)
    asked.clear()
    lab.controls["seed"].value = 1
    assert not asked and lab.player.film == film
