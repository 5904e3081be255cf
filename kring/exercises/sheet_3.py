"""Checks for sheet 3: the K trees."""

import itertools
from collections.abc import Iterator
from typing import Any

import kring
from kring import KTree, sequence_chart, show, simulate
from kring.algorithms.stabilizing import Site
from kring.exercises import Wrong, aside, exercise, number, numbers, parts
from kring.exercises.maekawa import Maekawa
from kring.exercises.protocols import must_be_their_own, must_work
from kring.messages.catalogue import protocol_class
from kring.messages.protocol import INSIDE, RESTING, WAITING, Mail, Send
from kring.support.inputs import whole
from kring.support.words import counted, listed


def _small_trees() -> Iterator[KTree]:
    yield from (KTree(7, k) for k in (3, 2, 1))  # these make better feedback than tiny ones
    yield from (KTree(n, k) for n in range(1, 13) for k in range(1, n + 1))


@exercise("3.1")
def trees(answer: Any) -> None:
    for tree in _small_trees():
        with aside(KTree):
            given = answer(tree.n, tree.k)
        if not isinstance(given, dict):
            raise Wrong(f"Return a dictionary from each root to its sites, not {given!r}.")
        if {root: tuple(sorted(sites)) for root, sites in given.items()} != tree.trees:
            raise Wrong(f"For N = {tree.n} and K = {tree.k} you give {given}. Compare:", show(tree))


@exercise("3.2")
def links(answer: Any) -> None:
    for tree in _small_trees():
        if (given := answer(tree.n, tree.k)) != tree.graph.number_of_edges():
            raise Wrong(
                f"For N = {tree.n} and K = {tree.k} you give {given!r}. Count them:", show(tree)
            )


@exercise("3.3")
def cut_off(answer: Any) -> None:
    tree = KTree(23, 5)
    if slips := set(numbers(answer)) ^ set(tree.cut_off([3, 9], [(2, 17), (4, 5), (1, 5)])):
        why = f"Look again at site {min(slips)}: is it working, and has it a path to a token?"
        raise Wrong(f"{why} Here is the structure before the failures.", show(tree))


@exercise("3.4")
def worst_pair(answer: Any) -> None:
    tree, sites = KTree(22, 5), set(numbers(answer))
    if len(sites) != 2:
        raise Wrong("Name two different sites.")
    harm = len(tree.cut_off(sites))
    if harm < max(len(tree.cut_off(pair)) for pair in itertools.combinations(tree.sites, 2)):
        raise Wrong(
            f"That cuts off {counted(harm, 'site')}, and another pair cuts off more.",
            show(tree, sites=sites),
        )


@exercise("3.5")
def message_count(answer: Any) -> None:
    sim = simulate(
        KTree(12, 4), requests=[(0, 5), (5, 2), (10, 7), (10.3, 8), (10.6, 11)], duration=2
    )
    given = numbers(answer)
    if len(given) != 5:
        raise Wrong("Give five numbers, one for each request.")
    # What a request costs is what it adds to the run of the requests before it.
    script, before = [(e.requested, e.site) for e in sim.entries], 0
    for i, (time, site) in enumerate(script):
        total = len(simulate(sim.tree, requests=script[: i + 1], duration=2).messages)
        if given[i] != total - before:
            film = show(sim, start=time, end=time)
            why = f"The request of site {site} does not cost {given[i]}. Here it has just asked:"
            raise Wrong(why, film[-1])  # type: ignore[index]
        before = total


@exercise("3.6")
def dear_requests(answer: Any) -> None:
    sim = simulate(KTree(12, 3), requests=answer, delay=0.01)
    if not 0 < len(sim.entries) <= 4:
        raise Wrong("Give from one to four requests.")
    if len(sim.messages) < 22:
        hops = counted(sum(message.kind == "TOKEN" for message in sim.messages), "hop")
        why = f"Your requests cost {len(sim.messages)} messages in all. Tokens make {hops}."
        raise Wrong(why, sequence_chart(sim))


