"""A run's events in words, for any protocol."""

import dataclasses
import inspect
import itertools

from kring.messages.events import ARRIVE, LEAVE, TIMER, WANT, Event, Message
from kring.messages.protocol import TokenProtocol
from kring.messages.simulation import Simulation
from kring.support.words import counted, listed

OWN_DEEDS = {WANT: "{} wants to enter", LEAVE: "{} leaves", TIMER: "{}'s timer fires"}
TOKEN_DEEDS = {"made": "makes", "cancelled": "cancels", "swallowed": "swallows"}


def moment(time: float) -> str:
    return f"{round(time, 2):.10g}"


def brief(value: object, most: int = 24) -> str:
    text = str(value)
    return text if len(text) <= most else text[: most - 1] + "…"


def stock(free: int) -> str:
    """A root's free tokens. Below zero, it has cancelled tokens that are out on loan."""
    return str(free) if free >= 0 else f"owes {-free}"


def label(message: Message) -> str:
    """Such as CENSUS(7, 2)."""
    if not message.data:
        return message.kind
    return f"{message.kind}({brief(', '.join(map(str, message.data)))})"


def variables(state: object) -> list[str]:
    """A line for each part of a site's state."""
    if hasattr(state, "_asdict"):
        return [f"{name} = {value}" for name, value in state._asdict().items()]
    if dataclasses.is_dataclass(state):
        return [f"{f.name} = {getattr(state, f.name)}" for f in dataclasses.fields(state)]
    return [] if state is None else [str(state)]


class Story:
    def __init__(self, sim: Simulation) -> None:
        self.sim, self.protocol = sim, sim.protocol
        self.roots = sim.protocol.roots if isinstance(sim.protocol, TokenProtocol) else range(0)
        self.token_changes = {id(change.event): change for change in sim.token_changes}
        self.crowded_since = {begin for begin, _ in sim.violations}
        # The names of what each kind of message carries, from its handler.
        self.fields = {kind: self._fields(kind) for kind in {m.kind for m in sim.messages}}

    def _fields(self, kind: str) -> list[str]:
        handler = getattr(self.protocol, f"on_{kind.lower()}", None)
        return list(inspect.signature(handler).parameters)[3:] if handler else []

    def matters(self, event: Event) -> bool:
        """Is this more than a delivery? No film leaves such an event out."""
        return event.kind != ARRIVE or event.entered or id(event) in self.token_changes

    def spelt_out(self, message: Message) -> str:
        """Such as CENSUS (stamp 7, counted 2)."""
        names = self.fields[message.kind]
        if len(message.data) < 2 or len(names) < len(message.data):
            return label(message)
        pairs = (f"{name} {brief(value)}" for name, value in zip(names, message.data))
        return f"{message.kind}({', '.join(pairs)})"

    def caption(self, event: Event) -> str:
        deeds = [self._cause(event)]
        if event.entered:
            deeds.append("enters")
        if event.sent and not event.strike:
            deeds.append(self._sending(event))
        remarks = self.remarks(event)
        idle = len(deeds) == 1 and not remarks and event.before == event.after
        if idle and event.kind in (ARRIVE, TIMER):
            deeds.append("does nothing")
        if len(deeds) > 1:
            if event.kind == TIMER:  # the site acts, and not its timer
                deeds[1] = f"{event.site} {deeds[1]}"
            deeds[-1] = "and " + deeds[-1]
        sentences = [f"Time {moment(event.time)}: {', '.join(deeds)}."]
        if event.sent and event.strike and event.sent[0].source == event.site:
            sentences.append(f"Site {event.site} {self._sending(event)}.")
        sentences += [remark[0].upper() + remark[1:] + "." for remark in remarks]
        return " ".join(sentences)

    def _cause(self, event: Event) -> str:
        if strike := event.strike:
            due = strike.fault.at
            late = f" (due since time {moment(due)})" if due < strike.time else ""
            return f"FAULT{late}, {strike.effect}"
        if event.message:
            return f"{event.site} gets {self.spelt_out(event.message)} from {event.message.source}"
        return OWN_DEEDS[event.kind].format(event.site)

    def _sending(self, event: Event) -> str:
        if len(event.sent) == 1:
            return f"sends {self.spelt_out(event.sent[0])} to {event.sent[0].target}"
        batches = [
            f"{what} to {listed([m.target for m in same], most=4)}"
            for what, same in itertools.groupby(event.sent, self.spelt_out)
        ]
        return f"sends {listed(batches, most=4)}"

    def remarks(self, event: Event) -> list[str]:
        """What the messages do not show: tokens born or dead, debts, and too many inside."""
        remarks = []
        who = f"{'root' if event.site in self.roots else 'site'} {event.site}"
        if change := self.token_changes.get(id(event)):
            total = f"{counted(change.total, 'token')} now"
            if change.reason in TOKEN_DEEDS:
                some = "a token" if abs(change.change) == 1 else f"{abs(change.change)} tokens"
                remarks.append(f"{who} {TOKEN_DEEDS[change.reason]} {some}: {total}")
            else:
                remarks.append(total)
        owed, owes = self._debt(event.site, event.before), self._debt(event.site, event.after)
        if owes > owed:
            remarks.append(f"{who} owes {counted(owes, 'lent token')}")
        elif owes < owed:
            remarks.append(f"{who} owed {counted(owed, 'token')}, and now owes {owes or 'none'}")
        if event.entered and event.time in self.crowded_since and not self.sim.flaw:
            remarks.append(f"more than {self.sim.tree.k} inside")
        return remarks

    def _debt(self, site: int, state: object) -> int:
        """Tokens that a root has cancelled while they were out on loan."""
        if isinstance(self.protocol, TokenProtocol) and site in self.roots:
            return max(0, -self.protocol.free_and_queue(state)[0])
        return 0
