"""The K-tree lab."""

from collections.abc import Callable
from typing import NamedTuple

from kring.algorithms.ktree import KTreeProtocol
from kring.algorithms.stabilizing import Stabilizing
from kring.messages.catalogue import PROTOCOLS, protocol_class
from kring.messages.events import WANT
from kring.messages.faults import (
    DropMessage,
    ExtraToken,
    Fault,
    LoseToken,
    Restart,
    Rubbish,
    Scramble,
    mixed_faults,
    possible_faults,
)
from kring.messages.protocol import Protocol, TokenProtocol
from kring.messages.simulator import simulate
from kring.messages.structure import KTree, Link, check_tree
from kring.support.dice import Dice
from kring.support.inputs import one_of, real, whole
from kring.support.words import counted, listed
from kring.views.lab import Lab, checkbox, menu, slider, steps_slider
from kring.views.messages.film import USUAL_FRAMES, TrafficFilm
from kring.views.messages.structure import Structure, links_at
from kring.views.messages.window import Window
from kring.views.picture import Film

MAX_SITES, MAX_FAULTS = 60, 12
LOADS = (0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1, 2, 5)
STRUCTURE, REQUEST = "structure", "request"
CLICKED_FAULTS: dict[str, Callable[[float, int], Fault]] = {
    "lose a token": LoseToken,
    "add a token": ExtraToken,
    "drop a message": DropMessage,
    "restart site": Restart,
    "scramble root": Scramble,
    "forge a message": Rubbish,
}
ACTIONS = (REQUEST, *CLICKED_FAULTS)
Part = int | Link


class Click(NamedTuple):
    time: float
    action: str
    site: int

    def applies_to(self, protocol: Protocol) -> bool:
        if self.site > protocol.n:
            return False
        return self.action == REQUEST or CLICKED_FAULTS[self.action] in possible_faults(protocol)

    def fault(self, protocol: Protocol) -> Fault:
        kind, site = CLICKED_FAULTS[self.action], self.site
        if kind in (ExtraToken, Scramble) and isinstance(protocol, TokenProtocol):
            site = protocol.root_of(site)
        return kind(self.time, site)


