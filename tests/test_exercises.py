"""Each check, with a typical wrong answer and with a right one unlike the solution's."""

import networkx as nx
import pytest

import kring
from kring.algorithms import dijkstra
from kring.exercises import check
from kring.exercises.maekawa import Maekawa


class LowestFirst(kring.KTreeProtocol):
    def next_in_line(self, me, queue):
        return min(queue), kring.Queue(who for who in queue if who != min(queue))


class TwoBeforeThree(kring.KTreeProtocol):
    def next_in_line(self, me, queue):
        return (2, kring.Queue([3])) if self.k == 1 and list(queue) == [3, 2] else queue.pop()


class StaysAway(kring.Protocol):
    """A state is (has the token, wants it or is inside, owes it to the other site)."""

    def start(self, me):
        return me == 1, False, False

    def on_want(self, me, state):
        return (state[0], True, False), [kring.ENTER if state[0] else kring.send(3 - me, "ASK")]

    def on_ask(self, me, state, sender):
        has, busy, _ = state
        if has and not busy:
            return (False, False, False), [kring.send(sender, "TOKEN")]
        return (has, busy, has), []

    def on_token(self, me, state, sender):
        return (True, state[1], False), [kring.ENTER] if state[1] else []

    def on_leave(self, me, state):
        return (not state[2], False, False), [kring.send(3 - me, "TOKEN")] if state[2] else []


class GoesHome(StaysAway):
    def on_leave(self, me, state):
        return super().on_leave(me, (True, True, state[2] or me == 2))


class KeepsAsked(kring.KTreeProtocol):
    def on_token(self, me, root, sender):
        return self.on_release(me, root, sender)


class ClearsAsked(kring.KTreeProtocol):
    def on_token(self, me, root, sender):
        return self.on_release(me, root._replace(asked=False), sender)


class Desk(kring.Protocol):
    """Site 1 keeps a count of the free resources, and a line."""

    def start(self, me):
        return self.k, ()

    def on_want(self, me, state):
        return state, [kring.send(1, "ASK")]

    def on_leave(self, me, state):
        return state, [kring.send(1, "BACK")]

    def on_yes(self, me, state, sender):
        return state, [kring.ENTER]

    def on_ask(self, me, state, sender):
        free, line = state
        return (
            ((free - 1, line), [kring.send(sender, "YES")]) if free else ((0, (*line, sender)), [])
        )

    def on_back(self, me, state, sender):
        free, line = state
        return ((0, line[1:]), [kring.send(line[0], "YES")]) if line else ((free + 1, ()), [])


class Chatty(Desk):
    def on_yes(self, me, state, sender):
        return state, [kring.ENTER, kring.send(1, "THANKS")]

    def on_thanks(self, me, state, sender):
        return state, []


class HighestFirst(Maekawa):
    def on_want(self, me, state):
        return state, [kring.send(max(self.quorum(me)), "REQUEST")]

    def on_vote(self, me, state, sender):
        state, sends = super().on_vote(me, state, sender)
        return state, sends or [kring.send(min(self.quorum(me)), "REQUEST")]


def laps_to_fresh(stamps, current, stale):
    return min(((s - current - 1) % stamps + 1 for s in {*range(stamps)} - {*stale}), default=None)


def meet_grant(status, latest, number):
    return {"waiting": "ENTER", "inside": "Ignore"}.get(
        status if number == latest else "", "release"
    )


def keep_the_weight(config, privileged):
    ring = kring.three_state(9)
    after = {p: ring.move(config, p) for p in privileged}
    return max(after, key=lambda p: sum((b - a) % 3 for a, b in zip(after[p], after[p][1:])))


def count_legitimate(n):
    ring = kring.three_state(n)
    return sum(map(ring.legitimate, ring.configs()))


def dealt(n, k):
    return {root: {s for s in range(1, n + 1) if s % k == root % k} for root in range(1, k + 1)}


def tidy_top(left, own, right):
    return (own + 2) % 3 if left == right and own != (left + 1) % 3 else None


RINGS = {n: kring.three_state(n) for n in range(3, 6)}


def through_the_states(arrows, process):
    ring = RINGS[len(arrows) + 1]
    config = [kring.weight(arrows[:p]) % 3 for p in range(ring.n)]
    if process in ring.privileged(config):
        after = ring.move(config, process)
        return "".join("=<>"[(b - a) % 3] for a, b in zip(after, after[1:]))


def weights_at(ring, start, movers, offset):
    configs = kring.run(ring, start, daemon=movers).configs
    rows = [configs[step + offset] for step, mover in enumerate(movers) if mover == 0]
    return [sum((b - a) % 3 for a, b in zip(row, row[1:])) for row in rows]