@exercise("3.7")
def starving_root(answer: Any) -> None:
    must_work(answer, [(2, 1), (3, 1), (3, 2), (4, 1), (4, 2), (5, 2), (5, 1)])
    # Root 1 is busy while 3 and then 2 ask. Arrival order would serve 3 first.
    order = [
        e.site for e in simulate(KTree(3, 1), answer, requests=[(0, 1), (0.2, 3), (0.4, 2)]).entries
    ]
    if order != [1, 2, 3]:
        raise Wrong(f"Nobody starves, but in the example the sites entered in the order {order}.")


@exercise("3.8")
def own_protocol(answer: Any) -> None:
    must_be_their_own(answer)
    must_work(answer, [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (4, 2), (4, 3)], budget=3)


@exercise("3.10")
def harmful_restart(answer: Any) -> None:
    if not isinstance(answer, kring.Restart):
        raise Wrong("Give one kring.Restart(at, site).")
    requests = [(0, 5), (0.3, 9)]
    sim = simulate(KTree(12, 4), requests=requests, faults=[answer], delay=0.05)
    if sim.tokens[-1][1] > 2:
        film = show(simulate(sim.tree, requests=requests, delay=0.05), start=0, end=answer.at)
        raise Wrong(
            f"That leaves {counted(sim.tokens[-1][1], 'token')}. Here they are just before site "
            f"{answer.site} restarts, at time {answer.at:g}. Under `ktree`, only its free tokens "
            "are lost: a token on loan is with the site that is using it.",
            film[-1],  # type: ignore[index]
        )


@exercise("3.11")
def repair_traffic(answer: Any) -> None:
    for k, n in itertools.product((2, 3, 5, 1), (5, 20)):
        sim = simulate(KTree(n, k), "stabilizing", load=0, until=21)
        if (given := whole(answer(n, k), "your count", 0)) != sim.repair_messages:
            raise Wrong(
                f"For N = {n} and K = {k} you give {given}. Here are the first 3 time units:",
                sequence_chart(sim, 0, 3),
            )


@exercise("3.13")
def be_the_root(answer: Any) -> None:
    given = [parts(message, "kind", "to") for message in answer]
    given = [(str(kind).strip().upper(), *numbers(to)) for kind, to in given]
    protocol, root = kring.KTreeProtocol(KTree(12, 4)), kring.Root(free=0)
    mail = [("request", 6), ("ask", 1), ("request", 10), ("token", 3), ("release", 6), ("token", 3)]
    for step, (kind, sender) in enumerate(mail, start=1):
        before = f"free is {root.free}, the queue is {list(root.queue)} and asked is {root.asked}"
        root, sends = getattr(protocol, f"on_{kind}")(2, root, sender)
        if given[: len(sends)] != [(message.kind, message.to) for message in sends]:
            raise Wrong(f"Look again, as far as message {step}. Just before it, {before}.")
        given = given[len(sends) :]
    if given:
        raise Wrong("Your list is right, but then it goes on too long.")


@exercise("3.14")
def slow_deadlock(answer: Any) -> None:
    sim = simulate(KTree(3, 1), Maekawa, requests=answer, delay=1)
    if sim.entries or len(sim.waiting) < 3:
        why = "All three must ask."
        if sim.entries:
            why = (
                f"Site {sim.entries[0].site} gets in: its REQUEST found its neighbour's vote free."
            )
        raise Wrong(why, sequence_chart(sim))
    if (spread := max(sim.waiting.values()) - min(sim.waiting.values())) < 1.5 - 1e-9:
        raise Wrong(f"That deadlocks, but the first and last requests are only {spread:g} apart.")


@exercise("3.15")
def cure_for_deadlock(answer: Any) -> None:
    tree = KTree(3, 1)
    must_work(answer, [(3, 1)])
    for site in tree.sites:
        sim, quorum = simulate(tree, answer, requests=[(0, site)]), Maekawa(tree).quorum(site)
        if {m.target for m in sim.messages} != set(quorum):
            why = f"When only site {site} asks, messages must reach {listed(quorum, 'site')} alone."
            raise Wrong(why, sequence_chart(sim))


