"""What a sequence chart tells of a stretch of a run, apart from where it is drawn."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from kring.messages.events import ARRIVE, Event, Message
from kring.messages.protocol import RESTING, State, TokenProtocol
from kring.messages.simulation import Simulation
from kring.support.inputs import one_of, real
from kring.support.words import counted, listed
from kring.views.messages.kinds import handled
from kring.views.messages.story import OWN_DEEDS, Story, brief, label, moment, stock, variables
from kring.views.messages.window import Window, refuse_beyond

MAX_EVENTS, MAX_MESSAGES, MAX_SITES = 400, 400, 60
Describe = Callable[[State], object]  # a site's state, in a few characters


def _free_and_queue(protocol: TokenProtocol, state: State) -> str:
    free, queue = protocol.free_and_queue(state)
    return f"{stock(free)} {list(queue) or '[ ]'}"


def _hidden_kinds(story: Story, kinds: str | Iterable[str] | None) -> set[str]:
    if kinds is None:
        return set()
    names = kinds.replace(",", " ").split() if isinstance(kinds, str) else kinds
    known = [kind.lower() for kind in handled(story.protocol)]
    return story.fields.keys() - {one_of(name, "kind", known).upper() for name in names}


class Excerpt:
    """`lanes` has the first words on the lifelines that show states, and `updates` the later."""

    def __init__(
        self,
        sim: Simulation,
        shown: Window,
        states: bool | Describe,
        kinds: str | Iterable[str] | None,
        numbers: bool,
        notes: Mapping[float, str],
    ) -> None:
        self.numbers = numbers
        self.sim, self.story, protocol = sim, Story(sim), sim.protocol
        self.hidden = _hidden_kinds(self.story, kinds)
        self.earlier = [event for event in sim.events if event.time < shown.start]
        self.during = [event for event in sim.events if shown.holds(event.time)]
        self.statuses = {event.site: event.status for event in self.earlier}
        met = {id(event.message) for event in self.during}
        self.inherited = [m for event in self.earlier for m in self.sent(event) if id(m) in met]
        self.messages = self.inherited + [m for event in self.during for m in self.sent(event)]
        self.sites = self._in_order(self._sites())
        refuse_beyond(MAX_MESSAGES, len(self.messages), "messages")
        refuse_beyond(MAX_SITES, len(self.sites), "sites")

        self.lanes: dict[int, str] = {}
        self.updates: dict[int, str] = {}  # by the event's id
        self.shows_queues = self.lists_variables = False
        if callable(states):
            self._trace(states)
        elif states and isinstance(protocol, TokenProtocol):
            self.shows_queues = True
            self._trace(partial(_free_and_queue, protocol))
        elif states:
            self.lists_variables = True
        self.events = [e for e in self.during if e.site in self.sites and self._is_seen(e)]
        refuse_beyond(MAX_EVENTS, len(self.events), "events")
        self.comments = {id(self._event_at(time)): words for time, words in notes.items()}

    def _event_at(self, time: float) -> Event:
        written = moment(real(time, "a note's time"))
        for event in self.events:
            if moment(event.time) == written:
                return event
        raise ValueError(f"the chart has no event at time {written} to write a note beside")

    def sent(self, event: Event) -> list[Message]:
        return [message for message in event.sent if message.kind not in self.hidden]

    def _shows_data(self, message: Message) -> bool:
        return self.numbers or len(message.data) > 1

    def label(self, message: Message) -> str:
        return label(message) if self._shows_data(message) else message.kind

    def _is_seen(self, event: Event) -> bool:
        """All are, but for hidden messages that arrive to no visible effect."""
        hidden = event.message is not None and event.message.kind in self.hidden
        effect = self.story.matters(event) or id(event) in self.updates
        return not hidden or effect or bool(self.sent(event) or self.story.remarks(event))

    def _sites(self) -> set[int]:
        sites = {site for message in self.messages for site in (message.source, message.target)}
        sites |= {e.site for e in self.during if e.strike or self.story.remarks(e)}
        if self.sim.flaw:
            sites.update(self.sim.flaw.sites)
        if not self.hidden:
            sites |= {event.site for event in self.during}
            sites |= {site for site, status in self.statuses.items() if status != RESTING}
        return sites

    def _in_order(self, sites: set[int]) -> list[int]:
        """Tree by tree. The last tree's members go on its right, so that roots stay close."""
        if not isinstance(self.sim.protocol, TokenProtocol):
            return sorted(sites)
        root = {site: self.sim.protocol.root_of(site) for site in sites}
        last = max(root.values()) if len(set(root.values())) > 1 else None
        return sorted(sites, key=lambda site: (root[site], site if root[site] == last else -site))

    def _trace(self, describe: Describe) -> None:
        states = {site: self.sim.protocol.start(site) for site in self.sites}
        states |= {event.site: event.after for event in self.earlier}
        for site in self.sites:
            if site in self.story.roots or not self.story.roots:
                self.lanes[site] = brief(describe(states[site]), 40)
        for event in self.during:
            if event.site in self.lanes and describe(event.after) != describe(event.before):
                self.updates[id(event)] = brief(describe(event.after), 40)

    def note(self, event: Event) -> str:
        """What the event's arrows do not say."""
        notes = []
        if event.strike:
            notes.append(f"FAULT: {event.strike.effect}")
        elif event.kind != ARRIVE:
            notes.append(OWN_DEEDS[event.kind].format(event.site))
        if event.entered:
            notes.append("enters" if notes else f"{event.site} enters")
        elif event.kind == ARRIVE and event.before == event.after and not event.sent:
            notes.append(f"{event.site} ignores it")
        notes += self.story.remarks(event)
        if id(event) in self.comments:
            notes.append(self.comments[id(event)])
        if self.lists_variables:
            old = variables(event.before)
            notes += [brief(line, 40) for line in variables(event.after) if line not in old]
        # A count stays on one line with its words.
        return re.sub(r"(\d+) (tokens?) now", "\\1\xa0\\2\xa0now", "; ".join(notes))

    def examples(self) -> str:
        """How to read the brackets, such as: GRANT(7) means GRANT with number 7."""
        first: dict[tuple[str, ...], Message] = {}
        for message in self.messages:
            if message.data and self._shows_data(message):
                first.setdefault(tuple(self.story.fields[message.kind]), message)
        sentences = []
        for fields, message in first.items():
            values = [f"{name} {brief(value, 20)}" for name, value in zip(fields, message.data)]
            if values:
                sentences.append(f"{label(message)} means {message.kind} with {listed(values)}.")
        return " ".join(sentences)

    def left_out(self) -> str:
        later = len(self.sim.events) - len(self.earlier) - len(self.during)
        counts = {"earlier": len(self.earlier), "later": later}
        missing = [counted(count, f"{when} event") for when, count in counts.items() if count]
        if self.hidden:
            missing.append("other kinds of message")
        return f"Not shown: {listed(missing)}." if missing else ""

    def _caption(self, event: Event) -> str:
        caption, comment = self.story.caption(event), self.comments.get(id(event))
        return f"{caption} ({comment})" if comment else caption

    def __str__(self) -> str:
        heading = f"A sequence chart of {counted(len(self.messages), 'message')}."
        flaw = self.sim.flaw.text if self.sim.flaw else ""
        sentences = [heading, *map(self._caption, self.events), flaw, self.left_out()]
        return " ".join(filter(None, sentences))
