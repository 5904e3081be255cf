"""How things stand as a run's events are played, and the parts of a film that show it."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain

from kring.messages.events import Event, Message
from kring.messages.protocol import INSIDE, RESTING, TokenProtocol
from kring.messages.structure import Link
from kring.views.messages.scene import Scene
from kring.views.messages.story import variables
from kring.views.picture import Film


@lru_cache(20_000)
def _drawn(draw: Callable[..., str], *arguments: object) -> str:
    """Remembered from one film to the next."""
    return draw(*arguments)


class Stage:
    def __init__(self, film: Film, scene: Scene) -> None:
        self.scene, self.protocol = scene, scene.sim.protocol
        self.part = partial(film.part, _drawn)
        self.states = {site: self.protocol.start(site) for site in self.protocol.tree.sites}
        self.statuses = dict.fromkeys(self.states, RESTING)
        self.under_way: dict[Link, list[Message]] = defaultdict(list)
        self.tokens = scene.sim.tokens[0][1] if scene.sim.tokens else None
        self.totals = {id(change.event): change.total for change in scene.sim.token_changes}
        # Only what has changed since the last frame is looked at again.
        self.changed_sites, self.changed_links = set(self.states), set[Link]()
        self.site_parts: dict[int, list[int]] = {}
        self.link_parts: dict[Link, int] = {}
        self.backdrop, self.at_rest = film.add(scene.backdrop()), self.part(scene.drawing.sites)

    def play(self, event: Event) -> None:
        self.states[event.site], self.statuses[event.site] = event.after, event.status
        self.tokens = self.totals.get(id(event), self.tokens)
        self.changed_sites.add(event.site)
        if gone := event.message:
            link = gone.source, gone.target
            self.under_way[link] = [m for m in self.under_way[link] if m is not gone]
            self.changed_links.add(link)
        for message in event.sent:
            self.under_way[message.source, message.target].append(message)
            self.changed_links.add((message.source, message.target))

    def parts(self, time: float, acting: int | None) -> list[int]:
        """The present frame, from the back to the front."""
        scene, part = self.scene, self.part
        for site in sorted(self.changed_sites):
            self.site_parts[site] = self._site(site)
        for link in sorted(self.changed_links):
            if marks := tuple([scene.marks[message.kind] for message in self.under_way[link]]):
                self.link_parts[link] = part(scene.drawing.traffic, *link, marks)
            else:
                self.link_parts.pop(link, None)
        self.changed_sites, self.changed_links = set(), set()
        sites, traffic = [self.at_rest, *chain(*self.site_parts.values())], self.link_parts.values()
        return [
            self.backdrop,
            *(self._spotlight(acting) if acting else ()),
            # Close roots would hide their messages, and a broadcast would hide the sites.
            *(chain(sites, traffic) if scene.drawing.roots else chain(traffic, sites)),
            part(scene.panel.now, self.tokens, list(self.statuses.values()).count(INSIDE)),
            part(scene.panel.cursor, round(scene.axis.x(time))),
        ]

    def _site(self, site: int) -> list[int]:
        scene, protocol, parts = self.scene, self.protocol, []
        if self.statuses[site] != RESTING:
            parts.append(self.part(scene.drawing.site, site, self.statuses[site]))
        if not isinstance(protocol, TokenProtocol):
            return parts
        if site in protocol.roots:
            free, queue = protocol.free_and_queue(self.states[site])
            if scene.has_table:
                parts = self._books(protocol, site) + parts
            if scene.has_table and site <= scene.rows:
                parts.append(self.part(scene.panel.root, site, free, tuple(queue), protocol.roots))
        else:
            free = protocol.tokens(self.states[site])
        if free > 0:
            parts.append(self.part(scene.drawing.tokens, site, free))
        return parts

    def _books(self, protocol: TokenProtocol, root: int) -> list[int]:
        """A root's loans, and whether it has asked."""
        drawing, state = self.scene.drawing, self.states[root]
        members = [site for site in protocol.borrowers(state) if site != root]
        parts = [self.part(drawing.loan, root, site) for site in members]
        if protocol.has_asked(state) and len(drawing.roots) > 1:
            parts.append(self.part(drawing.asking, root))
        return parts

    def _spotlight(self, site: int) -> list[int]:
        """A halo for the site where the event happens, and its variables if there is room."""
        scene = self.scene
        lines = [] if scene.has_table else variables(self.states[site])
        if len(lines) > scene.rows:
            lines[scene.rows - 1 :] = [f"and {len(lines) - scene.rows + 1} more"]
        if lines:
            lines.insert(0, f"site {site} now")
        written = [self.part(scene.panel.line, *line) for line in enumerate(lines)]
        return [self.part(scene.drawing.halo, site), *written]