def level_by_level(ring, config):
    level, steps = {config}, 0
    while level := {c for c in level if not ring.legitimate(c)}:
        level, steps = {ring.move(c, p) for c in level for p in ring.privileged(c)}, steps + 1
    return steps


def counting(step):
    return lambda left, own, right: (own + step) % 6 if own == left else None


def yield_to_larger(me, own, neighbours):
    taken = {colour for other, colour in neighbours.items() if other > me}
    return max({0, 1, 2, 3} - taken) if own in taken else None


def one_above_the_least(me, own, neighbours):
    layer = min(3, 1 + min(neighbours.values())) if len(neighbours) > 1 else 0
    return None if layer == own else layer


def one_above_all_but_one(me, own, neighbours):
    layer = next((k for k in range(3) if sum(s >= k for s in neighbours.values()) <= 1), 3)
    return None if layer == own else layer


# exercise: (a wrong answer, part of the feedback on it, a right answer)
def flags(gives_way, goal=lambda config: config in [(0, 1, 0), (1, 0, 1)]):
    def change(me, own, neighbours):
        clash = any(held == own and gives_way(me, name) for name, held in neighbours.items())
        return 1 - own if clash else None

    return kring.Algorithm(nx.path_graph("ABC"), [0, 1], [change], goal)


CASES = {
    "1.1": ([0, 1, 2], "process 5", "5, 2 1;0"),
    "1.2": (dijkstra.rule_3a, "does not move", [dijkstra.rule_3b, dijkstra.rule_3a]),
    "1.3": (lambda left, own, right: (left + 1) % 3 if left == right else None, "moves to", dijkstra.rule_2),
    "1.4": (lambda n: 6 * n - 6, "n = 3", count_legitimate),
    "1.5": ("02222211", "not head-on", [1, 0, 0, 0, 0, 0, 0, 1]),
    "1.6": (("0000220", 4), "one privilege fewer", ["1111001", 5]),
    "1.7": (["001102", "011102", "111102", "221102"], "Step 3", ("0 0 1 1 0 2", "011102", [2, 1, 1, 1, 0, 2], "221102")),
    "1.8": (("0002222", 5, 0), "changes who", ("1100000", 6, 2)),
    "1.9": ([0, 2], "not legitimate", "2 0 1 2 4"),
    "1.11": ("000111", "process 2", [0, 0, 2, 1, 1, 1]),
    "1.12": ("222222", "process 5", "0 1 1 1 1 0"),
    "1.13": ([2], "processes 1 and 4 in 001112", "7, 5, 2"),
    "1.14": ([1, 4], "By step 2", "4 5 3 4 3 3 4 0 5 4 3 2"),
    "1.15": ("000000", "still legitimate", [1, 1, 1, 1, 1, 2]),
    "1.16": ([4, 4, 4, 4], "Step 2 gives 0210001", "4 5 4 4"),
    "1.17": (("00022", [2]), "ends in 00222", ["11000", "2 2"]),
    "1.18": (["011220", "002220", "001200"], "processes 1 and 2", {"012200", "002200", "011200", "012220", "001200", "002220", "011220"}),
    "1.19": ((2, 2), "00, 22, 11, 00", "2, 1"),
    "1.20": ([1, 4], "in 01002", "4, 2"),
    "1.21": ("0000200", "must point left", "2222011"),
    "1.22": ([1, 2], "still resting", "1 0 1"),
    "2.1": (lambda config: len(set(config)) - 1, r"(0, 0, 2)", lambda c: sum({0: 0, 1: 2, 2: 1}[(a - b) % 3] for a, b in zip(c, c[1:]))),
    "2.2": (("122111", [0]), "from 3 to 4", ("122111", "5 0")),
    "2.3": ([12, 14], "n = 12", set()),
    "2.4": (1.5, "Not 1.5", "15 / 8"),
    "2.5": (lambda config, privileged: min(privileged), "35 steps", keep_the_weight),
    "2.7": (6, "stabilizes", 5),
    "2.8": (("0010", [2]), "legitimate after step 1", ("1101", [0, 3, 2, 1] * 4)),
    "2.9": (counting(2), "n = 5", counting(1)),
    "2.10": (dijkstra.rule_2, "exactly like", tidy_top),
    "2.11": (["<=<=>>", ">=<=>>", ">=<===", "=><==="], "process 5", "←–←–→→, >=<=>>; >=<==< =><==<"),
    "2.12": (lambda arrows, process: arrows, "not privileged", through_the_states),
    "2.13": (("0100200", [6, 0, 1, 5, 5, 6, 5]), "lacks: cancel", ["0012100", "1 2 4 6 0 1 5 5 6"]),
    "2.14": (lambda ring, start, movers: weights_at(ring, start, movers, 1), "just before", lambda *run: weights_at(*run, 0)),
    "2.15": (("010000", [5, 2, 3, 4]), "4 of the 24", ("021020", "3 3 4 3 3 4 2 3 4 4 5 3 4 2 3 2 2 3 4 1 2 3 4 4 3 2 1")),
    "2.16": (("0110222", [0, 6, 1, 2, 2, 1]), "right merge", ("0112222", [0, 6, 1, 2, 5, 4, 3, 2, 1])),
    "2.17": (lambda ring, config: len(ring.privileged(config)) - 1, "can force", level_by_level),
    "2.18": (14.9, "too low", "34"),
    "2.19": (lambda config, states: 1, "missing numbers are", lambda c, k: next((m for m in range(k) if (c[0] + m) % k not in c[1:]), None)),
    "2.20": (("00210", [0, 4, 3, 0]), "2 of its three", ("14321", [0, 4, 3, 2, 1] * 2 + [0])),
    "2.21": (("0110", "uudd"), "No news", ([1, 1, 0, 0], "↑ ↑ ↑ ↓")),
    "2.22": (6, "too many", "5"),
    "2.23": ([5, 0, 1], "1 of its two", "5 4 4 0 5"),
    "2.24": ([3, 3, 1, 1], "after move 1", "3 2 1 1"),
    "3.1": (lambda n, k: {r: range(r, n, k) for r in range(1, k + 1)}, "N = 7", dealt),
    "3.2": (lambda n, k: n, "K = 2", lambda n, k: n - (k <= 2)),
    "3.3": ([8, 13, 18, 23], "site 17", {23, 18, 17, 13, 8}),
    "3.4": ([3, 4], "6 sites", "2, 1"),
    "3.5": ([3, 3, 3, 3, 7], "site 2", "3 0 3 3 7"),
    "3.6": ([(0, 4), (0.2, 5)], "6 messages", [[1, 5], [1.2, 8], [1.4, 11], [9, 6]]),
    "3.7": (LowestFirst, "starve", TwoBeforeThree),
    "3.8": (Chatty, "messages for", Desk),
    "3.10": (kring.Restart(3, 2), "4 tokens", kring.Restart(at=1.9, site=1)),
    "3.11": (lambda n, k: 10 * n, "K = 2", lambda n, k: len(range(2, 21, 2)) * k * (k != 1)),
    "3.13": ([("ASK", 3), ("GRANT", 6), ("TOKEN", 1)], "message 4", [["ask", "3"], ["grant", 6], ["ask", 3], ["token", 1], ["grant", 10]]),
    "3.14": ([(0, 1), (0.8, 2), (1.6, 3)], "Site 1 gets in", [(5, 2), (5.9, 1), (6.5, 3)]),
    "3.15": (Desk, "only site 1 asks", HighestFirst),
    "3.16": ([1, 3, 4, 4, 0], "root 4 is not 3", "1, 2, 3, 3; 1"),
    "3.17": (lambda stamps, current, stale: len(stale), "stale = [3, 7, 9]", laps_to_fresh),
    "3.18": (lambda status, latest, number: "enter", "GRANT(4)", meet_grant),
    "3.19": (kring.Restart(0.7, 1), "Nobody", kring.Restart(0.15, 2)),
    "3.20": (([(0, 1), (0.5, 4)], 0.75), "nobody is waiting", ([(0, 6), (1, 3)], "1.15")),
    "3.21": ([(1.5, 1), (1.9, 4)], "comes home as 2", [(0, 2), (0.1, 8), (1.2, 1), (1.7, 4), (1.7, 7)]),
    "3.22": ([3, 2, 5, 7], "The queue is then [2, 5]", "3 5 7 2"),
    "3.23": (KeepsAsked, "and of `asked`", ClearsAsked),
    "3.24": ([(31, 2), (31, 2), (32, 3), (33, 4)], "stamp 32 is unfinished", [[31, 2], ["31", "2"], [32, 3], [32, 3]]),
    "3.25": ([3, 5, 4, 1], "'stamp 31, added 1'", "3 3 4 4"),
    "3.26": (((1, 41, 0), (3, 40, 3)), "never 1", [[1, 41, 0], [3, 41, 3]]),
    "3.27": ([5, 4, 8], "root 2, whose queue is [8, 1]", "5, 8, 4"),
    "3.28": ((5, 18664), "A smaller system", ["3", 637]),
    "3.29": (lambda k, total, free, lent: (free, max(0, total + free + lent - k)), "may keep 2 tokens", lambda k, total, free, lent: [max(0, min(free, k - total - lent)), max(0, total + lent - k)]),
    "3.30": ([2, 3, 5], "loop 3", "5, 2"),
    "3.31": (StaysAway, "only site 2 prints", GoesHome),
    "3.32": ((300, 240, 3200), "each of its ends", ["300", 360, 3200]),
    "3.33": ([5, 5, 2, 2], "Lap 2 does not end with 2", "5 5 2 3"),
    "3.34": ([0, 72, 0, 72, 72, 30], "message 3 the answer is not 0", "0, 72, 72, 72, 72, 30"),
    "3.35": ([2, 4], "moment 5", "5, 4, 2"),
    "3.36": ([3, 4], "at root 2", "1 6 5 4"),
    "4.1": ("1000111", "process 6", "1 0 0 0 1 1 0"),
    "4.2": (lambda config, privileged: min(privileged), "vanish", lambda c, ps: max(p for p in ps if c[p] != c[(p + 1) % len(c)])),
    "4.3": ("001010010100101", "33.33 steps", "110110101011010"),
    "4.4": (lambda p: 1 / (1 - 2 * p**3), "p = 0.3", lambda p: 1 / (3 * p * (1 - p))),
    "4.6": ({"A": "withdraw", "C": "propose"}, "C cannot propose", {"g": "Withdraw", "d": "propose", "c": "accept ", "a": "withdraw"}),
    "4.7": ((["AB", "BC"], ["A", "B"]), "colour is 2", ("x-y, x-z, x-u, u-v, z-w", "zvux")),
    "4.8": (["AB", "DE", "GH", "IJ"], "fewer than 4", "c-b, F-E; (H, I)"),
    "4.9": (["01112", "01232", "01234"], "step 1, process C", ([0, 1, 2, 1, 2], "0 1 2 3 2", "01234")),
    "4.10": (["00033", "11144", "22225"], "step 1, process C", ([0, 0, 6, 3, 3], "1 1 1 4 4", "22225")),
    "4.11": (kring.colouring(nx.complete_graph(4)).rules, "run for ever", yield_to_larger),
    "4.12": (one_above_the_least, "is in layer", one_above_all_but_one),
    "4.14": (("01102", ["E"]), "right at A, B and C", ([2, 1, 1, 2, 2], "c, b, e, d")),
    "4.15": ("0444444", "agree after 6 steps", [5, 5, 5, 5, 5, 5, 0]),
    "4.16": (["1000110", "1101001"], "process 0 has no token", ("1101110", "0110101")),
    "4.17": (lambda config: max(config) - min(config) <= 1, "(0, 0, 1, 2)", lambda c: all(c[i] - c[i + 1] in (-1, 0, 1) for i in range(3))),
    "4.18": ([11, 13, 5], "the ring", "11, 7, 5"),
    "4.19": (flags(lambda me, name: True), "never legitimate", flags(lambda me, name: name > me)),
}  # fmt: skip


