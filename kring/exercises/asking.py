"""Half of a protocol for two sites and one token, for exercise 3.31 to finish."""

from kring.messages.protocol import ENTER, Protocol, Reaction, send


class Asking(Protocol):
    def start(self, me: int) -> str:
        return "free" if me == 1 else "away"

    def on_want(self, me: int, state: str) -> Reaction:
        if state == "free":
            return "using", [ENTER]
        return "waiting", [send(3 - me, "ASK")]

    def on_ask(self, me: int, state: str, sender: int) -> Reaction:
        if state == "free":
            return "away", [send(sender, "TOKEN")]
        if state == "using":
            return "promised", []
        return state, []  # the token is on its way to the sender already