@exercise("3.16")
def census_by_hand(answer: Any) -> None:
    given = numbers(answer)
    if len(given) != 5:
        raise Wrong("Give five numbers: the four sums, and then the arrivals.")
    # Each root's tokens at first, and the events at which it gains (+) or loses (-) one.
    held = {1: 1, 2: 1, 3: 0, 4: 2}
    moves = {1: [-4, 5], 2: [-1, 12], 3: [8, -10], 4: [-3, 7]}
    total = 0
    for said, (root, event) in zip(given, [(1, 2), (4, 6), (3, 9), (2, 11)]):
        total += held[root] + sum(
            1 if move > 0 else -1 for move in moves[root] if abs(move) < event
        )
        if said != total:
            raise Wrong(
                f"The sum that leaves root {root} is not {said}. What does that root hold at "
                f"event {event}? A TOKEN on a link is held by nobody."
            )
    if total + given[-1] != sum(held.values()):
        raise Wrong("The sums are right. Which TOKENs reach root 1 between events 2 and 13?")


@exercise("3.17")
def fresh_stamp(answer: Any) -> None:
    cases = [(100, 1, [1, 2, 3]), (100, 7, [3, 7, 9]), (100, 98, [98, 99, 0, 0, 1])]
    for stamps, current, stale in [*cases, (4, 2, [3, 0, 2]), (3, 0, [2, 0, 1])]:
        taken = [*range(current + 1, stamps), *range(current + 1)]
        fresh = [laps for laps, stamp in enumerate(taken, start=1) if stamp not in stale]
        if (given := answer(stamps, current, list(stale))) != min(fresh, default=None):
            raise Wrong(
                f"With {stamps} stamps, current = {current} and stale = {stale}, you give "
                f"{given!r}. Root 1 takes {listed(taken[:4])}, in that order."
            )


@exercise("3.18")
def meet_a_grant(answer: Any) -> None:
    protocol = kring.Stabilizing(KTree(2, 1))
    for status, granted in itertools.product((WAITING, INSIDE, RESTING), (5, 4, 6)):
        _, sends = protocol.on_grant(2, Site(status, number=5), 1, granted)
        given = answer(status, 5, granted)
        if str(given).strip().lower() != (sends[0].kind.lower() if sends else "ignore"):
            raise Wrong(
                f"A site is {status}, its latest request is number 5, and GRANT({granted}) "
                f"arrives. You say {given!r}. The root has loan {granted} on its list, and keeps "
                "it there until a RELEASE comes. Is the site using that loan, or waiting for it?"
            )


class _WithoutGiveBack(kring.Stabilizing):
    def refuse_grant(self, root: int, number: int) -> list[Send]:
        return []


@exercise("3.19")
def loan_for_ever(answer: Any) -> None:
    if not isinstance(answer, kring.Restart):
        raise Wrong("Give one kring.Restart(at, site).")
    requests = [(0, 2), (0.5, 3)]
    sim = simulate(
        KTree(3, 1), _WithoutGiveBack, 0, 20, faults=answer, requests=requests, delay=0.1
    )
    if not sim.forgotten:
        why = "Nobody is left waiting for ever. Does a loan stay on the list, for a site that has"
        raise Wrong(f"{why} forgotten it, while another site waits?", sequence_chart(sim))


class _WithoutAskAgain(kring.Stabilizing):
    def forget_ask(self, state: Site) -> Site:
        return state


@exercise("3.20")
def lost_token(answer: Any) -> None:
    requests, time = parts(answer, "requests", "time")
    story: dict[str, Any] = {"requests": requests, "delay": 0.1, "duration": 50}
    sim = simulate(
        KTree(6, 3), _WithoutAskAgain, 0, 30, faults=kring.DropMessage(number(time)), **story
    )
    if [message.kind for message in sim.messages if message.lost] != ["TOKEN"]:
        raise Wrong("The message that is lost is not a TOKEN.", sequence_chart(sim))
    if sim.tokens[-1][1] != 3:
        raise Wrong("The census has not replaced the token by time 30: lose it earlier.")
    if not sim.waiting or sim.occupants[-1][1] == 3:
        why = "At time 30 nobody is waiting beside an idle resource. Root 1 makes the new token,"
        raise Wrong(
            f"{why} and serves its own queue with it. Who was waiting?", sequence_chart(sim)
        )


