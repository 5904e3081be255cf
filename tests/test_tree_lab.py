"""Every control of the K-tree lab, without a browser."""

import math
import random
import re
from types import SimpleNamespace

import pytest
from legibility import assert_lab_legible, labels, positions

import kring
from kring import KTree
from kring.views import svg
from kring.views.messages import drawing

ACTIONS = kring.ktree_lab().controls["click"].options


class Patient(kring.Stabilizing):
    timeout = 3.0


class Mine(kring.Raymond):
    pass


def move(lab, **settings):
    for name, value in settings.items():
        lab.controls[name].value = value


def caption(lab):
    return lab.film.captions[lab.film.at]


def target(lab, label):
    return int(re.search(rf'data-target="(\d+)"[^>]*"{label}"', lab.film[0].svg)[1])


@pytest.mark.parametrize(
    "make",
    [
        lambda: kring.ktree_lab(faults=3),
        lambda: kring.ktree_lab(protocol="stabilizing", faults=3),
        lambda: kring.ktree_lab(KTree(60, 9), "ktree", load=2, faults=12),
    ],
)
def test_every_position_of_every_control(make):
    for name in make().controls:
        lab = make()
        for position in positions(lab.controls[name])[: 6 if name == "seed" else None]:
            lab.controls[name].value = position
            assert lab[name] == position
            assert_lab_legible(lab)


def assert_controls_match_picture(lab):
    sizes = f"N = {lab['N']}, K = {lab['K']}"
    if lab["protocol"] == "structure":
        assert sizes in caption(lab) and f"Stage {lab['stage']}" in caption(lab)
        return
    sim = lab.sim
    assert sizes in lab.film.alt and type(sim.protocol) is lab["protocol"]
    assert lab["repair"] == isinstance(sim.protocol, kring.Stabilizing)
    by_hand = [c for c in lab.clicks if c.action != "request" and c.applies_to(sim.protocol)]
    assert len(sim.strikes) + len(sim.pending) == lab["faults"] + len(by_hand)
    assert " ".join(lab.film.captions).count("FAULT") == len(sim.strikes)


@pytest.mark.parametrize("seed", range(12))
def test_random_controls_and_clicks_never_raise_or_leave_the_picture_at_odds(seed):
    chance = random.Random(seed)
    lab = kring.ktree_lab(KTree(9, 3), [None, "ktree", Patient, Mine][seed % 4])
    for _ in range(40):
        name = chance.choice([*lab.controls, "site", "site", "site", "site", "undo"])
        if name == "site":
            targets = re.findall(r'data-target="(\d+)"', lab.film[0].svg)
            lab.click(int(chance.choice(targets)), chance.randrange(len(lab.film)))
        elif name == "undo":
            lab.undo.click()
        else:
            lab.controls[name].value = chance.choice(positions(lab.controls[name])[:24])
        assert "Error" not in lab.note
        assert_controls_match_picture(lab)


def test_sites_and_links_fail_by_click_and_stay_as_they_were_left():
    lab = kring.ktree_lab()
    lab.click(2, frame=0)
    lab.click(target(lab, "link 1–9"), frame=0)
    chosen = "Failed: site 2; link 1–9. Cut off: sites 6, 9, 10 and 14."
    assert chosen in caption(lab)
    for seed in range(20):
        move(lab, seed=seed, faults=12)
        assert {2, (1, 9)} <= lab.failed()
    move(lab, faults=0, N=3, protocol=kring.KTreeProtocol)
    move(lab, N=17, protocol="structure")
    assert chosen in caption(lab)
    lab.undo.click()
    lab.click(2, frame=0)
    assert "Failed" not in caption(lab)


@pytest.mark.parametrize("stage", [1, 2])
def test_the_structure_shows_as_many_failures_as_the_slider_says(stage):
    lab = kring.ktree_lab(faults=5)
    for seed in range(20):
        move(lab, seed=seed, stage=stage)
        failed = re.search(r"Failed: (.*?)\.", caption(lab))[1]
        assert len(re.findall(r"[\d–]+", failed)) == 5


def test_a_click_makes_a_site_request():
    lab = kring.ktree_lab(protocol="ktree", load=0)
    lab.click(14, frame=0)
    assert [entry.site for entry in lab.sim.entries] == [14]
    assert "14 wants to enter" in caption(lab)
    lab.click(14, frame=lab.film.at)
    assert "ask again" in lab.note and len(lab.sim.entries) == 2


@pytest.mark.parametrize("root", [1, 2, 3, 4])
def test_losses_strike_the_site_that_was_clicked(root):
    lab = kring.ktree_lab(protocol="ktree", load=0)
    move(lab, click="lose a token")
    lab.click(root, frame=0)
    assert f"root {root} loses a token" in caption(lab)
    lab = kring.ktree_lab(protocol="raymond")
    move(lab, click="drop a message")
    lab.click(root, frame=5)
    (lost,) = (message for message in lab.sim.messages if message.lost)
    assert root in (lost.source, lost.target) and "is lost" in caption(lab)


