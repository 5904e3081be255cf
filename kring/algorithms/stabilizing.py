"""The K-tree protocol with a layer that repairs it: numbered loans, and a census of the tokens.

Each means of repair is a small method. Override one, and `explore` shows what it was for.
"""

# Its handlers take a larger state than the plain protocol's.
# mypy: disable-error-code="override"

from typing import NamedTuple

from kring.algorithms.ktree import KTreeProtocol
from kring.messages.protocol import (
    ENTER,
    INSIDE,
    RESTING,
    WAITING,
    Mail,
    Reaction,
    Send,
    Variables,
    send,
)
from kring.messages.queue import Queue

Numbered = tuple[tuple[int, int], ...]  # (site, the number of its request)


def without(requests: Numbered, site: int) -> Numbered:
    return tuple([(other, number) for other, number in requests if other != site])


class Site(NamedTuple):
    status: str = RESTING
    number: int = 0  # of this site's latest request
    # Roots, as in the plain protocol:
    free: int = 0  # below 0, that many lent tokens are cancelled as they come back
    queue: Queue = Queue()
    asked: bool = False
    # Roots' books:
    queued: Numbered = ()  # the requests of those in the queue
    loans: Numbered = ()  # the requests that were granted, and not yet released
    ask: int = 0  # the number of the latest ASK
    stamp: int = 0  # of the latest census
    note: int = 0  # tokens held when that census passed
    # Root 1:
    counting: bool = False  # is a census on its way round?
    arrived: int = 0  # tokens that have come in since it left
    surplus: bool = False  # did the last one find too many?