@exercise("3.21")
def dodge_the_census(answer: Any) -> None:
    sim = simulate(KTree(9, 3), "stabilizing", requests=answer, delay=0.2, until=2.7)
    (home,) = (m for m in sim.messages if m.kind == "CENSUS" and m.target == 1)
    if (counted_so_far := home.data[1]) not in (0, 1):
        why = f"The sum comes home as {counted_so_far}. See where the census catches each token:"
        raise Wrong(why, kring.census_strip(sim))


@exercise("3.22")
def local_first_by_hand(answer: Any) -> None:
    given = numbers(answer)
    if len(given) != 4:
        raise Wrong("Give four numbers, one for each token.")
    protocol, queue = kring.LocalFirst(KTree(7, 2)), kring.Queue([3, 2, 5])
    for token, said in enumerate(given, start=1):
        waiting = queue.push(7) if token == 3 else queue
        who, queue = protocol.next_in_line(1, waiting)
        if said != who:
            raise Wrong(f"Token {token} does not go to {said}. The queue is then {list(waiting)}.")


@exercise("3.23")
def token_handler(answer: Any) -> None:
    tree, before = KTree(7, 3), kring.Root(free=0, queue=kring.Queue([7, 3]), asked=True)
    given = protocol_class(answer)(tree).on_token(1, before, 2)  # type: ignore[attr-defined]
    if given != kring.KTreeProtocol(tree).on_token(1, before, 2):
        raise Wrong(
            "Root 1 has no free token and the queue [7, 3], and has asked. A TOKEN should make it "
            "send GRANT to 7, and a new ASK. What must become of `free`, and of `asked`?"
        )
    must_work(answer, [(3, 2), (4, 2), (4, 3)])


@exercise("3.24")
def be_root_one(answer: Any) -> None:
    given = [tuple(numbers(parts(census, "stamp", "sum"))) for census in answer]
    if len(given) != 4:
        raise Wrong("Give four pairs (stamp, sum): you send a census each time your timer fires.")
    protocol, root = kring.Stabilizing(KTree(4, 4)), Site(free=2, stamp=30)
    for step, census in enumerate([None, None, (31, 3), None, (31, 3), None], start=1):
        if census:
            root, _ = protocol.on_census(1, root, 2, *census)
            continue
        lap = f"the lap with stamp {root.stamp} is {'unfinished' if root.counting else 'over'}"
        root, (sent,) = protocol.on_timer(1, root)
        if (said := given.pop(0)) != sent.data:
            why = f"Just before it, {lap}, and you hold {counted(root.free, 'token')}."
            raise Wrong(f"At event {step} you do not send {said}. {why}")


@exercise("3.25")
def be_root_two(answer: Any) -> None:
    given = numbers(answer)
    if len(given) != 4:
        raise Wrong("Give four sums, one for each census.")
    protocol, root = kring.Stabilizing(KTree(5, 5)), Site(stamp=30, note=2)
    visits = [(1, 31, 2), (3, 31, 2), (3, 32, 1), (0, 32, 1)]  # tokens held, stamp and sum
    for said, (held, stamp, total) in zip(given, visits):
        memory = f"stamp {root.stamp}, added {root.note}"
        root, (sent,) = protocol.on_census(2, root._replace(free=held), 3, stamp, total)
        if said != sent.data[1]:
            raise Wrong(
                f"A census has stamp {stamp} and sum {total}, and you remember '{memory}'. You do "
                f"not send on {said}. Should you count your tokens, or add the old number?"
            )


