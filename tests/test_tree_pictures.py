"""Pictures of the K trees and of their runs."""

import math
import re
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from legibility import assert_legible, labels, size_on_a_slide
from protocols import RicartAgrawala

import kring
from kring import ENTER, KTree, send
from kring.exercises.maekawa import Maekawa
from kring.views import svg

TREE = KTree(17, 4)


class Desk(NamedTuple):
    busy: bool = False
    line: tuple = ()


class Doorman(kring.Protocol):
    """A student's coordinator, with no tokens: site 1 lets one site in at a time."""

    def start(self, me):
        return Desk()

    def on_want(self, me, desk):
        return desk, [send(1, "KNOCK")]

    def on_knock(self, me, desk, sender):
        if desk.busy:
            return Desk(True, (*desk.line, sender)), []
        return Desk(True), [send(sender, "COME_IN", "<b>&")]

    def on_come_in(self, me, desk, sender, words):
        return desk, [ENTER]

    def on_leave(self, me, desk):
        return desk, [send(1, "GOODBYE")]

    def on_goodbye(self, me, desk, sender):
        if desk.line:
            return Desk(True, desk.line[1:]), [send(desk.line[0], "COME_IN", "<b>&")]
        return Desk(), []


class Barger(Doorman):
    def on_knock(self, me, desk, sender):
        return desk, [send(sender, "COME_IN", "")]


def troubled(seed, protocol="stabilizing", tree=TREE, until=8):
    faults = kring.mixed_faults(tree, 8, 1, 2, seed, protocol)
    return kring.simulate(tree, protocol, 0.8, until, seed, faults)


def words(picture):
    return [box[0] for box in labels(picture)]


def prose(picture):
    return " ".join(words(picture))


def shapes(picture, tag, **attributes):
    found = ElementTree.fromstring(picture.svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}")
    return [s for s in found if attributes.items() <= s.attrib.items()]


def points(text):
    return [tuple(map(float, pair)) for pair in re.findall(r"([-\d.]+),([-\d.]+)", text)]


def borrowing(**options):
    return kring.simulate(TREE, requests=[(0, 6), (0.3, 10)], **options)


def census():
    return kring.simulate(TREE, "stabilizing", 0, 3, faults=[kring.Restart(1, 3)])


SMALL = {
    "trees": lambda: kring.show(TREE, stage=1, sites=[2], links=[(1, 9)]),
    "film": lambda: kring.show(troubled(0))[30],
    "witness": lambda: kring.show(kring.explore(KTree(5, 2), "local_first"))[-1],
    "borrowing": lambda: kring.sequence_chart(borrowing()),
    "borrowing, traced": lambda: kring.sequence_chart(borrowing(), states=True),
    "census": lambda: kring.sequence_chart(census()),
    "timeline": lambda: kring.timeline(troubled(0, until=30)),
    "empty timeline": lambda: kring.timeline(kring.simulate(TREE, load=0)),
    "empty chart": lambda: kring.sequence_chart(kring.simulate(TREE, load=0)),
}


@pytest.mark.parametrize("name", SMALL)
def test_the_lessons_pictures_can_be_read_on_a_slide(name):
    picture = SMALL[name]()
    assert_legible(picture)
    assert size_on_a_slide(picture) >= 18


@pytest.mark.parametrize(
    "protocol", ["ktree", "stabilizing", "coordinator", "raymond", Doorman, Maekawa]
)
@pytest.mark.parametrize("seed", range(4))
def test_any_run_is_legible(protocol, seed):
    sim = troubled(seed, protocol, KTree(5 + 3 * seed, 1 + seed))
    film = kring.show(sim)
    for frame in range(0, len(film), 9):
        assert_legible(film[frame])
    assert_legible(kring.timeline(sim))
    for states in (False, True, str):
        assert_legible(kring.sequence_chart(sim, start=1, states=states))
    assert_legible(kring.sequence_chart(sim, end=3, kinds=sim.messages[0].kind))


