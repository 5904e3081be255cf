"""The graph lab."""

from collections.abc import Callable
from functools import cache
from typing import Any

import networkx as nx

from kring.algorithms.graphs import bfs_tree, colouring, matching, unison
from kring.memory.algorithm import Algorithm, frozen_copy
from kring.memory.purity import name_of
from kring.support.inputs import one_of, whole
from kring.views.lab import menu, slider
from kring.views.memory.lab import SMALLEST, AlgorithmLab, algorithm_in
from kring.views.memory.shapes import SHAPES, Shape

Maker = Callable[[nx.Graph], Algorithm]
MAKERS: dict[str, Maker] = {make.__name__: make for make in (colouring, matching, bfs_tree, unison)}


class GraphLab(AlgorithmLab):
    def __init__(self, given: Any, graph: Any, n: int | None, **settings: Any) -> None:
        makers, shapes = dict(MAKERS), dict(SHAPES)
        ready_made = not (isinstance(given, str) or callable(given))
        maker = MAKERS[one_of(given, "algorithm", MAKERS)] if isinstance(given, str) else given
        if ready_made:
            # Its rules and goal may lean on its graph, so it cannot be moved to another.
            algorithm = algorithm_in(given)
            if graph is not None:
                raise TypeError(
                    f"{algorithm!r} has its graph. To choose one, give a function from a graph to "
                    "an Algorithm, such as kring.colouring"
                )
            maker, graph = lambda _: algorithm, algorithm.graph
        if maker not in makers.values():
            makers[f"yours: {name_of(maker)}"] = maker
        if graph is None or isinstance(graph, str):
            kind = one_of(graph or "grid", "graph", shapes)
        else:
            kind, own_graph = "yours", frozen_copy(graph)
            shapes[kind] = Shape(lambda _: own_graph, None)

        largest = shapes[kind].largest
        if n is not None and not largest:
            raise TypeError("this graph has only one size, so leave n out")
        n = whole(9 if n is None else n, f"n, for a {kind} graph,", SMALLEST, largest)
        pickers = {
            "algorithm": menu("algorithm", list(makers.items()), maker),
            "graph": menu("graph", list(shapes.items()), shapes[kind]),
            "n": slider("n", n, SMALLEST, largest or n),
        }
        self.made = cache(_made)
        home = self.made(maker, shapes[kind], n if largest else 0)
        super().__init__(pickers, home, given, fixed=pickers if ready_made else (), **settings)

    def build(self, n: int) -> Algorithm:
        return self.made(self["algorithm"], self["graph"], n if self.largest() else 0)

    def largest(self) -> int | None:
        return self["graph"].largest


def _made(maker: Maker, shape: Shape, n: int) -> Algorithm:
    algorithm = maker(shape.make(n))
    if not isinstance(algorithm, Algorithm):
        raise TypeError(f"{name_of(maker)}(graph) must return a kring.Algorithm, not {algorithm!r}")
    return algorithm
