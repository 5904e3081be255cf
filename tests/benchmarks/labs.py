"""Key press to painted picture, in a real JupyterLab: the labs beside interact + networkx.draw."""

import statistics
import sys
import tempfile
from pathlib import Path

from timing import compare

sys.path.append(str(Path(__file__).parents[1]))
import browser  # noqa: E402

RING_BASELINE = """
import ipywidgets, matplotlib.pyplot as plt, networkx as nx

@ipywidgets.interact(n=ipywidgets.IntSlider({n}, 3, 31), faults=ipywidgets.IntSlider(3, 0, 31),
                     step=ipywidgets.IntSlider(3, 0, 20))
def draw(n, faults, step):
    ring = kring.three_state(n)
    config = kring.run(ring, steps=step, faults=faults).configs[-1]
    graph, privileged = nx.cycle_graph(n), ring.privileged(config)
    nx.draw(graph, nx.circular_layout(graph), labels=dict(enumerate(config)),
            node_color=["red" if p in privileged else "white" for p in graph])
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
# From the key press until the frame after the picture has changed has been painted.
WATCH = """() => {
  const player = document.querySelector("kring-player");
  const picture = () => player ? player.film.serial + ":" + player.at
                               : document.querySelector(".jp-RenderedImage img")?.src;
  const old = picture();
  window.took = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => {
      if (!picture() || picture() === old) return requestAnimationFrame(look);
      setTimeout(() => done(performance.now() - timeStamp));
    };
    requestAnimationFrame(look);
  }, { capture: true, once: true }));
}"""


def latency(page, control):
    control.focus()
    times = []
    for press in range(24):
        page.evaluate(WATCH)
        page.keyboard.press("ArrowRight" if press % 2 else "ArrowLeft")
        times.append(page.evaluate("took") / 1000)
        page.wait_for_timeout(120 + press % 5 * 3)
    return statistics.median(times[3:])


def measure(code, *names):
    browser.open_cell(page, address, folder, code)
    page.wait_for_selector("kring-player svg, .jp-RenderedImage img")
    page.wait_for_timeout(1000)
    scrubber = page.get_by_label("Frame", exact=True)
    return {
        name: latency(page, scrubber if name == "Frame" else browser.slider(page, name))
        for name in names
    }


with tempfile.TemporaryDirectory() as scratch, browser.chromium() as page:
    folder = Path(scratch)
    with browser.kring_lab(folder) as address:
        for n in (9, 31):
            theirs = measure(RING_BASELINE.format(n=n), "step", "n", "faults")
            ours = measure(
                f"kring.ring_lab(kring.three_state({n}), faults=3)", "Frame", "n", "faults"
            )
            compare(f"ring n = {n}, scrub", ours["Frame"], "interact", theirs["step"], 5)
            for name in ("n", "faults"):
                compare(f"ring n = {n}, {name}", ours[name], "interact", theirs[name], 2)
        for n, k in ((9, 3), (31, 4), (60, 12)):
            # The baseline only draws the structure, even where the lab also simulates.
            theirs = measure(TREE_BASELINE.format(n=n, k=k), "K")["K"]
            for protocol in (None, "ktree", "stabilizing"):
                names = ("N", "K", "faults", *("load", "Frame") * bool(protocol))
                ours = measure(
                    f"kring.ktree_lab(kring.KTree({n}, {k}), {protocol!r}, faults=3)", *names
                )
                for name, took in ours.items():
                    what = f"{protocol or 'structure'} N = {n}, K = {k}, {name}"
                    compare(what, took, "interact", theirs, 5 if name == "Frame" else 2)