def test_no_n_and_k_overlap_labels():
    for n in range(1, 61):
        for k in range(1, n + 1):
            assert_legible(kring.show(KTree(n, k)))


@pytest.mark.parametrize("n, k", [(60, 30), (60, 59), (60, 60), (17, 4), (200, 90)])
def test_each_token_is_nearest_to_its_own_root(n, k):
    picture = kring.show(KTree(n, k))
    sites = {
        int(text): ((left + right) / 2, (top + bottom) / 2)
        for text, left, top, right, bottom in labels(picture)
        if text.isdigit()
    }
    polygons = [points(shape.get("points")) for shape in shapes(picture, "polygon")]
    diamonds = [corners for corners in polygons if len(corners) == 4]
    centres = [(corners[1][0], corners[0][1]) for corners in diamonds[:k]]
    nearest = [min(sites, key=lambda site: math.dist(sites[site], at)) for at in centres]
    assert nearest == list(range(1, k + 1))


def test_stage_one_has_no_ring_link_to_fail():
    assert "Failed: link 1–9." in kring.show(TREE, stage=1, links=[(1, 2), (1, 9)]).alt
    assert "Failed: links 1–2 and 1–9." in kring.show(TREE, links=[(1, 2), (1, 9)]).alt


def test_eight_tokens_are_drawn_as_eight():
    picture = kring.show(kring.simulate(KTree(20, 8), "coordinator", load=0))[0]
    assert [text.text for text in shapes(picture, "text", fill=svg.WHITE)] == ["8"]


@pytest.mark.parametrize(
    "protocol, links, kinds",
    [
        ("ktree", 6, {"REQUEST", "GRANT", "RELEASE", "ASK", "TOKEN"}),
        ("coordinator", 5, {"REQUEST", "GRANT", "RELEASE"}),
        ("raymond", 15, {"REQUEST", "REPLY"}),
        (RicartAgrawala, 15, {"ASK", "OK"}),
        (Maekawa, 6, {"REQUEST", "VOTE", "RELEASE"}),
        (Doorman, 5, {"KNOCK", "COME_IN", "GOODBYE"}),
    ],
)
def test_protocols_are_drawn_on_their_own_links_with_their_own_messages(protocol, links, kinds):
    film = kring.show(kring.simulate(KTree(6, 3), protocol, load=2, until=12))
    assert len(film.scene.links) == links
    named = ", ".join(word for word in words(film[0]) if word.isupper())
    assert set(named.split(", ")) == kinds


def test_captions_say_what_happened():
    assert kring.show(kring.simulate(TREE, requests=[(0, 14)], delay=0.5)).captions[1:] == [
        "Time 0: 14 wants to enter, and sends REQUEST to 2.",
        "Time 0.5: 2 gets REQUEST from 14, and sends GRANT to 14.",
        "Time 1: 14 gets GRANT from 2, and enters.",
        "Time 2: 14 leaves, and sends RELEASE to 2.",
        "Time 2.5: 2 gets RELEASE from 14.",
    ]


def test_a_census_that_makes_a_token_says_so():
    sim = census()
    assert "1's timer fires, and 1 " in kring.show(sim).captions[2]
    assert "counted 3) from 2. Root 1 makes a token: 4 tokens now." in kring.show(sim).captions[-1]
    assert {"token born", "token dies"} <= set(words(kring.sequence_chart(sim)))


def test_every_change_in_the_count_and_every_debt_is_explained():
    told = ""
    for seed in range(25):
        film = kring.show(troubled(seed))
        frames = ["".join(film.parts[part] for part in frame) for frame in film.frames]
        counts = [re.search(r"Now: (\d+) token", frame)[1] for frame in frames]
        for before, after, caption in zip(counts, counts[1:], film.captions[1:]):
            assert (before != after) == bool(re.search(rf" {after} tokens? now", caption)), caption
        for i, frame in enumerate(frames):
            assert ">-" not in frame
            if "owes" in frame and "owes" not in frames[i - 1]:
                assert "lent token" in film.captions[i]
        told += " ".join(film.captions)
    assert all(deed in told for deed in ("makes a token", "cancels", "lent token"))


