"""What both halves of the course need: checked inputs, seeded choices, wording, progress."""

import difflib
import gc
import math
import numbers
import random
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class TooBig(ValueError):
    """The job is past one of kring's stated size limits."""


def whole(value: Any, name: str, low: int, high: int | None = None) -> int:
    """Return `value` as an int, or say why it is not a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < low or (high is not None and int(value) > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {allowed}, not {value}")
    return int(value)


def real(value: Any, name: str, high: float = math.inf) -> float:
    """Return `value` as a float, or say why it is not a finite number from 0 to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not (0 <= float(value) <= high and math.isfinite(value)):
        allowed = "finite and not negative" if high == math.inf else f"from 0 to {high:,}"
        raise ValueError(f"{name} must be {allowed}, not {value}")
    return float(value)


def one_of(value: Any, name: str, known: Collection[str]) -> str:
    """Match a typed name, whatever its case and separators.

    >>> one_of(" Round-Robin", "daemon", ["central", "round_robin"])
    'round_robin'
    """
    listing = ", ".join(map(repr, known))
    if not isinstance(value, str):
        raise TypeError(f"{name} must be one of {listing}, not {value!r}")
    spellings = {option.replace("_", ""): option for option in known}
    typed = re.sub(r"[\s_-]", "", value.lower())
    if typed in spellings:
        return spellings[typed]
    close = difflib.get_close_matches(typed, spellings, n=1)
    hint = f" Did you mean {spellings[close[0]]!r}?" if close else ""
    raise ValueError(f"unknown {name} {value!r}.{hint} Choose from {listing}.")


class Dice:
    """Seeded choices, built on `random()` alone: the one method that Python keeps stable."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(whole(seed, "seed", 0)).random

    def below(self, count: int) -> int:
        return int(self.random() * count)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def several(self, options: Iterable[T], count: int) -> list[T]:
        """Pick without repeats. With the same seed, a larger count extends a smaller one."""
        return sorted(options, key=lambda _: self.random())[:count]


def counted(count: int, noun: str, plural: str = "") -> str:
    """
    >>> counted(1, "step"), counted(1200, "entry", "entries")
    ('1 step', '1,200 entries')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], noun: str = "", plural: str = "", most: int = 8) -> str:
    """
    >>> listed([1, 2, 4], "site")
    'sites 1, 2 and 4'
    """
    words = [str(item) for item in items]
    label = noun if len(words) == 1 or not noun else plural or noun + "s"
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f"{label} {' and '.join(filter(None, [', '.join(words[:-1]), *words[-1:]]))}".strip()


class Sentences:
    """A result that a notebook shows as its plain-language `str`."""

    def __repr__(self) -> str:
        return str(self)


@contextmanager
def collector_paused() -> Iterator[None]:
    """While a log or a graph grows, Python's garbage collector keeps rereading it in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def progress(task: str, total: float | None, unit: str) -> Any:
    """A progress bar that appears only once the work has taken two seconds."""
    from tqdm import tqdm

    return tqdm(desc=task, total=total, unit=f" {unit}", unit_scale=True, delay=2, leave=False)
