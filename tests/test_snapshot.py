"""The pictures of one moment of a run, of a queue over time, and of coins."""

import pytest
from legibility import assert_legible, size_on_a_slide

from kring import KTree, TooBig, allowance_rows, queue_rows, simulate, snapshot

DIAMOND = 'fill="#cf1f1f" stroke="#ffffff"'


def play(n, k, requests):
    return simulate(KTree(n, k), requests=requests, delay=0.1, duration=2)


def test_a_snapshot_tells_every_variable_and_message():
    picture = snapshot(play(7, 3, [(0, 4), (0.5, 7)]), 0.65)
    assert picture.alt == (
        "Time 0.65: site 4 is inside; site 7 is waiting; "
        "root 1 has free 0, queue [7] and asked True; "
        "root 2 has free 1, queue [] and asked False; "
        "root 3 has free 1, queue [] and asked False; ASK is going from 1 to 2."
    )
    assert size_on_a_slide(picture) >= 18


@pytest.mark.parametrize("n, k", [(3, 1), (7, 2), (7, 3), (12, 3), (12, 4)])
def test_a_snapshot_always_shows_k_tokens(n, k):
    sim = play(n, k, [(0.37 * i, n - i) for i in range(min(n, 6))])
    for event in sim.events:
        picture = snapshot(sim, event.time)
        assert picture.svg.count(DIAMOND) == k + 1  # one is in the key
        assert_legible(picture)


def test_a_snapshot_takes_a_title_and_notes():
    picture = snapshot(play(7, 3, [(0, 4)]), 1, "If a < b", {2: "dry"})
    assert "If a &lt; b" in picture.svg and "root 2 is marked dry" in picture.alt
    assert picture.svg.count(">dry<") == 1
    assert_legible(picture)


def test_a_snapshot_refuses_what_it_cannot_draw():
    with pytest.raises(ValueError, match="not raymond"):
        snapshot(simulate(KTree(4, 2), "raymond", until=1), 0)
    with pytest.raises(TooBig, match="smaller K"):
        snapshot(play(5, 5, [(0, 1)]), 0)


def test_queue_rows_follow_one_root():
    """The run that lesson 8 serves by hand."""
    picture = queue_rows(play(7, 3, [(0, 4), (0.2, 5), (0.6, 6), (1, 7)]), 1, 1.2, 2.65, follow=3)
    assert picture.alt == (
        "The queue of root 1: [7]; gets ASK from 3, sends nothing: [7, 3]; "
        "gets RELEASE from 4, sends GRANT to 7: [3]; gets TOKEN from 2, sends TOKEN to 3: []."
    )
    assert picture.svg.count(DIAMOND) == 2 and picture.svg.count('stroke="#111111"') == 2
    assert_legible(picture)


def test_a_coin_earns_an_allowance_in_each_tree_that_it_enters():
    picture = allowance_rows(("from 1 to 2", 1, 2), ("a lap", 2, 3))
    assert picture.alt.endswith(
        "from 1 to 2: coins [0, 2, 1], allowances [0, 1, 1]; "
        "a lap: coins [0, 2, 1], allowances [1, 2, 2]."
    )
    assert_legible(picture)
    with pytest.raises(ValueError, match="tree 1 has no coin"):
        allowance_rows(("one", 1, 1), ("two", 1, 1))


def test_a_snapshot_marks_places_in_the_queues():
    busy = play(7, 3, [(0, 4), (0.2, 5), (0.6, 6), (1, 7)])  # the queues are [7, 3], [1] and [2]
    assert snapshot(busy, 1.5, follow=[7, 1, 4]).svg.count('stroke="#111111"') == 2


def test_a_snapshot_gives_coins_to_sites():
    picture = snapshot(play(7, 3, [(0, 4)]), 1, coins=[4, 5])
    assert picture.svg.count("#f5c518") == 2 + 1 and "site 5 has a coin" in picture.alt
    assert_legible(picture)


def test_queue_rows_show_a_roots_own_turn():
    picture = queue_rows(play(7, 3, [(1, 1)]), 1, 0, 5)
    assert "own request" in picture.alt and "own token back" in picture.alt
    assert picture.svg.count(DIAMOND) == 1


def test_queue_rows_refuse_what_they_cannot_draw():
    with pytest.raises(ValueError, match="root"):
        queue_rows(play(7, 3, [(0, 4)]), 4, 0, 1)
    with pytest.raises(TooBig, match="places in a queue"):
        queue_rows(play(12, 1, [(0, site) for site in range(2, 13)]), 1, 0, 1)