def _forged_run(forgery: Any) -> kring.Simulation:
    root, stamp, total = numbers(parts(forgery, "root", "stamp", "sum"))
    whole(root, "the root", 1, 3)
    whole(stamp, "the stamp", 0, 99)
    whole(total, "the sum", 0, 3)

    class Forged(kring.Stabilizing):
        def start(self, me: int) -> Any:
            return super().start(me)._replace(stamp=40, note=1)

        def rubbish(self, me: int, state: Any) -> list[Mail]:
            return [Mail(self.right(me), "CENSUS", (stamp, total))]

    return simulate(KTree(3, 3), Forged, 0, 3, faults=kring.Rubbish(1.9, root), delay=0.2)


@exercise("3.26")
def forge_a_census(answer: Any) -> None:
    for forgery, goal in zip(parts(answer, "first forgery", "second forgery"), (6, 1)):
        sim = _forged_run(forgery)
        if goal not in (counts := [count for _, count in sim.tokens]):
            raise Wrong(
                f"With the forgery {forgery}, the number of tokens is never {goal}. It is "
                f"{', then '.join(map(str, counts))}. Below, see who counts for the forgery, "
                "who takes it for a repeat, and whether it ends the lap.",
                kring.census_strip(sim, 1.9, 3, labels="stamp sum"),
            )


@exercise("3.27")
def follow_one_token(answer: Any) -> None:
    given = numbers(answer)
    queues, root, users = {1: [4, 3], 2: [5, 8, 1], 3: [2]}, 3, list[int]()
    while queues[root]:
        where = f"The token is free at root {root}, whose queue is {queues[root]}."
        first = queues[root].pop(0)
        if first in queues:  # the left neighbour
            root = first
            continue
        users.append(first)
        if given[: len(users)] != users:
            raise Wrong(f"Look again at user number {len(users)}. {where} Who gets it?")
    if given != users:
        raise Wrong("Your list goes on too long. A root that only passes the token on is no user.")


@exercise("3.28")
def smallest_starving_system(answer: Any) -> None:
    n, states = numbers(parts(answer, "N", "states"))
    verdicts = (kring.explore(KTree(i, 2), "local_first", fifo=False) for i in itertools.count(2))
    smallest, verdict = next((i, v) for i, v in enumerate(verdicts, start=2) if v.starving)
    if n != smallest:
        why = "Nobody starves there." if n < smallest else "A smaller system starves a site too."
        raise Wrong(f"N is not {n}. {why}")
    if states != verdict.states:
        raise Wrong(f"N is right. Read the number of states from the verdict: it is not {states}.")


@exercise("3.29")
def cancel_and_owe(answer: Any) -> None:
    protocol = kring.Stabilizing(KTree(8, 4))
    for total, lent, free in itertools.product((2, 4, 0, 3), (2, 0, 3), (1, 0, 3)):
        root = Site(free=free, loans=((6, 1),) * lent)
        root, _ = protocol.take_stock(2, root, 1, total)
        given = parts(answer(4, total, free, lent), "free", "owed")
        if given != (max(0, root.free), max(0, -root.free)):
            raise Wrong(
                f"With K = 4, a sum of {total}, {free} free and {lent} lent, you give {given}. The "
                f"root holds {free + lent} and may keep {counted(root.note, 'token')}. It cancels "
                "the rest, if there are any, and free ones first."
            )


@exercise("3.30")
def loops_that_count(answer: Any) -> None:
    given, loops = set(numbers(answer)), ["ABA", "ABCBA", "BCB", "CDC", "BCDCB"]
    if not given <= {1, 2, 3, 4, 5}:
        raise Wrong("The loops are numbered from 1 to 5.")
    for i, loop in enumerate(loops, start=1):
        arrives, leaves = "BC" in loop, "BA" in loop or "CD" in loop
        if (i in given) != (arrives and leaves):
            raise Wrong(f"Look again at loop {i}. Does a message arrive in it? Does site 1 leave?")


