"""Pictures, charts and every control of the labs, without a browser."""

import re

import pytest
from legibility import assert_legible, labels

import kring
from kring import KTree, three_state

RING, TREE = three_state(5), KTree(17, 4)
TRACE = kring.run(RING, "02220", steps=6, faults=[kring.Corrupt(3, 1)])
PICTURES = {
    "ring": lambda: kring.show(RING, "02220", arrows=True),
    "large ring": lambda: kring.show(kring.k_state(101, 12), [i % 12 for i in range(101)]),
    "film": lambda: kring.show(TRACE)[4],
    "deadlock": lambda: kring.show(kring.verify(RING.replace(top=[])))[0],
    "strip": lambda: kring.film_strip(TRACE),
    "fork": lambda: kring.fork(RING, "00220"),
    "wide fork": lambda: kring.fork(three_state(7), "0102120"),
    "space-time": lambda: kring.space_time(TRACE, arrows=True),
    "graph": lambda: kring.graph_picture(three_state(4)),
    "graph with traps": lambda: kring.graph_picture(three_state(3).replace(top=[])),
}


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_are_legible_and_show_when_untrusted(name):
    picture = PICTURES[name]()
    assert_legible(picture)
    assert picture._repr_mimebundle_()["text/html"].startswith(
        '<img src="data:image/svg+xml;base64,'
    )


@pytest.mark.parametrize("ending, start", [("svg", b"<"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")])
def test_saving(tmp_path, ending, start):
    for thing in (kring.show(TREE), kring.show(TRACE), kring.histogram([1, 2, 2], "steps")):
        thing.save(tmp_path / f"é b.{ending}")
        assert (tmp_path / f"é b.{ending}").read_bytes().startswith(start)
    with pytest.raises(ValueError, match="'svg', 'png', 'pdf'"):
        kring.show(TREE).save(tmp_path / "a.gif")


def test_the_ring_picture_names_states_and_rules():
    words = [box[0] for box in labels(kring.show(RING, "00220"))]
    assert words.count("3a") == words.count("3b") == 1 and "2 privileges" in words
    # Rules 2 and 3 hold here, and the only digits are the five processes and their states.
    words = [box[0] for box in labels(kring.show(RING, "00200"))]
    assert sorted(filter(str.isdigit, words)) == sorted("01234" + "00200")


def test_privileges_point_the_way_they_travel():
    from kring.views.memory.on_a_circle import headings

    assert headings(RING) == {
        ("bottom", "1"): 1, ("middle", "3a"): 1, ("top", "2"): -1, ("middle", "3b"): -1,
    }  # fmt: skip
    assert set(headings(kring.k_state(5, 5)).values()) == {1}


def test_two_triangles_stand_apart_and_point_at_the_two_neighbours():
    # Process 2 is highest on the page. Its neighbours are lower, one on each side.
    picture = kring.show(RING, "11011")
    middle, tips = picture.width / 2, []
    for points in re.findall(r'<polygon points="([^"]+)"', picture.svg):
        *base, tip = [tuple(map(float, point.split(","))) for point in points.split()]
        if tip[1] < picture.height / 2:
            assert all((x - middle) * (tip[0] - middle) > 0 for x, _ in base)
            assert tip[1] > (base[0][1] + base[1][1]) / 2
            tips.append(tip[0])
    assert len(tips) == 2 and min(tips) < middle < max(tips)


@pytest.mark.parametrize("n", [3, 5, 8, 31])
def test_small_rings_name_their_ends(n):
    strip = kring.film_strip(kring.run(three_state(n), steps=1))
    assert_legible(strip)
    words = [box[0] for box in labels(strip)]
    assert words.count("bottom") == words.count("top") == 2


def test_captions_say_what_happened():
    film = kring.show(kring.run(RING, "02220", daemon=[3]))
    assert (
        film.captions[1]
        == "Step 1: process 3 fires rule 3b, from 2 to 0. There are 3 privileges, up from 2."
    )


def test_users_text_stays_text():
    nasty = "</script><b a='&\">$x^$"
    trace = kring.run(RING.replace(name=nasty), "02220", steps=1)
    strip = kring.film_strip(trace, labels=[nasty, "b"])
    assert nasty in [box[0] for box in labels(strip)]
    chart = kring.plot([1, 2], {nasty: [1, 2]}, nasty, nasty)
    for html in (kring.show(trace).html(), chart.html(), kring.table([nasty], [[nasty]]).html()):
        assert "<b a=" not in html


def test_charts_hold_their_data():
    axes = kring.plot([1, 2], {"a": [[1, 3], [4, 8]]}, "x", "y").axes
    assert axes.lines[0].get_xydata().tolist() == [[1, 2], [2, 6]]
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {1, 3, 4, 8}
    assert [bar.get_height() for bar in kring.histogram([1, 3, 3], "x").axes.patches] == [1, 0, 2]


def test_oversized_pictures_are_refused():
    for draw in (
        lambda: kring.show(three_state(500)),
        lambda: kring.show(KTree(5000, 4)),
        lambda: kring.film_strip(kring.run(RING, steps=100)),
        lambda: kring.graph_picture(three_state(9)),
    ):
        with pytest.raises(kring.TooBig):
            draw()