@pytest.mark.parametrize("action", ACTIONS[1:])
def test_clicked_faults_heal_only_with_repair(action):
    def history(until):
        return [(m.source, m.target, m.kind, m.sent) for m in lab.sim.messages if m.sent <= until]

    lab = kring.ktree_lab(protocol="ktree")
    past = history(time := lab.times[20])
    move(lab, click=action)
    lab.click(2, frame=20)
    assert len(lab.sim.strikes) == 1 and history(time) == past
    if "token" in action:
        assert "Not recovered" in lab.film[0].svg
    move(lab, repair=True)
    assert len(lab.sim.strikes) == 1 and "Recovered" in lab.film[0].svg


@pytest.mark.parametrize(
    "protocol, action, strikes",
    [(kring.Raymond, "lose a token", 0), (kring.Coordinator, "add a token", 1)],
)
def test_unticking_repair_goes_back_and_keeps_the_clicks(protocol, action, strikes):
    lab = kring.ktree_lab(protocol=protocol)
    move(lab, repair=True, click=action)
    lab.click(3, frame=5)
    move(lab, repair=False)
    assert type(lab.sim.protocol) is protocol and len(lab.sim.strikes) == strikes
    assert ("Set aside" in caption(lab)) == (not strikes)
    move(lab, repair=True)
    assert len(lab.sim.strikes) == 1


def test_repair_meets_the_same_faults():
    def faults():
        return {strike.fault for strike in lab.sim.strikes} | set(lab.sim.pending)

    lab = kring.ktree_lab(protocol="stabilizing", load=0.8, faults=4)
    for seed in range(51):
        move(lab, seed=seed, repair=True)
        with_repair = faults()
        move(lab, repair=False)
        assert faults() == with_repair
        assert all(fault.aim for fault in with_repair)


def test_a_subclass_of_stabilizing_counts_as_repair():
    lab = kring.ktree_lab(protocol=Patient)
    assert lab["repair"]
    move(lab, repair=False)
    assert lab["protocol"] is kring.KTreeProtocol
    move(lab, repair=True)
    assert type(lab.sim.protocol) is Patient


def test_a_students_protocol_runs_in_the_lab():
    lab = kring.ktree_lab(KTree(5, 2), Mine, faults=2)
    move(lab, click="lose a token")
    lab.click(1, frame=3)
    assert isinstance(lab.sim.protocol, Mine) and "can only request, drop a message" in lab.note


def test_the_lab_shows_its_totals():
    lab = kring.ktree_lab(protocol="ktree", load=0)
    lab.click(14, frame=0)
    shown = {box[0] for box in labels(lab.film[3])}
    assert {"Now: 4 tokens, 1 inside", "In all: 1 entry", "3.0 messages per entry"} <= shown


def test_raymonds_film_shows_every_entry():
    lab = kring.ktree_lab(protocol="raymond")
    assert " ".join(lab.film.captions).count("enters") == len(lab.sim.entries) > 0


def strokes(picture, colour, width):
    """The two ends of each straight line of this look, but for the legend's."""
    path = rf'd="M([\d.]+),([\d.]+) ([\d.]+),([\d.]+)" fill="none" stroke="{colour}"'
    found = re.findall(rf'{path} stroke-width="{width}"', picture.svg)
    return [((float(x), float(y)), (float(u), float(v))) for x, y, u, v in found]


def site_nearest(lab, point):
    place = lab.film.scene.drawing.place
    return min(place, key=lambda site: math.dist(place[site], point))


def test_a_film_shows_who_has_a_loan_and_who_has_asked():
    def books(words):
        frame = next(i for i, caption in enumerate(lab.film.captions) if words in caption)
        dashed = re.sub(r'<path[^>]*width="2.5"/>', "", lab.film[frame].svg)  # not a message's tail
        loans = strokes(lab.film[frame], drawing.LOAN, 6)
        asks = strokes(SimpleNamespace(svg=dashed), svg.BLUE, 2.5)
        return [
            sorted(tuple(site_nearest(lab, end) for end in line) for line in lines)
            for lines in (loans, asks)
        ]

    lab = kring.ktree_lab(KTree(9, 3), "stabilizing", load=0)
    lab.click(5, frame=0)
    lab.click(8, frame=lab.film.at)
    first, second = (entry.site for entry in lab.sim.entries)
    assert books("5 wants") == [[], []]
    assert books("sends ASK") == [[(2, first)], [(2, 3)]]
    assert books(f"GRANT(1) to {second}")[1] == []
    assert books(f"RELEASE(1) from {second}") == [[], []]


@pytest.mark.parametrize("k", [3, 20, 30, 45, 60])
def test_no_site_hides_the_button_or_the_cross_of_a_ring_link(k):
    trees = drawing.TreeDrawing(KTree(60, k), 900, 370)
    for link in trees.tree.ring_links:
        x, y = trees.middle(*link)
        assert 4 < x < 896 and 4 < y < 366
        assert min(math.dist((x, y), place) for place in trees.place.values()) > trees.r + 4