@exercise("3.31")
def token_goes_home(answer: Any) -> None:
    must_work(answer, [(2, 1)])
    for site, kinds in [(1, []), (2, ["ASK", "TOKEN", "TOKEN"])]:
        sim = simulate(KTree(2, 1), answer, requests=[(0, site)])
        if [message.kind for message in sim.messages] != kinds:
            why = (
                f"When only site {site} prints, the token must end at site 1, with no needless hop."
            )
            raise Wrong(why, sequence_chart(sim, states=str))


@exercise("3.32")
def messages_and_work(answer: Any) -> None:
    hops, work, most = numbers(parts(answer, "hops", "work", "most"))
    k, turns, messages = 5, 200, 1200
    in_trees = 3 * turns
    on_ring = messages - in_trees
    if hops != on_ring // 2:
        raise Wrong("Look again at the hops. Take away the trees' messages; a hop costs two more.")
    if work != (in_trees + 2 * on_ring) // k:
        raise Wrong("The hops are right. A message on the ring has a root at each of its ends.")
    if most != (3 * k + 1) * turns:
        raise Wrong("The first two are right. The theorem limits the average for each turn.")


@exercise("3.33")
def swallowing_laps(answer: Any) -> None:
    given = numbers(answer)
    if len(given) != 4:
        raise Wrong("Give four numbers: the total and the tokens after each of the two laps.")
    protocol, root = kring.Stabilizing(KTree(3, 3)), Site()
    for lap, (total_said, tokens_said) in enumerate([given[:2], given[2:]], start=1):
        root, _ = protocol.on_timer(1, root._replace(free=0))
        for _ in range(3):
            root, _ = protocol.on_token(1, root, 2)
        if total_said != 2 + root.arrived:
            raise Wrong(f"Lap {lap}'s total is not {total_said}. Do its TOKENs count as arrivals?")
        root, _ = protocol.on_census(1, root, 2, root.stamp, 2)
        if tokens_said != 2 + root.free:
            raise Wrong(f"Lap {lap} does not end with {tokens_said}. What is swallowed, or made?")


@exercise("3.34")
def keep_the_loans(answer: Any) -> None:
    given = numbers(answer)
    if len(given) != 6:
        raise Wrong("Give six numbers, one for each message. Write 0 if the token is free.")
    protocol, root = kring.Stabilizing(KTree(7, 1)), Site(loans=((7, 71),))
    request, release = protocol.on_request, protocol.on_release
    mail = [(release, 7, 71), (request, 7, 72)] * 2 + [(request, 3, 30), (release, 7, 72)]
    for step, (said, (handle, site, written)) in enumerate(zip(given, mail), start=1):
        token = f"the loan is number {root.loans[0][1]}" if root.loans else "the token is free"
        before = f"Just before it, {token}, and the queue is {list(root.queue)}."
        root, _ = handle(1, root, site, written)
        if said != (root.loans[0][1] if root.loans else 0):
            raise Wrong(f"After message {step} the answer is not {said}. {before}")


@exercise("3.35")
def impossible_moments(answer: Any) -> None:
    given = set(numbers(answer))
    hints = {
        1: (False, "Do the tokens add up, and is anybody in a queue?"),
        2: (True, "Root 2 has somebody in its queue. Where must it be?"),
        3: (False, "Is each root in the next root's queue, and are all the tokens in use?"),
        4: (True, "Add up the free tokens and the sites inside."),
        5: (True, "Root 3 has somebody in its queue. Which root is on its right?"),
    }
    if not given <= set(hints):
        raise Wrong("The moments are numbered from 1 to 5.")
    for moment, (impossible, hint) in hints.items():
        if (moment in given) != impossible:
            raise Wrong(f"Look again at moment {moment}. {hint}")


@exercise("3.36")
def count_down_the_hops(answer: Any) -> None:
    given, tree, route = numbers(answer), KTree(12, 6), [2]
    while route[-1] != 4:
        route.append(tree.left(route[-1]))
        if given[: len(route) - 1] != route[1:]:
            raise Wrong(f"The token is at root {route[-2]}. Which root is it handed to next?")
    if given != route[1:]:
        raise Wrong("Your list goes on too long. Root 4 lends the token to the waiting site.")