def test_a_roomy_chart_tells_the_same_story_in_more_space():
    sim = kring.simulate(kring.KTree(2, 1), requests=[(0, 2)])
    usual, roomy = kring.sequence_chart(sim), kring.sequence_chart(sim, roomy=True)
    assert roomy.alt == usual.alt
    assert roomy.width > usual.width and roomy.height > usual.height


def test_a_first_state_stands_level_with_the_message_that_was_sent_before_it():
    sim = kring.simulate(kring.KTree(4, 2), requests=[(0, 1), (0.1, 3)], delay=0.1)
    chart = kring.sequence_chart(sim, 0.35, 0.45, states=True)  # root 2's TOKEN is under way
    tops = {words: top for words, _, top, _, _ in labels(chart)[::-1]}
    first_of_root_2 = max(
        top for words, left, top, _, _ in labels(chart) if words == "0 [ ]" and left > 350
    )
    assert tops["0 [3]"] < first_of_root_2 < tops["TOKEN"]


def test_a_note_stands_beside_its_event():
    sim = kring.simulate(kring.KTree(2, 1), requests=[(0.1, 2)], delay=0.1)
    chart = kring.sequence_chart(sim, notes={0.3: "at last"})  # 0.1 + 0.1 + 0.1 is not quite 0.3
    assert ">2 enters; at last<" in chart.svg and "and enters. (at last) Time" in chart.alt
    with pytest.raises(ValueError, match=r"no event at time 0\.25"):
        kring.sequence_chart(sim, notes={0.25: "too soon"})


def test_a_swallowed_token_is_named():
    class Glutton(kring.KTreeProtocol):
        def on_token(self, me, root, sender):
            return root, []

    sim = kring.simulate(TREE, Glutton, requests=[(0, 6), (0.3, 10)])
    assert "from 3. Root 2 swallows a token: 3 tokens now." in " ".join(kring.show(sim).captions)


def test_a_delayed_loss_is_told_after_the_sending():
    sim = kring.simulate(TREE, requests=[(1, 14)], faults=[kring.DropMessage(0)])
    _, sending, loss = kring.show(sim).captions
    assert "sends REQUEST" in sending and "is lost" in loss


@pytest.mark.parametrize("protocol", ["raymond", "stabilizing"])
def test_a_long_film_skips_only_deliveries_and_says_so(protocol):
    sim = troubled(1, protocol, until=40)
    film = kring.show(sim)
    told = " ".join(film.captions[1:])
    assert len(film) < len(sim.events)
    assert told.count("wants to enter") == len(sim.waits)
    assert told.count("enters") == len(sim.entries)
    assert told.count("leaves") == sum(event.kind == "LEAVE" for event in sim.events)
    assert told.count("FAULT") == len(sim.strikes)
    skipped = sum(map(int, re.findall(r"After (\d+) deliver", told)))
    assert len(film) - 1 + skipped == len(sim.events)


def test_nothing_is_cut_without_saying_so():
    sim = kring.simulate(TREE)
    assert "The film stops here" in kring.show(sim).captions[-1]
    assert "a fault at time" in kring.show(troubled(0), end=0.9).captions[-1]
    assert "later events" in prose(kring.sequence_chart(sim))
    assert "earlier events" in prose(kring.sequence_chart(sim, start=99))
    assert "Part of a run" in prose(kring.timeline(sim, end=5))
    assert "Not shown" not in prose(kring.sequence_chart(borrowing()))


@pytest.mark.parametrize(
    "tree, protocol",
    [(KTree(3, 1), Barger), (KTree(3, 1), Maekawa), (KTree(5, 2), "local_first")],
)
def test_a_witness_is_shown_whole_with_its_flaw(tree, protocol):
    verdict = kring.explore(tree, protocol)
    flaw, film = verdict.witness.flaw, kring.show(verdict)
    assert film.captions[film.at].endswith(flaw.text)
    for picture in (kring.sequence_chart(verdict), kring.timeline(verdict)):
        assert flaw.text in prose(picture) and "Not shown" not in prose(picture)
        assert_legible(picture)


