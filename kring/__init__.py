"""Dijkstra's self-stabilizing token ring, and K-mutual exclusion over K trees."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kring.algorithms.dijkstra import four_state, k_state, three_state
from kring.algorithms.graphs import bfs_tree, colouring, matching, unison
from kring.algorithms.herman import herman
from kring.algorithms.ktree import Coordinator, KTreeProtocol, LocalFirst, Root
from kring.algorithms.raymond import Raymond
from kring.algorithms.stabilizing import Stabilizing
from kring.memory.algorithm import Algorithm
from kring.memory.average import expected_moves
from kring.memory.checker import Report, verify
from kring.memory.faults import Corrupt, random_faults
from kring.memory.proof import arrows, move_kinds, weight
from kring.memory.ring import Ring
from kring.memory.rules import Move
from kring.memory.runs import run
from kring.memory.sampling import sample
from kring.memory.state_graph import state_graph
from kring.memory.trace import Trace
from kring.memory.worst import WorstDaemon
from kring.messages.catalogue import register
from kring.messages.explorer import explore
from kring.messages.faults import (
    DropMessage,
    ExtraToken,
    LoseToken,
    Restart,
    Rubbish,
    Scramble,
    mixed_faults,
)
from kring.messages.protocol import ENTER, Protocol, TokenProtocol, send
from kring.messages.queue import Queue
from kring.messages.simulation import Simulation
from kring.messages.simulator import simulate
from kring.messages.structure import KTree
from kring.messages.verdict import Verdict
from kring.support.inputs import TooBig
from kring.views.charts import histogram, plot
from kring.views.memory.annotated import seen_by, token_gaps
from kring.views.memory.blocks import block_rows, round_rows
from kring.views.memory.choice_tree import choice_tree
from kring.views.memory.coin_rows import coin_rows
from kring.views.memory.in_a_row import arrow_moves, arrow_rows, arrow_run, state_rows
from kring.views.memory.lamp_strip import lamp_strip
from kring.views.memory.shaded import shaded_rows, shaded_strip
from kring.views.memory.space_time import space_time
from kring.views.memory.state_graph import graph_picture
from kring.views.memory.step_maps import step_maps
from kring.views.memory.stills import film_strip, fork
from kring.views.memory.wait_chart import wait_chart
from kring.views.messages.census import census_strip
from kring.views.messages.coins import allowance_rows
from kring.views.messages.dial import stamp_dial
from kring.views.messages.sequence import sequence_chart
from kring.views.messages.snapshot import queue_rows, snapshot
from kring.views.messages.state_map import state_map
from kring.views.messages.timeline import timeline
from kring.views.show import show
from kring.views.tables import source, table

register(KTreeProtocol, LocalFirst, Stabilizing, Coordinator, Raymond)

if TYPE_CHECKING:
    from kring.views.memory.arrow_lab import ArrowLab
    from kring.views.memory.graph_lab import GraphLab
    from kring.views.memory.ring_lab import RingLab
    from kring.views.messages.ktree_lab import KTreeLab


# The labs are imported only when they are asked for, so that `import kring` loads no widgets.


def ring_lab(
    ring: Ring | Trace | Report | None = None,
    start: Any = None,
    daemon: Any = None,
    faults: int = 0,
    seed: int = 0,
    arrows: bool = False,
    starts: Mapping[str, Any] | None = None,
) -> "RingLab":
    """Sliders and a player for any ring. Given a trace or a report, it begins with that run.

    `starts` fills a menu with {name: configuration}. `start` is a configuration, one of those
    names, "legitimate" or "random". The daemon is by default the report's or the trace's, or else
    "central", or "synchronous" for a ring like Herman's, in which everybody can always move.
    """
    from kring.views.memory.ring_lab import RingLab

    return RingLab(
        three_state(9) if ring is None else ring,
        start=start,
        starts=starts,
        daemon=daemon,
        faults=faults,
        seed=seed,
        arrows=arrows,
    )


def arrow_lab(ring: Ring, start: Any, follow: bool = False, weights: bool = True) -> "ArrowLab":
    """A row of arrows, in which a click moves a process. The options are those of `arrow_run`."""
    from kring.views.memory.arrow_lab import ArrowLab

    return ArrowLab(ring, start, follow, weights)


def graph_lab(
    algorithm: Any = "colouring",
    graph: Any = None,
    n: int | None = None,
    start: Any = None,
    daemon: Any = None,
    faults: int | None = None,
    seed: int = 0,
    starts: Mapping[str, Any] | None = None,
) -> "GraphLab":
    """Sliders and a player for an algorithm on a graph.

    `algorithm` is "colouring", "matching", "bfs_tree", "unison", or a function from a graph to an
    `Algorithm`. `graph` is a networkx graph, or a kind with `n` processes: "grid", "path", "cycle",
    "star", "tree", "complete", "irregular" or "petersen". An `Algorithm`, a trace or a report
    brings its own graph. A legitimate start gets 3 faults by default. The rest is as in `ring_lab`.
    """
    from kring.views.memory.graph_lab import GraphLab

    return GraphLab(
        algorithm, graph, n, start=start, starts=starts, daemon=daemon, faults=faults, seed=seed
    )


def ktree_lab(
    tree: KTree | None = None,
    protocol: Any = None,
    load: float = 0.5,
    faults: int = 0,
    seed: int = 0,
) -> "KTreeLab":
    """Sliders for the K trees: their structure alone, or with `protocol` running on them."""
    from kring.views.messages.ktree_lab import KTreeLab

    return KTreeLab(KTree(17, 4) if tree is None else tree, protocol, load, faults, seed)