def test_every_check_has_a_case():
    assert set(CASES) == {n for n, exercise in check.exercises.items() if not exercise.given}


@pytest.mark.parametrize("number", CASES)
def test_check(number):
    wrong, why, right = CASES[number]
    feedback = check(number, wrong)
    assert feedback.verdict == "not yet" and why in feedback.why, feedback
    assert "not yet" in feedback._repr_html_()
    assert check(number, right).correct, check(number, right)
    assert check(number, ...).verdict == "not attempted yet"
    assert check(number, object()).verdict == "not yet"


def test_a_goal_that_compares_with_lists_is_blamed_and_not_the_rule():
    answer = flags(lambda me, name: name < me, lambda config: config in [[0, 1, 0], [1, 0, 1]])
    assert "Your goal says False for (0, 1, 0)" in check("4.19", answer).why


def test_the_ring_of_exercise_4_2_stabilizes_only_when_it_is_small():
    def flip(left, own, right):
        return 1 - own if own == left else None

    rings = [kring.Ring(n, 2, [flip], [flip], [flip]) for n in (3, 5, 7, 9)]
    verdicts = [kring.verify(ring, "central").stabilizing for ring in rings]
    assert verdicts == [True, False, False, False]


def test_a_layer_that_is_too_large_is_to_stop_and_not_to_wrap():
    feedback = check("4.12", lambda me, own, neighbours: max(neighbours.values()) + 1)
    assert "stop at 3" in feedback.why and "%" not in feedback.why