def test_messages_that_cross_are_drawn_crossing():
    sim = kring.simulate(KTree(2, 1), "raymond", requests=[(0, 1), (0.1, 2)], delay=0.5)
    paths = shapes(kring.sequence_chart(sim, end=0.6), "path", stroke=svg.GREEN)
    ((x1, sent1), (_, got1)), ((x2, sent2), (_, got2)) = (points(p.get("d")) for p in paths[:2])
    assert x1 < x2 and sent1 < sent2 < got1 < got2


def test_a_chart_traces_the_roots_states():
    chart = kring.sequence_chart(borrowing(delay=0.1), states=True)
    lanes = {}
    for text, left, top, right, _ in sorted(labels(chart), key=lambda box: box[2]):
        if re.fullmatch(r"\d \[.*\]", text) and top < chart.height - 30:
            lanes.setdefault(round(left + right), []).append(text)
    assert [lanes[x] for x in sorted(lanes)] == [
        ["1 [ ]", "0 [ ]", "0 [10]", "0 [ ]", "1 [ ]", "2 [ ]"],
        ["1 [ ]", "0 [ ]"],
    ]


def test_a_chart_of_some_kinds_shows_a_token_ahead_of_the_census():
    script = {"requests": [(0, 2), (1.7, 5)], "delay": 0.2, "duration": 5, "until": 3}
    race = kring.simulate(KTree(6, 3), "stabilizing", **script)
    chart = kring.sequence_chart(race, states=True, kinds=["TOKEN", "CENSUS"])
    sent = sorted((top, text) for text, _, top, _, _ in labels(chart) if text.endswith(")"))
    assert [text for _, text in sent] == [
        "CENSUS(1, 1)",
        "TOKEN(1)",
        "CENSUS(1, 1)",
        "CENSUS(1, 3)",
    ]
    assert "other kinds of message" in prose(chart) and size_on_a_slide(chart) >= 18
    assert kring.sequence_chart(race, states=True, kinds="token, Census").svg == chart.svg
    with pytest.raises(ValueError, match="Did you mean 'census'"):
        kring.sequence_chart(race, kinds=["CENSOS"])


def test_a_students_words_stay_text():
    sim = kring.simulate(KTree(3, 1), Doorman, requests=[(0, 2)])
    assert "COME_IN(<b>&)" in words(kring.sequence_chart(sim))
    assert "busy = True" in words(kring.show(sim)[2])
    assert "<b>" not in kring.show(sim).html()


def test_a_restart_at_the_instant_of_a_request_leaves_nobody_waiting():
    def last_frame(**script):
        return kring.show(kring.simulate(KTree(5, 2), faults=[kring.Restart(1, 3)], **script))[-1]

    dashes = last_frame(requests=[]).svg.count("dasharray")
    assert last_frame(requests=[(1, 3)]).svg.count("dasharray") == dashes


def test_oversized_pictures_are_refused():
    busy = kring.simulate(KTree(300, 4), load=2, until=300)
    for draw in (kring.show, kring.timeline, lambda sim: kring.sequence_chart(sim, end=300)):
        with pytest.raises(kring.TooBig):
            draw(busy)


def test_a_chart_takes_a_title_and_can_leave_out_request_numbers():
    sim = kring.simulate(KTree(3, 2), "stabilizing", requests=[(0, 3)], until=3)
    assert "GRANT(1)" in kring.sequence_chart(sim).svg.split("</title>")[1]
    chart = kring.sequence_chart(sim, numbers=False, title="Rule <1>")
    drawn = chart.svg.split("</title>")[1]
    assert "GRANT(" not in drawn and "CENSUS(1, 1)" in drawn and "Rule &lt;1&gt;" in drawn
    assert_legible(chart)
