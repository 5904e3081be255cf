"""What the labs share: ipywidgets controls above a player."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import publish_display_data

from kring.support.effort import collector_paused
from kring.support.inputs import TooBig
from kring.views.picture import PLAYER_JS, RUN_ALL, Film, asset

# A widget dies with its kernel, and JupyterLab then shows an error in its place. So a lab has two
# outputs, the widget and then a plain film, and these rules show the first only while it works.
STAND_IN_STYLE = """<style>
.jp-OutputArea-child:has(.kring-warning) + .jp-OutputArea-child:has(.kring-stand-in),
.jp-OutputArea-child:has(> .lm-Panel):not(:has(.kring-warning)):has(+ * .kring-stand-in),
.kring-stand-in:not(.jp-Notebook *) button { display: none }
</style>"""


Memento = dict[str, object]


class Player(anywidget.AnyWidget):
    """Connects a <kring-player> to the kernel: films go out, and clicks come back."""

    film = traitlets.Unicode().tag(sync=True)
    cue: Any = traitlets.Dict({"serial": 0}).tag(sync=True)
    _esm = PLAYER_JS + asset("ahead.js") + asset("lab.js")
    _css = asset("lab.css")

    def show(self, film: str, moved: str, positions: dict[str, int]) -> None:
        """The cue numbers the film, and says which control moved and where the sliders stand."""
        with self.hold_sync():
            self.film = film
            self.cue = {"serial": self.cue["serial"] + 1, "moved": moved, "positions": positions}


def slider(name: str, value: int, low: int, high: int) -> ipywidgets.IntSlider:
    return ipywidgets.IntSlider(value, low, high, description=name)


def menu(name: str, options: Sequence[object], value: object) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(options=options, value=value, description=name)


def steps_slider(name: str, options: Sequence[object], value: object) -> ipywidgets.SelectionSlider:
    steps = ipywidgets.SelectionSlider(options=options, value=value, description=name)
    return steps.add_class("kring-steps")


def checkbox(name: str) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(description=name, indent=False)


def _is_slider(control: ipywidgets.ValueWidget) -> bool:
    return control.has_trait("readout")


def _stops(control: ipywidgets.ValueWidget) -> Sequence[object]:
    """The value at each of a slider's positions, by which the browser knows them."""
    return control.options if control.has_trait("options") else range(sys.maxsize)


