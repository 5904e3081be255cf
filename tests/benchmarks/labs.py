"""Key press to painted picture, in a real JupyterLab: the labs beside interact + networkx.draw.

uv run --group bench python tests/benchmarks/labs.py [rings] [own_daemon] [graphs] [trees]
"""

import sys
import tempfile
from pathlib import Path

from timing import compare, latency

sys.path.append(str(Path(__file__).parents[1]))
import browser  # noqa: E402

RING_BASELINE = """
import ipywidgets, matplotlib.pyplot as plt, networkx as nx

@ipywidgets.interact(n=ipywidgets.IntSlider({n}, 3, 31), faults=ipywidgets.IntSlider(3, 0, 31),
                     step=ipywidgets.IntSlider(3, 0, 20))
def draw(n, faults, step):
    ring = kring.RING(n)
    config = kring.run(ring, steps=step, daemon="DAEMON", faults=faults).configs[-1]
    graph, privileged = nx.cycle_graph(n), ring.privileged(config)
    nx.draw(graph, nx.circular_layout(graph), labels=dict(enumerate(config)),
            node_color=["red" if p in privileged else "white" for p in graph])
    plt.title(f"{{faults}} faults, step {{step}}")  # so that the picture always changes
    plt.show()
"""
GRAPH_BASELINE = """
import ipywidgets, matplotlib.pyplot as plt, networkx as nx
from kring.views.memory.shapes import grid

@ipywidgets.interact(n=ipywidgets.IntSlider({n}, 3, 30), faults=ipywidgets.IntSlider(3, 0, 30),
                     step=ipywidgets.IntSlider(1, 0, 20))
def draw(n, faults, step):
    graph = grid(n)
    algorithm = kring.ALGORITHM(graph)
    config = kring.run(algorithm, steps=step, daemon="DAEMON", faults=faults).configs[-1]
    privileged = algorithm.privileged(config)
    nx.draw(graph, dict(graph.nodes(data="pos")), labels=dict(enumerate(config)),
            node_color=["red" if p in privileged else "white" for p in graph])
    plt.title(f"{{faults}} faults, step {{step}}")
    plt.show()
"""
TREE_BASELINE = """
import ipywidgets, matplotlib.pyplot as plt, networkx as nx

@ipywidgets.interact(N=ipywidgets.IntSlider({n}, 1, 60), K=ipywidgets.IntSlider({k}, 1, 60))
def draw(N, K):
    tree = kring.KTree(N, K)
    nx.draw(tree.graph, nx.shell_layout(tree.graph, [tree.roots, tree.sites[K:]]), with_labels=True)
    plt.show()
"""
UP, DOWN, JUMP = ["ArrowRight"], ["ArrowLeft"], ["PageUp"]


def measure(code, presses):
    """Each slider goes on to positions that it has not shown, since a lab remembers old ones."""
    browser.open_cell(page, address, folder, code)
    page.wait_for_selector(".kring-lab kring-player svg, .jp-RenderedImage img")
    page.wait_for_timeout(1000)
    scrubber, times = browser.player(page).get_by_label("Frame", exact=True), {}
    for name, keys in presses.items():
        control = scrubber if name == "Frame" else browser.slider(page, name)
        times[name] = latency(page, control, keys)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    return times


def algorithm_labs(what, baseline, lab):
    sliders, to_and_fro = {"n": UP * 10, "faults": UP * 10}, (DOWN + UP) * 5
    for n in (5, 20):
        theirs = measure(baseline.format(n=n), sliders | {"step": to_and_fro})
        theirs["Frame"] = theirs["step"]
        for name, took in measure(lab.format(n=n), sliders | {"Frame": to_and_fro}).items():
            compare(f"{what}, n = {n} to {n + 10}, {name}", took, "interact", theirs[name], 5)
    ours, theirs = (measure(code.format(n=5), {"n": JUMP * 5}) for code in (lab, baseline))
    compare(f"{what}, n = 15 to 30, jumping", ours["n"], "interact", theirs["n"], 5)


def rings():
    for ring in ("three_state", "herman"):
        daemon = "synchronous" if ring == "herman" else "central"
        baseline = RING_BASELINE.replace("RING", ring).replace("DAEMON", daemon)
        algorithm_labs(ring, baseline, f"kring.ring_lab(kring.{ring}({{n}}), faults=3)")


def own_daemon():
    daemon = "lambda config, privileged: random.choice(privileged)"
    baseline = RING_BASELINE.replace("RING", "three_state").replace('"DAEMON"', daemon)
    lab = f"kring.ring_lab(kring.three_state({{n}}), daemon={daemon}, faults=3)"
    algorithm_labs("own daemon", "import random" + baseline, "import random\n" + lab)


def graphs():
    for algorithm in ("colouring", "matching", "bfs_tree", "unison"):
        daemon = "synchronous" if algorithm == "unison" else "central"
        baseline = GRAPH_BASELINE.replace("ALGORITHM", algorithm).replace("DAEMON", daemon)
        algorithm_labs(algorithm, baseline, f"kring.graph_lab({algorithm!r}, 'grid', {{n}})")


def trees():
    for n, k in ((9, 3), (60, 12)):
        sliders = {"K": UP * 6, "N": (UP if n < 60 else DOWN) * 6}
        for protocol in (None, "ktree", "stabilizing", "raymond"):
            # The baseline only draws the structure, even where the lab also simulates.
            theirs = measure(TREE_BASELINE.format(n=n, k=k), sliders)
            running = {"load": UP * 4, "Frame": (DOWN + UP) * 5} if protocol else {}
            code = f"kring.ktree_lab(kring.KTree({n}, {k}), {protocol!r}, faults=3)"
            for name, took in measure(code, sliders | {"faults": UP * 6} | running).items():
                what = f"{protocol or 'structure'}, N = {n}, K = {k}, {name}"
                compare(what, took, "interact", theirs.get(name, theirs["N"]), 5)


with tempfile.TemporaryDirectory() as scratch, browser.chromium() as page:
    folder = Path(scratch)
    with browser.kring_lab(folder) as address:
        for group in (rings, own_daemon, graphs, trees):
            if group.__name__ in sys.argv or not sys.argv[1:]:
                group()
