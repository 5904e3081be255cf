"""Checks are fair: to right answers, to slips, and to code that never ends."""

import signal
import sys
import time

import pytest
from test_exercises import Desk, LowestFirst

import kring
from kring import arrows as signs_of
from kring.exercises import check, judge, load


class AtMostTwice(kring.KTreeProtocol):
    def next_in_line(self, me, queue):
        line = [entry if isinstance(entry, tuple) else (entry, 0) for entry in queue]
        tired = [i for i, (_, overtaken) in enumerate(line) if overtaken == 2]
        i = tired[0] if tired else line.index(min(line))
        return line[i][0], kring.Queue([(who, n + 1) for who, n in line[:i]] + line[i + 1 :])


class Bounded(LowestFirst):
    finite = False


class Counting(Desk):
    """Right, with a counter that grows for ever."""

    finite = False

    def start(self, me):
        return super().start(me), 0

    def on_ask(self, me, state, sender):
        desk, sends = super().on_ask(me, state[0], sender)
        return (desk, state[1] + 1), sends

    def on_back(self, me, state, sender):
        desk, sends = super().on_back(me, state[0], sender)
        return (desk, state[1]), sends


class CountingUnfairly(Counting):
    def on_back(self, me, state, sender):
        (free, line), count = state
        return super().on_back(me, ((free, tuple(sorted(line))), count), sender)


class CountingOneLock(Counting):
    def start(self, me):
        return (1, ()), 0


def barging(patience):
    class Barges(Desk):
        timeout = 1

        def start(self, me):
            return super().start(me) if me == 1 else None

        def on_want(self, me, state):
            return state if me == 1 else 0, [kring.send(1, "ASK")]

        def on_yes(self, me, state, sender):
            return state if me == 1 else None, [kring.ENTER] if state is not None else []

        def needs_timer(self, me, state):
            return me != 1 and state is not None

        def on_timer(self, me, waited):
            return (None, [kring.ENTER]) if waited + 1 == patience else (waited + 1, [])

    return Barges


class Borrowed(kring.Coordinator):
    def on_grant(self, me, state, sender):
        return state, [kring.ENTER]


@pytest.mark.parametrize("number, answer", [("3.7", AtMostTwice), ("3.8", Counting)])
def test_right_protocols_with_many_states_pass(number, answer):
    assert (feedback := check(number, answer)).correct, feedback


@pytest.mark.parametrize(
    "number, answer, why",
    [
        ("3.7", Bounded, "starve"),
        ("3.8", CountingUnfairly, "starve"),
        ("3.8", CountingOneLock, "K = 2"),
        ("3.8", barging(3), "It fails at N = 2"),
        ("3.8", barging(50), "It fails at N = 2"),
        ("3.8", kring.Coordinator, "do without"),
        ("3.8", "coordinator", "do without"),
        ("3.8", Borrowed, "do without"),
        ("2.1", lambda c: kring.weight(signs_of(kring.three_state(len(c)), c)), "kring.arrows"),
        ("2.5", kring.WorstDaemon(kring.three_state(9)), "kring.WorstDaemon"),
        ("2.17", lambda ring, c: kring.run(ring, c, daemon="worst").steps, 'daemon="worst"'),
        ("3.1", lambda n, k: kring.KTree(n, k).trees, "kring.KTree"),
    ],
)
def test_short_cuts_fail(number, answer, why):
    feedback = check(number, answer)
    assert not feedback.correct and why in feedback.why, feedback


def test_a_bare_subclass_is_told_why_it_is_no_attempt():
    class Renamed(kring.Coordinator): ...

    class Stub(kring.Protocol): ...

    feedback = check("3.8", Renamed)
    assert feedback.verdict == "not attempted yet"
    assert "Renamed has no methods of its own, so it is just kring's Coordinator" in feedback.why
    assert repr(check("3.8", Stub)) == "Exercise 3.8: not attempted yet."


def test_changing_a_state_is_explained():
    class InPlace(kring.KTreeProtocol):
        def on_token(self, me, root, sender):
            root.free += 1
            return self.serve(me, root.free, root.queue, False)

    assert "A state cannot be changed" in check("3.23", InPlace).why


def test_a_generator_gets_the_same_verdict_each_time():
    wrong, right = (n for n in [12, 14]), map(int, "0125")
    nested = ("011000", (p for p in [5, 0]))
    for _ in range(2):
        assert not check("2.3", wrong).correct
        assert check("1.1", right).correct and check("2.2", nested).correct
    printed = (n for n in [12, 14])
    list(printed)
    assert "brackets" in check("2.3", printed).why


