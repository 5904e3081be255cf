"""Dijkstra's self-stabilizing token ring, and K-mutual exclusion over K trees."""

from typing import TYPE_CHECKING, Any

from kring.common import TooBig
from kring.ktree.explorer import Verdict, explore
from kring.ktree.faults import (
    DropMessage,
    ExtraToken,
    LoseToken,
    Restart,
    Scramble,
    mixed_faults,
)
from kring.ktree.protocol import ENTER, Protocol, TokenProtocol, send
from kring.ktree.queue import Queue
from kring.ktree.raymond import Raymond
from kring.ktree.record import Simulation
from kring.ktree.simulation import simulate
from kring.ktree.stabilizing import Stabilizing
from kring.ktree.structure import KTree
from kring.ktree.tokens import Coordinator, KTreeProtocol, LocalFirst, Root
from kring.ring.average import expected_moves
from kring.ring.checker import Report, verify
from kring.ring.dijkstra import four_state, k_state, three_state
from kring.ring.faults import Corrupt, random_faults
from kring.ring.model import Move, Ring
from kring.ring.proof import arrows, move_kinds, state_graph, weight
from kring.ring.runs import run
from kring.ring.sampling import sample
from kring.ring.trace import Trace
from kring.ring.worst import WorstDaemon
from kring.views.charts import histogram, plot, source, table
from kring.views.logs import sequence_chart, timeline
from kring.views.ring_pictures import film_strip, fork
from kring.views.ring_runs import space_time
from kring.views.show import show
from kring.views.state_graph import graph_picture

if TYPE_CHECKING:
    from kring.views.ktree_lab import KTreeLab
    from kring.views.ring_lab import RingLab


def ring_lab(
    ring: Any = None,
    start: Any = None,
    daemon: Any = None,
    faults: int = 0,
    seed: int = 0,
    arrows: bool = False,
) -> "RingLab":
    """Sliders and a player for any ring. Given a trace or a report, it begins with that run.

    The daemon is "central" by default, or the one that the report was checked under.
    """
    from kring.views.ring_lab import RingLab  # only now, so that `import kring` loads no widgets

    return RingLab(three_state(9) if ring is None else ring, start, daemon, faults, seed, arrows)


def ktree_lab(
    tree: KTree | None = None,
    protocol: Any = None,
    load: float = 0.5,
    faults: int = 0,
    seed: int = 0,
) -> "KTreeLab":
    """Sliders for the K trees: their structure alone, or with `protocol` running on them."""
    from kring.views.ktree_lab import KTreeLab

    return KTreeLab(KTree(17, 4) if tree is None else tree, protocol, load, faults, seed)
