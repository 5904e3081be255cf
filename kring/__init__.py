from kring.ring.average import expected_moves
from kring.ring.checker import Report, verify
from kring.ring.dijkstra import four_state, k_state, three_state
from kring.ring.faults import Corrupt, random_faults
from kring.ring.model import Move, Ring
from kring.ring.proof import arrows, move_kinds, state_graph, weight
from kring.ring.runs import run
from kring.ring.sampling import sample
from kring.ring.worst import WorstDaemon
from kring.ktree.explorer import explore
from kring.ktree.faults import *
from kring.ktree.simulation import simulate
from kring.ktree.structure import KTree
from kring.ktree.stabilizing import Stabilizing
