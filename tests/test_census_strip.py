"""The picture of a lap of the census."""

import pytest
from legibility import assert_legible, size_on_a_slide

import kring
from kring import DropMessage, ExtraToken, KTree, LoseToken, TooBig, census_strip, simulate
from kring.messages.protocol import Mail


def lap(requests, **options):
    story = {"requests": requests, "delay": 0.2, "duration": 5, "until": 5}
    return census_strip(simulate(KTree(6, 3), "stabilizing", **story, **options))


@pytest.mark.parametrize(
    "requests, words",
    [
        ([(0, 2), (1.7, 5)], ["root 3 counts 0: sum 1", "root 2 counts 2: sum 3", "home as 3"]),
        ([(0, 2), (1.9, 5)], ["root 3 counts 1: sum 2", "root 2 counts 1: sum 3", "home as 3"]),
        (
            [(0, 1), (1.9, 4)],
            ["root 2 counts 0: sum 2", "a TOKEN arrives: arrivals 1", "= total 3"],
        ),
    ],
)
def test_a_token_races_the_census(requests, words):
    picture = lap(requests)
    assert all(phrase in picture.alt for phrase in words)
    tokens, censuses, links, key = 6 * 3, 6, 6, 2  # in six rows
    assert picture.svg.count("<polygon") == tokens + censuses + links + key
    assert_legible(picture)
    assert size_on_a_slide(picture) >= 18


def test_it_ends_where_the_census_is_lost():
    assert lap([], load=0, faults=DropMessage(2.3)).alt.endswith("FAULT: the CENSUS is lost.")


def test_it_says_when_a_token_is_made_or_cancelled():
    assert "home as 2; root 1 makes a token" in lap([], load=0, faults=LoseToken(1, 2)).alt
    assert (
        "finds 1, keeps 0: sum 3; root 2 cancels a token"
        in lap([], load=0, faults=ExtraToken(1, 3)).alt
    )


def test_it_follows_every_copy_of_a_slow_census():
    sim = simulate(KTree(4, 2), "stabilizing", 0, 9, delay=1.2)  # a lap outlasts the timeout
    picture = census_strip(sim, start=4, end=6.5, labels="Stamp, sum added")
    assert picture.alt == (
        "The census. Time 4: root 1 repeats the census. Time 4.4: stamp 1 is home: lap ends. "
        "Time 5.2: root 2 adds 1 again: sum 2. Time 6: root 1 starts a lap: stamp 2. "
        "Time 6.4: repeat is home: ignored."
    )
    assert picture.svg.count(">stamp 2<") == 4  # in root 1 and its census, in the last two rows
    assert ">stamp 1, added 1<" in picture.svg
    assert all(f">{words}<" in picture.svg for words in ("waits for 1", "between laps"))
    assert all(f">{key}<" in picture.svg for key in ("first copy", "repeat", "new census"))
    assert ">forgery<" not in picture.svg
    assert_legible(picture)
    with pytest.raises(ValueError, match="label"):
        census_strip(sim, labels="queue")


@pytest.mark.parametrize("protocol, why", [("ktree", "needs a run"), ("stabilizing", "no census")])
def test_it_needs_a_census(protocol, why):
    with pytest.raises(ValueError, match=why):
        census_strip(simulate(KTree(6, 3), protocol, until=1))


def test_too_many_roots_are_refused_before_anything_else():
    sim = simulate(KTree(6, 6), "stabilizing", until=1)  # which has no census yet
    with pytest.raises(TooBig, match="at most 5 roots, not 6: take a smaller K"):
        census_strip(sim)


def test_it_tells_a_forgery_from_the_real_census():
    class Forged(kring.Stabilizing):
        def rubbish(self, me, state):
            return [Mail(1, "CENSUS", (35, 0))]

    sim = simulate(KTree(4, 2), Forged, 0, 3, faults=kring.Rubbish(1.9, 2), delay=0.2)
    picture = census_strip(sim, start=2.05, end=3, labels="stamp sum")
    assert picture.alt == (
        "The census. Time 2.1: root 2 adds 1 to the forgery. Time 2.2: root 2 counts 1: sum 2. "
        "Time 2.3: forgery is home: ignored. Time 2.4: real census is home: lap ends."
    )
    assert_legible(picture)
    shaded = census_strip(sim, start=2.05, end=3, labels="stamp sum shading")
    assert shaded.svg.count("<rect") == picture.svg.count("<rect") + 4 + 1  # four rows, one key


def test_a_cancelled_token_stays_in_view_while_it_is_lent():
    lent, free = (lap(requests, load=0, faults=ExtraToken(1, 3)) for requests in ([(0, 5)], []))
    assert ">lent, but cancelled<" in lent.svg and "but cancelled" not in free.svg
    assert lent.svg.count("<polygon") == free.svg.count("<polygon") + 2 + 2  # two rows, two keys
    assert_legible(lent)


def test_a_census_whose_lap_a_forgery_ended_is_old():
    class Forged(kring.Stabilizing):
        def rubbish(self, me, state):
            return [Mail(2, "CENSUS", (1, 2))]

    sim = simulate(KTree(4, 2), Forged, 0, 5, faults=kring.Rubbish(1.9, 1), delay=1.2)
    early, late = (census_strip(sim, *span, labels="stamp") for span in [(2, 3.5), (4, 4.5)])
    assert "old census" not in early.svg
    assert late.alt.endswith("Time 4.4: old census is home: ignored.")


def test_a_swallowed_token_is_marked():
    class Swallows(kring.Stabilizing):
        def swallows(self, state):
            return True

    sim = simulate(
        KTree(6, 3), Swallows, requests=[(0, 1), (1.9, 4)], delay=0.2, duration=5, until=3
    )
    assert ">swallowed<" in census_strip(sim).svg
    assert ">swallowed<" not in lap([(0, 1), (1.9, 4)]).svg


@pytest.mark.parametrize(
    "left_over, ending",
    [
        ([], "Stamp 6, in lap 1, is the first that is not left over."),
        ([6, 7, 0, 3], "Stamp 1, in lap 4, is the first that is not left over."),
        ([6, 7, 0, 1, 2, 3], "Stamp 4, in lap 7, is the first that is not left over."),
        (range(8), "Every stamp is left over."),
    ],
)
def test_the_dial_counts_on_to_a_stamp_that_is_not_left_over(left_over, ending):
    dial = kring.stamp_dial(8, 5, left_over)
    assert dial.alt.endswith(ending)
    assert_legible(dial)
    assert size_on_a_slide(dial) >= 18


@pytest.mark.parametrize("arguments", [(100, 5, []), (8, 8, []), (8, 5, [9])])
def test_the_dial_refuses_stamps_that_it_cannot_show(arguments):
    with pytest.raises(ValueError, match="must be from"):
        kring.stamp_dial(*arguments)


def test_a_chart_explains_its_brackets_by_an_example():
    sim = simulate(KTree(4, 2), "stabilizing", requests=[(0, 3)], delay=0.1, until=2.5)
    assert "REQUEST(1) means REQUEST with number 1." in kring.sequence_chart(sim).svg
    assert "means REQUEST" not in kring.sequence_chart(sim, numbers=False).svg
