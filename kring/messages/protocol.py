"""What a protocol is: pure handlers from (a site's state, an event) to (new state, messages)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import index
from typing import Any, NamedTuple

from kring.messages.structure import KTree
from kring.support.dice import Dice

RESTING, WAITING, INSIDE = "resting", "waiting", "inside"


@dataclass(slots=True, unsafe_hash=True, init=False)
class Send:
    """A message as its sender writes it. `send` fills one in, which is quicker than an __init__."""

    to: int
    kind: str
    data: tuple[Hashable, ...]
    repair: bool


class Mail(NamedTuple):
    """A message as its receiver reads it."""

    sender: int
    kind: str
    data: tuple[Hashable, ...] = ()


State = Any  # whatever a protocol's author chooses, as long as it never changes
Variables = dict[str, Sequence[Hashable]]  # the fields of a state, each with some values
Reaction = tuple[State, list[Send]]  # the site's new state, and what it sends


def send(to: int, kind: str, *data: Hashable, repair: bool = False) -> Send:
    """A message, which `on_<kind>` at site `to` will handle. Repair messages are counted apart."""
    message = Send()
    try:
        message.to = to if type(to) is int else index(to)
    except TypeError:
        raise TypeError(f"write send(site, 'KIND'), with the site first, not {to!r}") from None
    message.kind, message.data, message.repair = kind, data, repair
    return message


ENTER = send(0, "ENTER")  # not a message: the site enters its critical section


class Protocol:
    """Subclass this, or one of kring's protocols, and give the class to simulate or explore.

    Write `on_want(me, state)` and `on_leave(me, state)`, and `on_<kind>(me, state, sender, *data)`
    for each kind of message. All that a site remembers goes in its state, which is immutable.
    A site's messages to itself are handled at once, and are free.
    """

    name: str
    timeout: float | None = None  # if set, `on_timer` is called this often while `needs_timer`
    finite = True  # False if counters grow for ever: `explore` then bounds the requests

    def __init__(self, tree: KTree) -> None:
        self.tree, self.n, self.k = tree, tree.n, tree.k
        self.name = vars(type(self)).get("name", type(self).__name__)

    def start(self, me: int) -> State:
        """The state of site `me` before anything has happened."""
        return None

    def needs_timer(self, me: int, state: State) -> bool:
        return True

    def restart(self, me: int) -> State:
        """The state of a site that has forgotten everything."""
        return self.start(me)

    def is_calm(self, state: State) -> bool:
        """Is this a sound state for a time when nobody wants anything? If not, it is damaged."""
        return True

    def usual_cost(self) -> int:
        """Roughly the messages for one entry: enough to refuse a hopeless simulation at once."""
        return 3

    def shrink(self) -> str:
        """Make counters wrap early, for `explore(faults=)`. Returns what was done, in words."""
        return ""


class TokenProtocol(Protocol):
    """A protocol with tokens that can be counted, lost and forged, and states to scramble."""

    carriers: tuple[str, ...] = ()  # the kinds of message that hold a token
    occupant_has_token = True  # or does its root still count it?

    @property
    def roots(self) -> range:
        return range(1, self.k + 1)

    def root_of(self, site: int) -> int:
        return (site - 1) % self.k + 1

    def tokens(self, state: State) -> int:
        """How many tokens this state holds."""
        raise NotImplementedError(f"{self.name} must define tokens")

    def free_and_queue(self, state: State) -> tuple[int, tuple[int, ...]]:
        """What pictures show of a root: its unused tokens, and who is waiting for one."""
        return self.tokens(state), ()

    def borrowers(self, state: State) -> tuple[int, ...]:
        """For pictures: the sites that this root has on its books as holding one of its tokens."""
        return ()

    def has_asked(self, state: State) -> bool:
        """For pictures: is this root waiting for a token from its right neighbour?"""
        return False

    def without_token(self, state: State) -> State:
        """This state, which holds a token, with one fewer."""
        raise NotImplementedError(f"{self.name} must define without_token")

    def variables(self, me: int, state: State) -> Variables:
        """What a Scramble can leave in each field of a state that is a named tuple."""
        return {}

    def scramble(self, me: int, state: State, dice: Dice) -> State:
        """This state with arbitrary values."""
        values = {name: dice.pick(some) for name, some in self.variables(me, state).items()}
        if not values and me in self.roots:
            raise NotImplementedError(f"{self.name} must define variables, or scramble")
        return state._replace(**values) if values else state

    def rubbish(self, me: int, state: State) -> list[Mail]:
        """Messages that nobody sent, but that a fault can leave on the links to site `me`."""
        return []
