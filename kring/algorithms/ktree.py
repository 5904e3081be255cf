"""The K-tree protocol, in which requests travel right and tokens left, and two variations."""

from itertools import product
from typing import NamedTuple

from kring.messages.protocol import ENTER, Mail, Reaction, TokenProtocol, Variables, send
from kring.messages.queue import Queue
from kring.messages.structure import KTree


class Root(NamedTuple):
    free: int  # tokens that nobody is using
    queue: Queue = Queue()  # who wants one: sites of this tree, or the left neighbour
    asked: bool = False  # is an ASK to the right neighbour still unanswered?


State = Root | None  # members need no memory


class KTreeProtocol(TokenProtocol):
    name = "ktree"

    def start(self, me: int) -> State:
        return Root(free=1) if me <= self.k else None

    def left(self, root: int) -> int:
        return (root - 2) % self.k + 1

    def right(self, root: int) -> int:
        return root % self.k + 1

    # Every site, roots included.

    def on_want(self, me: int, state: State) -> Reaction:
        return state, [send(self.root_of(me), "REQUEST")]

    def on_grant(self, me: int, state: State, sender: int) -> Reaction:
        return state, [ENTER]

    def on_leave(self, me: int, state: State) -> Reaction:
        return state, [send(self.root_of(me), "RELEASE")]

    # Roots only.

    def on_request(self, me: int, root: Root, sender: int) -> Reaction:
        return self.serve(me, root.free, root.queue.push(sender), root.asked)

    def on_ask(self, me: int, root: Root, sender: int) -> Reaction:
        return self.serve(me, root.free, root.queue.push(sender), root.asked)

    def on_release(self, me: int, root: Root, sender: int) -> Reaction:
        return self.serve(me, root.free + 1, root.queue, root.asked)

    def on_token(self, me: int, root: Root, sender: int) -> Reaction:
        return self.serve(me, root.free + 1, root.queue, asked=False)

    def serve(self, me: int, free: int, queue: Queue, asked: bool) -> Reaction:
        """Give out free tokens. If someone is left waiting, ask the right neighbour, once."""
        sends = []
        while free > 0 and queue:
            who, queue = self.next_in_line(me, queue)
            if self.root_of(who) == me:  # a site of this tree
                sends.append(send(who, "GRANT"))
            else:  # the left neighbour
                sends.append(send(who, "TOKEN"))
            free -= 1
        if not asked and self.k > 1 and queue:
            sends.append(send(self.right(me), "ASK"))
            asked = True
        return Root(free, queue, asked), sends

    def next_in_line(self, me: int, queue: Queue) -> tuple[int, Queue]:
        """Whom to serve, and the queue without them: first come, first served."""
        return queue.pop()

    # The protocol ends here. The rest lets kring count its tokens, draw it and damage it.

    carriers: tuple[str, ...] = ("GRANT", "RELEASE", "TOKEN")

    def tokens(self, state: State) -> int:
        return state.free if state else 0

    def free_and_queue(self, state: Root) -> tuple[int, tuple[int, ...]]:
        return state.free, tuple(state.queue)

    def has_asked(self, state: Root) -> bool:
        return state.asked

    def is_calm(self, state: State) -> bool:
        return not state or not (state.queue or (state.asked and self.k > 1))

    def on_extra_token(self, me: int, root: Root) -> Reaction:
        return self.serve(me, root.free + 1, root.queue, root.asked)

    def without_token(self, state: Root) -> Root:
        return state._replace(free=state.free - 1)

    def restart(self, me: int) -> State:
        return Root(free=0) if me <= self.k else None

    def variables(self, me: int, state: State) -> Variables:
        if me > self.k:
            return {}
        known = sorted({self.left(me), *self.tree.sites[me - 1 :: self.k][:3]})
        queues = [Queue(sites) for length in (0, 1, 2) for sites in product(known, repeat=length)]
        return {"free": range(self.k + 2), "queue": queues, "asked": [False, True]}

    def rubbish(self, me: int, state: State) -> list[Mail]:
        if me > self.k:
            return [Mail(self.root_of(me), "GRANT")]
        members = self.tree.sites[me - 1 :: self.k][1:]
        mail = [Mail(member, kind) for member in members for kind in ("REQUEST", "RELEASE")]
        if self.k > 1:
            mail += [Mail(self.left(me), "ASK"), Mail(self.right(me), "TOKEN")]
        return mail


class LocalFirst(KTreeProtocol):
    """Tempting, and wrong: a root serves its own sites before its neighbour."""

    name = "local_first"

    def next_in_line(self, me: int, queue: Queue) -> tuple[int, Queue]:
        who, rest = queue.pop()
        if self.root_of(who) != me and rest:  # the neighbour is first, but others are waiting
            rest = rest.push(who)
            who, rest = rest.pop()
        return who, rest


class Coordinator(KTreeProtocol):
    """A baseline: one tree only, whose root holds all the tokens."""

    name = "coordinator"

    def __init__(self, tree: KTree) -> None:
        super().__init__(tree)
        self.k = 1

    def start(self, me: int) -> State:
        return Root(free=self.tree.k) if me == 1 else None