def test_digits_run_together_where_that_has_one_meaning():
    assert check("1.1", "0125").correct and check("1.9", "02124").correct
    assert "no process 125" in check("1.1", 125).why
    assert "commas" in check("3.3", "0813").why


def test_a_number_without_quotes_is_refused_if_it_has_two_meanings():
    with pytest.raises(ValueError, match='"3.10", in quotes'):
        check(3.10, kring.Restart(3, 1))
    assert check(2.7, 5).correct


def test_a_forgotten_return_is_named():
    def count(n):
        total = 12 * n - 12
        print(total)

    def top(left, own, right):
        if left == right:
            print(left + 1)

    def sometimes(n):
        if n > 3:
            return 12 * n - 12

    class Root(kring.KTreeProtocol):
        def next_in_line(self, me, queue):
            queue.pop()

    for number, answer in [("1.4", count), ("1.3", top), ("1.4", sometimes), ("3.7", Root)]:
        assert "`return`" in check(number, answer).why
    assert "return" not in check("1.3", lambda left, own, right: 1 if own == 0 else None).why


@pytest.mark.parametrize(
    "number, answer, case",
    [
        ("1.4", lambda n: 0, "000, 001"),
        ("1.6", ("0000220", 4), "only process 5 in 0000020"),
        ("1.8", ("0002222", 5, 0), "in 0002202"),
        ("1.16", [6, 4, 5, 4, 4], "Give 4 numbers"),
        ("1.17", ("00000", [4]), "00000 is legitimate"),
        ("1.17", ("00022", []), "between 1 and 40"),
        ("1.18", ["001220"], "No step leads to 001220"),
        ("1.19", (1, 0), "person 1 alone"),
        ("1.19", (1, 3), "Each is 0, 1 or 2"),
        ("1.21", "0000111", "has 2 blocks"),
        ("1.21", "0001122", "alone in it"),
        ("1.15", "122222", "privileged: processes 0 and 5 in 122222"),
        ("1.9", [0, 2, 1, 2, 4, 5], "Stop after move 5"),
        ("1.9", [5, 6, 5, 4, 5, 3, 4, 5, 5, 4, 3, 2], "Move 2 is wasted"),
        ("2.5", lambda config, privileged: min(privileged), "put 50 out of reach"),
        ("3.10", kring.Restart(3, 2), "before site 2 restarts"),
    ],
)
def test_feedback_shows_a_case(number, answer, case):
    assert case in check(number, answer).why


def spin(n):
    while True: pass  # noqa: E701  # fmt: skip


def swallow(n):
    while True:
        try:  # noqa: SIM105
            while True:
                n += 1
        except:  # noqa: E722
            pass


def give_up_quietly(n):
    try:
        spin(n)
    except BaseException:
        return 12 * n - 12


def chatter(n):
    while True:
        print("still here", file=sys.stderr)
        print("and here")


def doze(n):
    while True:
        time.sleep(0.01)


@pytest.mark.parametrize("browser", [False, True])
@pytest.mark.parametrize("answer", [spin, swallow, give_up_quietly, chatter, doze])
def test_an_endless_answer_is_stopped(answer, browser, monkeypatch, capsys):
    monkeypatch.setattr(judge, "TIME_LIMIT", 0.1)
    if browser:
        monkeypatch.delattr(signal, "SIGALRM", raising=False)
    tracing = sys.gettrace()
    feedback = check("1.4", answer)
    assert "endless loop" in feedback.why and feedback.printed.count("\n") <= 20
    assert capsys.readouterr() == ("", "") and sys.gettrace() is tracing


def test_the_stop_button_is_no_verdict():
    def stopped(n):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check("1.4", stopped)


def test_a_lecturers_checks_are_apart_from_krings(tmp_path):
    (tmp_path / "checks.py").write_text(
        "from kring.exercises import Wrong, exercise\n"
        "@exercise('1.1', given=lambda dice: dice.below(10**9))\n"
        "def double(answer, n):\n"
        "    if answer != 2 * n:\n"
        "        raise Wrong('<no>')\n"
    )
    theirs = load(tmp_path / "checks.py")
    answer = 2 * theirs.given("1.1", "AB 12")
    assert theirs("1.1", answer, "ab12").correct and check("1.1", "0125").correct
    assert "&lt;no&gt;" in theirs("1.1", answer, "ab13")._repr_html_()
    assert "identifier" in theirs("1.1", answer, ...).why


def test_krings_own_errors_read_as_sentences():
    why = check("1.2", lambda left, own, right: own + 1).why
    assert why.startswith("The middle rule") and "Did you forget `% 3`" in why