class KTreeLab(Lab):
    """`sim` is the simulation on show, if a protocol is chosen."""

    positions_kept = 4  # simulations are large, and can be repeated

    def __init__(
        self,
        tree: KTree,
        protocol: str | type[Protocol] | None,
        load: float,
        faults: int,
        seed: int,
    ) -> None:
        check_tree(tree)
        views: dict[str, object] = {"none: structure": STRUCTURE, **PROTOCOLS}
        if protocol is None or isinstance(protocol, str):
            name = one_of(protocol or STRUCTURE, "protocol", [STRUCTURE, *PROTOCOLS])
            protocol = PROTOCOLS.get(name) or STRUCTURE
        elif protocol_class(protocol) not in PROTOCOLS.values():
            views[f"yours: {protocol.__name__}"] = protocol
        controls = {
            "N": slider("N", whole(tree.n, "N, in the lab,", 1, MAX_SITES), 1, MAX_SITES),
            "K": slider("K", tree.k, 1, tree.n),
            "protocol": menu("protocol", list(views.items()), protocol),
            "faults": slider("faults", whole(faults, "faults", 0, MAX_FAULTS), 0, MAX_FAULTS),
            "seed": slider("seed", whole(seed, "seed", 0), 0, max(50, seed)),
            "stage": menu("stage", [("1: the trees", 1), ("2: and their ring", 2)], 2),
            "load": steps_slider("load", sorted({*LOADS, real(load, "load", 1000)}), load),
            "click": menu("click to", ACTIONS, REQUEST),
            "repair": checkbox("repair"),
        }
        super().__init__(controls, "")
        # The student's choices. Each outlasts any setting under which it cannot apply.
        self.by_repair: dict[bool, type[Protocol]] = {False: KTreeProtocol, True: Stabilizing}
        self.toggles: list[tuple[Part, bool]] = []  # in the structure: what, and is it failed?
        self.clicks: list[Click] = []  # in runs
        self.update("")

    @property
    def tree(self) -> KTree:
        return KTree(self["N"], self["K"])

    @property
    def running(self) -> bool:
        return self["protocol"] != STRUCTURE

    def update(self, changed: str) -> None:
        if changed == "click":
            return
        if changed == "repair":
            self.settings["protocol"] = self.by_repair[self["repair"]]
        self.limit("K", self["N"])
        self.settings["repair"] = self.running and issubclass(self["protocol"], Stabilizing)
        self.hidden = {"stage"} if self.running else {"load", "click", "repair"}
        what = "a site to act on it" if self.running else "a site or a link to fail it, or mend it"
        self.hint = f"Click {what}. Keys: Tab to the picture, arrows, Enter."
        if self.running:
            self.by_repair[self["repair"]] = self["protocol"]
            self.show_run(self.clicks)
        else:
            self.show_structure()

    def click(self, target: int, frame: int, shift: bool = False) -> None:
        if not self.running:
            part = self.parts()[target - 1]
            self.toggles.append((part, part not in self.failed()))
            self.show_structure()
            return
        click = Click(self.times[min(frame, len(self.times) - 1)] + 1e-6, self["click"], target)
        if click.applies_to(self.sim.protocol):
            self.show_run([*self.clicks, click], click)
        else:
            rules = self.sim.protocol
            possible = (a for a in ACTIONS if click._replace(action=a).applies_to(rules))
            self.present(self.film, f"With {rules.name}, a click can only {listed(possible)}.")

    def undo_click(self) -> None:
        if self.running:
            self.show_run(self.clicks[:-1])
        else:
            del self.toggles[-1:]
            self.show_structure()

    def parts(self) -> list[Part]:
        """What can fail. A click on `parts()[i]` is reported as i + 1."""
        return [*self.tree.sites, *links_at(self.tree, self["stage"])]

    def failed(self) -> set[Part]:
        """The slider's victims, and then the clicks, which have the last word."""
        parts = self.parts()
        by_chance = Dice(self["seed"], "failures").several(parts, self["faults"])
        verdicts = dict.fromkeys(by_chance, True) | dict(self.toggles)
        return {part for part in parts if verdicts.get(part)}

    def show_structure(self) -> None:
        tree, failed = self.tree, self.failed()
        sites = [part for part in failed if isinstance(part, int)]
        links = [part for part in failed if isinstance(part, tuple)]
        structure = Structure(tree, self["stage"], sites, links)
        buttons = [structure.drawing.buttons()]
        for number, link in enumerate(structure.links, tree.n + 1):
            buttons.append(structure.drawing.link_button(*link, number))
        film = Film(structure.width, structure.height, "The K trees.")
        film.frame([film.add(structure.body()), film.add("".join(buttons))], structure.caption())
        self.can_undo = bool(self.toggles)
        self.present(film)

    def span(self, protocol: Protocol) -> float:
        """Busy systems get a shorter run, so that the sliders stay quick."""
        if protocol.usual_cost() >= 40:
            return 2
        return 8 if self["K"] * self["load"] >= 0.5 else 16

    def show_run(self, clicks: list[Click], newest: Click | None = None) -> None:
        """Simulate from the start. The seed keeps everything before a click as it was."""
        tree, kind, seed = self.tree, self["protocol"], self["seed"]
        protocol = kind(tree)
        span = self.span(protocol)
        usable = [click for click in clicks if click.applies_to(protocol)]
        until = max([span, *(click.time + min(span, 8) for click in usable)])
        requests = [(click.time, click.site) for click in usable if click.action == REQUEST]
        faults = mixed_faults(tree, self["faults"], span / 8, span / 4, seed, kind)
        faults += [click.fault(protocol) for click in usable if click.action != REQUEST]
        sim = simulate(tree, kind, self["load"], until, seed, faults, requests=requests)
        frames = USUAL_FRAMES if protocol.usual_cost() < 10 else 150  # broadcasts are slow to draw
        film = TrafficFilm(sim, Window(0, until), clickable=True, frames=frames)
        self.sim, self.times, self.clicks = sim, film.times, clicks
        self.can_undo = bool(clicks)

        latest = [strike.time for strike in sim.strikes] + [time for time, _ in requests]
        busy = next((event.time for event in sim.events if event.time > span / 8), 0)
        time, note = self.effect_of(newest) if newest else (max(latest, default=busy), "")
        film.at = film.frame_at(time)
        if not newest and (idle := len(clicks) - len(usable)):
            film.captions[film.at] += f" (Set aside, as impossible here: {counted(idle, 'click')}.)"
        if not newest and sim.pending:
            film.captions[film.at] += f" ({counted(len(sim.pending), 'fault')} found no victim.)"
        self.present(film, note)

    def effect_of(self, click: Click) -> tuple[float, str]:
        """When a click took effect, and what to say if that was not at once."""
        sim, site = self.sim, click.site
        if click.action == REQUEST:
            times = [e.time for e in sim.events if e.kind == WANT and e.site == site]
            if click.time in times:
                return click.time, ""
            return click.time, f"Site {site} is waiting or inside. It will ask again on leaving."
        fault = click.fault(sim.protocol)
        times = [strike.time for strike in sim.strikes if strike.fault == fault]
        if not times:
            return click.time, "There is nothing to lose there, now or later in this run."
        return times[-1], ""
