"""simulate beside the same protocol in SimPy, and its cost per entry as N and the run grow."""

import random
import tracemalloc
from collections import deque

import simpy
from timing import compare, seconds

import kring


def with_simpy(n, k, load, until):
    """A process and a mailbox for each site, and a process for each message."""
    env, rng = simpy.Environment(), random.Random(0)
    grants = {site: simpy.Store(env) for site in range(1, n + 1)}
    inboxes = {root: simpy.Store(env) for root in range(1, k + 1)}
    entries, messages, last_arrival = [], [], {}

    def carry(delay, box, message):
        yield env.timeout(delay)
        box.put(message)

    def send(source, target, kind):
        box = (grants if kind == "GRANT" else inboxes)[target]
        if source == target:
            box.put((kind, source))
            return
        due = max(env.now + rng.uniform(0.01, 0.09), last_arrival.get((source, target), 0))
        last_arrival[source, target] = due
        messages.append((source, target, kind, env.now, due))
        env.process(carry(due - env.now, box, (kind, source)))

    def site(me):
        home = (me - 1) % k + 1
        while True:
            yield env.timeout(rng.expovariate(k * load / n))
            requested = env.now
            send(me, home, "REQUEST")
            yield grants[me].get()
            entries.append((me, requested, env.now, env.now + 1))
            yield env.timeout(1)
            send(me, home, "RELEASE")

    def root(me):
        free, queue, asked = 1, deque(), False
        while True:
            kind, sender = yield inboxes[me].get()
            if kind in ("REQUEST", "ASK"):
                queue.append((sender, "GRANT" if kind == "REQUEST" else "TOKEN"))
            else:
                free += 1
                asked = asked and kind != "TOKEN"
            while free and queue:
                free -= 1
                send(me, *queue.popleft())
            if queue and not asked and k > 1:
                asked = True
                send(me, me % k + 1, "ASK")

    for me in inboxes:
        env.process(root(me))
    for me in grants:
        env.process(site(me))
    env.run(until)
    return len(entries), len(messages) / len(entries)


def with_kring(n, k, load, until):
    sim = kring.simulate(kring.KTree(n, k), "ktree", load, until)
    return len(sim.entries), sim.messages_per_entry


for setting in (
    (17, 4, 0.5, 10_000),
    (170, 4, 0.5, 10_000),
    (1700, 16, 0.8, 1_500),
    (170, 4, 5, 5_000),
):
    ours, (entries, cost) = seconds(lambda setting=setting: with_kring(*setting))
    theirs, (their_entries, their_cost) = seconds(lambda setting=setting: with_simpy(*setting))
    assert abs(cost / their_cost - 1) < 0.05 and abs(entries / their_entries - 1) < 0.05
    what = "10,000 entries at N = {}, K = {}, load {}".format(*setting)
    compare(what, ours / entries * 1e4, "SimPy", theirs / their_entries * 1e4, 3)

for load in (0.5, 0.9):
    for n, until in ((100, 3_000), (100_000, 3_000), (100, 30_000), (100_000, 30_000)):
        took, (entries, _) = seconds(
            lambda n=n, load=load, until=until: with_kring(n, 4, load, until), 1
        )
        tracemalloc.start()
        with_kring(n, 4, load, until)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"load {load}, N = {n:,}, until {until:,}: "
            f"{took / entries * 1e6:.1f} µs, {peak / entries:,.0f} bytes an entry"
        )
