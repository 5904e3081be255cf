"""Time from left to right: who waited, who was inside, and how many tokens there were."""

from kring.messages.protocol import TokenProtocol
from kring.messages.simulation import Simulation
from kring.messages.verdict import Verdict
from kring.views import svg
from kring.views.messages.story import moment
from kring.views.messages.window import as_simulation, refuse_beyond, window
from kring.views.picture import Picture

MAX_ROWS, MAX_BARS = 60, 5_000
WAIT, CROWDED, LOOP = "#e8a317", "#fbd3d0", "#e9e1f6"
TOKENS = "#f08a84"  # a light red, on which the blue line still reads as blue
BARS_KEY = [
    (svg.rect((-10, -3, 20, 6), WAIT), "waiting"),
    (svg.rect((-10, -6, 20, 12), svg.RED), "inside"),
]


def counts_chart(sim: Simulation, axis: svg.TimeAxis, top: float) -> str:
    """Tokens and occupants over time. Faults and flaws are marked from `top` down."""
    floor = axis.top + axis.height
    parts, key, series = [], [], []

    def stairs(counts: list[tuple[float, int]], colour: str, width: float, name: str) -> None:
        series.append((counts, colour, width))
        key.append((svg.lines([[(-10, 0), (10, 0)]], colour, width), name))

    def bands(spans: list[tuple[float, float]], colour: str, name: str) -> None:
        edges = [(axis.x(begin), axis.x(end)) for begin, end in spans]
        if shown := [svg.rect((a, top, b - a, floor - top), colour) for a, b in edges if a < b]:
            parts.extend(shown)
            key.append((svg.square((0, 0), 8, colour), name))

    def moments(times: list[float], colour: str, name: str) -> None:
        if places := [axis.x(time) for time in times if axis.start <= time <= axis.end]:
            parts.append(svg.lines(([(x, top), (x, floor)] for x in places), colour, 2, True))
            key.append((svg.lines([[(0, -8), (0, 8)]], colour, 2, True), name))

    if sim.tokens:
        stairs(sim.tokens, TOKENS, 7, "tokens")
    stairs(sim.occupants, svg.BLUE, 2, "sites inside")
    bands(sim.violations, CROWDED, "more than K inside")
    if sim.flaw and sim.flaw.loops:
        bands([(sim.flaw.time, sim.until)], LOOP, "repeats for ever")
    elif sim.flaw:
        moments([sim.flaw.time], svg.PURPLE, "the flaw")
    moments([strike.time for strike in sim.strikes], svg.AMBER, "fault")
    parts += [
        svg.rect((axis.left - 2, axis.top - 24, axis.width + 4, 23), svg.WHITE),
        axis.staircases(sim.tree.k, *series),
        axis.draw("time"),
        svg.legend((axis.left, axis.top - 13), key),
    ]
    return "".join(parts)


def timeline(sim: Simulation | Verdict, start: float = 0, end: float | None = None) -> Picture:
    """A row for each site that asked to enter: when it waited, and when it was inside."""
    sim = as_simulation(sim)
    start, last = window(sim, start, end)
    if end is None and sim.entries and not (sim.waiting or sim.strikes or sim.flaw):
        last = max(start, *(entry.left or sim.until for entry in sim.entries))  # nothing follows
    bars = [(site, since, min(stop, sim.until), False) for site, since, stop in sim.waits]
    bars += [
        (e.site, e.entered, sim.until if e.left is None else e.left, True) for e in sim.entries
    ]
    bars = [(s, a, b, inside) for s, a, b, inside in bars if a < b and a <= last and b >= start]
    sites = sorted({site for site, *_ in bars})
    if isinstance(sim.protocol, TokenProtocol):
        sites.sort(key=sim.protocol.root_of)
    refuse_beyond(MAX_ROWS, len(sites), "sites")
    refuse_beyond(MAX_BARS, len(bars), "waits and entries")

    notice = svg.wrapped(sim.flaw.text, svg.WIDTH - 84) if sim.flaw else []
    top = 30 + 18 * len(notice)
    pitch = max(15, min(34, 260 / max(1, len(sites))))
    y = {site: top + pitch * (i + 0.5) for i, site in enumerate(sites)}
    axis = svg.TimeAxis((64, top + 28 + pitch * len(sites), svg.WIDTH - 84, 66), start, last)
    parts = [
        svg.text((axis.left - 8, 15), "site", 14, svg.GREY, "end"),
        svg.legend((axis.left + 16, 15), BARS_KEY),
        svg.paragraph((axis.left, 36), notice, svg.PURPLE),
        counts_chart(sim, axis, top),
        svg.lines(([(axis.left, row), (axis.x(last), row)] for row in y.values()), "#e6e9ec", 1),
    ]
    if not all(start <= entry.entered <= last for entry in sim.entries):
        part = f"Part of a run that lasts until time {moment(sim.until)}"
        parts.append(svg.text((axis.x(last), 15), part, 14, svg.GREY, "end"))
    for site, row in y.items():
        parts.append(svg.text((axis.left - 8, row), site, 14, anchor="end"))
    for site, begin, stop, inside in bars:
        height = pitch * 0.7 if inside else 6
        box = (axis.x(begin), y[site] - height / 2, axis.x(stop) - axis.x(begin), height)
        parts.append(svg.rect(box, svg.RED if inside else WAIT))
    alt = f"A timeline of waits and entries. {sim}"
    return Picture(svg.WIDTH, axis.top + axis.height + 26, "".join(parts), alt)