class Lab(ipywidgets.VBox):
    """`controls` maps names to widgets, and `film` is what the player holds now.

    `wanted` has the values that the student last chose, and `settings` those in force. They differ
    while a choice cannot apply, as a large K when N is small.

    A subclass keeps to plain attributes, and ends with `present`, which alone touches the widgets.
    So whatever it does can be taken back: after an error, or after a look ahead.
    """

    film: Film
    positions_kept = 64  # all of a slider's, since a student's own daemon may never repeat a run

    def __init__(self, controls: dict[str, ipywidgets.ValueWidget], hint: str) -> None:
        self.controls, self.player = controls, Player()
        self.undo = ipywidgets.Button(description="Undo my last click")
        self._hint = ipywidgets.HTML().add_class("kring-hint")
        self.wanted = {name: control.value for name, control in controls.items()}
        self.settings = self.wanted.copy()
        self.limits: dict[str, int] = {}  # the ends of sliders that follow another control
        self.hidden: set[str] = set()
        self.hint, self.note, self.can_undo = hint, "", False
        self._presenting = self._looking_ahead = False
        self._moving = ""  # the control that the next film answers, if any
        # The lab as it is at positions of a slider, so a move finds what the browser has shown.
        self._foreseen = dict[tuple[str, object], Memento]()
        panel = ipywidgets.Box([*controls.values(), self.undo]).add_class("kring-controls")
        super().__init__([panel, self.player, self._hint])
        self.add_class("kring-lab")
        for name, control in controls.items():
            control.observe(partial(self._changed, name), "value")
        self.player.on_msg(self._heard)
        self.undo.on_click(lambda _: self._attempt(self.undo_click))

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def update(self, changed: str) -> None:
        """Make a new film, after the control called `changed` has moved."""
        raise NotImplementedError

    def click(self, target: int, frame: int, shift: bool = False) -> None:
        raise NotImplementedError

    def undo_click(self) -> None:
        raise NotImplementedError

    def limit(self, name: str, high: int) -> None:
        """End a slider at `high`, and put it as near to its wanted value as that allows."""
        self.limits[name], self.settings[name] = high, min(self.wanted[name], high)

    def present(self, film: Film, note: str = "") -> None:
        """Show `film` and the settings. A note takes the place of its first caption."""
        self.film, self.note = film, note
        if self._looking_ahead:
            return
        if not self._moving:
            self._foreseen.clear()
        sliders = {name: c for name, c in self.controls.items() if _is_slider(c)}
        positions = {name: _stops(c).index(self[name]) for name, c in sliders.items()}
        self.player.show(film.json(note=note), self._moving, positions)
        self._presenting = True
        try:
            self._set_controls()
        finally:
            self._presenting = False

    def _set_controls(self) -> None:
        for name, control in self.controls.items():
            if name in self.limits:  # first, or the browser cuts the value to the old range
                control.max = self.limits[name]
            control.value = self[name]
            control.layout.display = "none" if name in self.hidden else None
        self._hint.value, self.undo.disabled = self.hint, not self.can_undo

    def film_ahead(self, name: str, position: int) -> str | None:
        """What the player would get if the slider `name` went to `position`. Nothing changes."""
        value = _stops(self.controls[name])[position]
        before, self._looking_ahead = self._memento(), True
        try:
            with collector_paused():
                self._choose(name, value)
            self._keep(name, value)
            return self.film.json(note=self.note)
        except Exception:  # the student will hear of it on getting that far
            return None
        finally:
            self._looking_ahead = False
            self.__dict__.update(before)

    def _changed(self, name: str, change: Any) -> None:
        if not self._presenting:
            self._attempt(partial(self._move, name, change.new), name)

    def _move(self, name: str, value: object) -> None:
        # What was foreseen for other sliders took this control to be where it was.
        self._foreseen = {key: kept for key, kept in self._foreseen.items() if key[0] == name}
        if memento := self._foreseen.pop((name, value), None):
            self.__dict__.update(memento)
            self.present(self.film, self.note)
        else:
            self._choose(name, value)
        if _is_slider(self.controls[name]):
            self._keep(name, value)

    def _keep(self, name: str, value: object) -> None:
        self._foreseen[name, value] = self._memento()
        self._foreseen = dict([*self._foreseen.items()][-self.positions_kept :])

    def _choose(self, name: str, value: object) -> None:
        self.wanted[name] = self.settings[name] = value
        self.update(name)

    def _heard(self, _player: Player, message: Any, _buffers: object) -> None:
        if message == "anybody there?":
            self.player.send("here")
        elif "slider" in message:
            film = self.film_ahead(message["slider"], message["position"])
            self.player.send({**message, "film": film})
        elif message.pop("serial") == self.player.cue["serial"]:  # else its picture has gone
            self.film.at = message["frame"]
            self._attempt(partial(self.click, **message))

    def _attempt(self, action: Callable[[], None], moving: str = "") -> None:
        """If `action` fails, put the controls back and say why: Jupyter hides such errors."""
        before, self._moving = self._memento(), moving
        try:
            with collector_paused():
                action()
        except TooBig as refusal:
            self._go_back(before, f"That is too big: {refusal}")
        except Exception as error:
            self._go_back(before, f"{type(error).__name__}: {error}")
            raise
        finally:
            self._moving = ""

    def _memento(self) -> Memento:
        """The public attributes as they are now."""
        return {
            name: copy(value) if isinstance(value, dict | list | set) else value
            for name, value in vars(self).items()
            if not name.startswith("_")
        }

    def _go_back(self, before: Memento, reason: str) -> None:
        self.__dict__.update(before)
        self._moving = ""
        self.present(self.film, reason)

    def __repr__(self) -> str:
        return f"A lab. {self.film.alt}"

    def stand_in(self) -> str:
        """The lab's film as HTML, for when there is no kernel."""
        note = f"<small>The sliders and clicks need a running notebook. {RUN_ALL}</small>"
        film = self.film.html(invitation="")
        return f'<div class="kring-stand-in">{STAND_IN_STYLE}{film}{note}</div>'

    def _ipython_display_(self) -> None:
        live = self._repr_mimebundle_()
        del live["text/plain"]
        publish_display_data(live)
        publish_display_data({"text/html": self.stand_in(), "text/plain": repr(self)})
