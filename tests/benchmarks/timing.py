"""What the benchmarks share."""

import statistics
import time


def seconds(work, repeats=5):
    """The median time of `work()`, and its last result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return statistics.median(times), result


def compare(what, ours, peer, theirs, goal):
    print(
        f"{what}: kring {ours * 1000:,.1f} ms, {peer} {theirs * 1000:,.1f} ms: "
        f"{theirs / ours:.1f}x (goal {goal}x)",
        flush=True,
    )


# From the key press until the frame after the picture has changed has been painted.
WATCH = """() => {
  const player = document.querySelector("kring-player");
  const picture = () => player ? [player.film, player.at]
                               : [document.querySelector(".jp-OutputArea-output img")?.src];
  const old = picture();
  window.took = new Promise((done, fail) => addEventListener("keydown", ({ timeStamp }) => {
    setTimeout(fail, 30_000, "the picture did not change");
    const look = () => {
      const now = picture();
      if (!now[0] || now.every((part, i) => part === old[i])) return requestAnimationFrame(look);
      setTimeout(() => done(performance.now() - timeStamp));
    };
    requestAnimationFrame(look);
  }, { capture: true, once: true }));
}"""


def latency(page, control, keys):
    control.focus()
    times = []
    for press, key in enumerate(keys):
        page.evaluate(WATCH)
        control.press(key)
        times.append(page.evaluate("took") / 1000)
        page.wait_for_timeout(120 + press % 5 * 3)
    return statistics.median(times[1:])