class Stabilizing(KTreeProtocol):
    name = "stabilizing"
    timeout = 2.0
    stamps = 100
    numbers = 1_000_000  # for requests
    finite = False

    def start(self, me: int) -> Site:
        return Site(free=1) if me <= self.k else Site()

    # Every site: requests are numbered, so repeats and late copies are harmless.

    def on_want(self, me: int, state: Site) -> Reaction:
        state = state._replace(status=WAITING, number=self.next_number(state))
        return state, [send(self.root_of(me), "REQUEST", state.number)]

    def next_number(self, state: Site) -> int:
        return (state.number + 1) % self.numbers

    def on_grant(self, me: int, state: Site, sender: int, number: int = 0) -> Reaction:
        if state.status == RESTING or number != state.number:
            return state, self.refuse_grant(sender, number)
        if state.status == INSIDE:  # a repeat
            return state, []
        return state._replace(status=INSIDE), [ENTER]

    def refuse_grant(self, root: int, number: int) -> list[Send]:
        return [send(root, "RELEASE", number, repair=True)]

    def on_leave(self, me: int, state: Site) -> Reaction:
        return state._replace(status=RESTING), [send(self.root_of(me), "RELEASE", state.number)]

    def needs_timer(self, me: int, state: Site) -> bool:
        return me == 1 or state.status == WAITING

    def on_timer(self, me: int, state: Site) -> Reaction:
        state, sends = self.send_census(state) if me == 1 else (state, [])
        if state.status == WAITING:
            sends += self.repeat_request(me, state)
        return state, sends

    def repeat_request(self, me: int, state: Site) -> list[Send]:
        return [send(self.root_of(me), "REQUEST", state.number, repair=True)]

    # Roots: the plain protocol decides whom to serve, and this layer keeps the books.

    def lend(self, me: int, state: Site, gained: int = 0) -> Reaction:
        """Serve as the plain protocol does. Number each message, and note each GRANT as a loan."""
        root, plain = self.serve(me, state.free + gained, state.queue, state.asked)
        queued, loans, ask, sends = state.queued, state.loans, state.ask, []
        for message in plain:
            if message.kind == "ASK":
                number = ask = (ask + 1) % self.numbers
            else:  # a GRANT or a TOKEN carries the number of the request that it answers
                number = dict(queued).get(message.to, 0)
                queued = without(queued, message.to)
            if message.kind == "GRANT":
                loans += ((message.to, number),)
            sends.append(send(message.to, message.kind, number))
        free, queue, asked = root
        state = state._replace(
            free=free, queue=queue, asked=asked, queued=queued, loans=loans, ask=ask
        )
        return state, sends

    def enqueue(self, state: Site, who: int, number: int) -> Site:
        """Nobody is in the queue twice: a newer request takes the place of an older one."""
        queue = state.queue if who in state.queue else state.queue.push(who)
        return state._replace(queue=queue, queued=(*without(state.queued, who), (who, number)))

    def on_request(self, me: int, state: Site, sender: int, number: int = 0) -> Reaction:
        if self.was_granted(state, sender, number):
            return state, []
        loans = without(state.loans, sender)  # a new request ends an old loan
        returned = len(state.loans) - len(loans)
        return self.lend(me, self.enqueue(state._replace(loans=loans), sender, number), returned)

    def was_granted(self, state: Site, site: int, number: int) -> bool:
        return (site, number) in state.loans

    def on_ask(self, me: int, state: Site, sender: int, number: int = 0) -> Reaction:
        return self.lend(me, self.enqueue(state, sender, number))

    def on_release(self, me: int, state: Site, sender: int, number: int = 0) -> Reaction:
        if (sender, number) not in state.loans:
            return state, []
        loans = list(state.loans)
        loans.remove((sender, number))
        return self.lend(me, state._replace(loans=tuple(loans)), gained=1)

    def on_token(self, me: int, state: Site, sender: int, number: int = 0) -> Reaction:
        if self.answers_ask(state, number):
            state = state._replace(asked=False)
        if me == 1 and state.counting:
            if self.swallows(state):
                return self.lend(me, state)
            state = self.count_arrival(state)
        return self.lend(me, state, gained=1)

    def answers_ask(self, state: Site, number: int) -> bool:
        """Were any token an answer, one could chase a spare ASK round the ring without end."""
        return number == state.ask

    # The census.

    def send_census(self, state: Site) -> Reaction:
        """Root 1 starts a lap with the next stamp, or sends the current one again."""
        sends: list[Send] = []
        if not state.counting:
            state = state._replace(counting=True, arrived=0)
            state, sends = self.take_stock(1, state, self.next_stamp(state), counted=0)
        return state, [*sends, send(self.k, "CENSUS", state.stamp, state.note, repair=True)]

    def next_stamp(self, state: Site) -> int:
        return (state.stamp + 1) % self.stamps

    def on_census(self, me: int, state: Site, sender: int, stamp: int, counted: int) -> Reaction:
        if me == 1:
            return self.end_lap(state, counted) if self.is_current(state, stamp) else (state, [])
        sends: list[Send] = []
        if stamp != state.stamp:
            state, sends = self.take_stock(me, state, stamp, counted)
        return state, [*sends, send(me - 1, "CENSUS", stamp, counted + state.note, repair=True)]

    def is_current(self, state: Site, stamp: int) -> bool:
        return state.counting and stamp == state.stamp

    def take_stock(self, me: int, state: Site, stamp: int, counted: int) -> Reaction:
        """Note the tokens held, cancel any beyond K, and repeat what may have been lost."""
        note = self.tokens_to_keep(self.tokens(state), counted)
        repeats = self.repeat_grants(state)
        state = state._replace(stamp=stamp, note=note, free=note - len(state.loans))
        state, sends = self.lend(me, self.forget_ask(state))
        return state, repeats + [send(m.to, m.kind, *m.data, repair=m.kind == "ASK") for m in sends]

    def tokens_to_keep(self, held: int, counted: int) -> int:
        return max(0, min(held, self.k - counted))

    def repeat_grants(self, state: Site) -> list[Send]:
        return [send(site, "GRANT", number, repair=True) for site, number in state.loans]

    def forget_ask(self, state: Site) -> Site:
        """So that the root asks again, if someone is waiting."""
        return state._replace(asked=False)

    def count_arrival(self, state: Site) -> Site:
        """This token kept ahead of the census all the way, so no root has counted it."""
        return state._replace(arrived=state.arrived + 1)

    def swallows(self, state: Site) -> bool:
        """After a lap that found too many, no spare token may keep ahead of the next."""
        return state.surplus

    def end_lap(self, state: Site, counted: int) -> Reaction:
        """Root 1 now knows the total, and makes any tokens that are missing."""
        total = counted + state.arrived
        state = state._replace(counting=False, arrived=0, surplus=total > self.k)
        return self.lend(1, state, gained=self.tokens_to_make(total))

    def tokens_to_make(self, total: int) -> int:
        return max(0, self.k - total)

    def tokens(self, state: Site) -> int:
        return max(0, state.free + len(state.loans))

    # The protocol ends here. The rest lets kring count its tokens, draw it and damage it.

    carriers = ("TOKEN",)  # a lent token stays on its root's books
    occupant_has_token = False

    def borrowers(self, state: Site) -> tuple[int, ...]:
        return tuple(site for site, _ in state.loans)

    def is_calm(self, state: Site) -> bool:
        return True  # any damage shows within a few laps of the census

    def on_extra_token(self, me: int, state: Site) -> Reaction:
        return self.lend(me, state, gained=1)

    def restart(self, me: int) -> Site:
        return Site()

    def shrink(self) -> str:
        self.stamps, self.numbers, self.finite = min(self.stamps, 2), 2, True
        return "stamps and request numbers run modulo 2"

    def variables(self, me: int, state: Site) -> Variables:
        """All but `status`, which is not a variable: it is what the site is doing."""
        numbers = near(state.number, self.numbers)
        if me > self.k:
            return {"number": numbers}
        sites = self.tree.sites[me - 1 :: self.k][:3]
        books = [(), *(((site, number),) for site in sites for number in numbers)]
        variables = super().variables(me, None)
        variables.update(number=numbers, queued=books, loans=books, note=range(self.k + 2))
        variables.update(ask=near(state.ask, self.numbers), stamp=near(state.stamp, self.stamps))
        if me == 1:
            either = [False, True]
            variables.update(counting=either, arrived=range(self.k + 2), surplus=either)
        return variables

    def rubbish(self, me: int, state: Site) -> list[Mail]:
        numbers = {*near(state.number, self.numbers), *near(state.ask, self.numbers)}
        plain = super().rubbish(me, None)
        mail = [Mail(m.sender, m.kind, (number,)) for m in plain for number in sorted(numbers)]
        if me <= self.k and self.k > 1:
            for stamp in near(state.stamp, self.stamps):
                mail += [Mail(self.right(me), "CENSUS", (stamp, c)) for c in range(self.k + 2)]
        return mail


def near(value: int, modulus: int) -> list[int]:
    """Wrong values do the most harm when they could be taken for right ones."""
    return sorted({(value + step) % modulus for step in (-1, 0, 1, 2)})
