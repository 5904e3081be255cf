"""verify beside SPIN and Storm, and sample beside a plain loop. Needs spin, gcc and stormpy."""

import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import stormpy
from timing import compare, seconds

import kring

N = int(sys.argv[1]) if len(sys.argv) > 1 else 13
BOTTOM = [lambda left, own, right: (own + 2) % 3 if (own + 1) % 3 == right else None]
TOP = [lambda left, own, right: (left + 1) % 3 if left == right != (own + 2) % 3 else None]
MIDDLE = [
    lambda left, own, right: left if (own + 1) % 3 == left else None,
    lambda left, own, right: right if (own + 1) % 3 == right else None,
]


def users_ring(n):
    return kring.Ring(n=n, states=3, bottom=BOTTOM, middle=MIDDLE, top=TOP)


def commands(plus, equal, both, either):
    """(guard, new state) for each process, in a peer's syntax."""
    yield f"{plus('x0', 1)}{equal}x1", plus("x0", 2)
    for p in range(1, N - 1):
        up = plus(f"x{p}", 1)
        yield f"({up}{equal}x{p - 1} {either} {up}{equal}x{p + 1})", up
    yield f"(x{N - 2}{equal}x0 {both} {plus('x0', 1)}!=x{N - 1})", plus("x0", 1)


def spin(folder):
    """SPIN's own figure for the search alone: no cycle avoids the legitimate configurations."""
    rules = list(commands(lambda x, c: f"({x}+{c})%3", "==", "&&", "||"))
    choose = "".join(f"if :: x{p}=0 :: x{p}=1 :: x{p}=2 fi; " for p in range(N))
    moves = "".join(f":: d_step {{ {g} -> x{p} = {new} }}\n" for p, (g, new) in enumerate(rules))
    (folder / "ring.pml").write_text(
        f"byte {', '.join(f'x{p}' for p in range(N))}; bool started;\n"
        f"active proctype ring() {{ atomic {{ {choose} started = true }}; do\n{moves} od }}\n"
        f"ltl recovers {{ <> (started && ({' + '.join(f'({g})' for g, _ in rules)}) == 1) }}\n"
    )
    for command in ("spin -a ring.pml", "gcc -O2 -DNOFAIR -o pan pan.c"):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    times = []
    for _ in range(3):
        said = subprocess.check_output(["./pan", "-a"], cwd=folder, text=True)
        assert "errors: 0" in said and "too small" not in said, said
        times.append(float(re.search(r"elapsed time ([\d.]+)", said)[1]))
    return statistics.median(times)


def storm(folder):
    """Build the sparse model, and find the most steps to a legitimate configuration."""
    rules = list(commands(lambda x, c: f"mod({x}+{c},3)", "=", "&", "|"))
    modules = "".join(
        f"module p{p} x{p}:[0..2]; [] {guard} -> (x{p}'={new}); endmodule\n"
        for p, (guard, new) in enumerate(rules)
    )
    (folder / "ring.nm").write_text(
        f"mdp\n{modules}init true endinit\nrewards [] true: 1; endrewards\n"
        f'label "calm" = {" + ".join(f"({guard} ? 1 : 0)" for guard, _ in rules)} = 1;\n'
    )
    program = stormpy.parse_prism_program(str(folder / "ring.nm"))
    formulas = stormpy.parse_properties('Rmax=? [F "calm"]', program)
    model = stormpy.build_model(program, formulas)
    return round(stormpy.model_checking(model, formulas[0]).get_max())


def plain_loop(n, runs):
    rules, rng, steps = [BOTTOM, *[MIDDLE] * (n - 2), TOP], random.Random(0), []
    for _ in range(runs):
        x, count = [rng.randrange(3) for _ in range(n)], 0
        while True:
            moves = {}
            for p in range(n):
                for rule in rules[p]:
                    if (new := rule(x[p - 1], x[p], x[(p + 1) % n])) is not None:
                        moves[p] = new
            if len(moves) == 1:
                break
            p = rng.choice(list(moves))
            x[p], count = moves[p], count + 1
        steps.append(count)
    return steps


ours, report = seconds(lambda: kring.verify(users_ring(N)), repeats=9)
with tempfile.TemporaryDirectory() as scratch:
    compare(f"verify, n = {N}", ours, "SPIN", spin(Path(scratch)), 50)
    theirs, worst_case = seconds(lambda: storm(Path(scratch)), repeats=1)
    assert worst_case == report.worst_case
    compare(f"verify, n = {N}", ours, "Storm", theirs, 100)

ours, steps = seconds(lambda: kring.sample(users_ring(31), runs=10_000))
theirs, plain = seconds(lambda: plain_loop(31, 10_000), repeats=1)
assert abs(steps.mean() / statistics.mean(plain) - 1) < 0.05
compare("sample, n = 31", ours, "a plain loop", theirs, 30)
