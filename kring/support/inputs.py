"""Checks on what users type, with errors that name the cause."""

import difflib
import math
import numbers
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any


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


def one_each(words: Iterable[object], name: str, usual: Sequence[str]) -> list[str]:
    """`words` as text, if there is one for each configuration of a picture. With none, `usual`."""
    given = list(map(str, words)) or list(usual)
    if len(given) != len(usual):
        raise ValueError(f"there are {len(usual)} configurations, but {name} has {len(given)}")
    return given


def one_of(value: Any, name: str, known: Collection[str]) -> str:
    """Match a typed name, whatever its case and separators.

    >>> one_of(" Round-Robin", "daemon", ["central", "round_robin"])
    'round_robin'
    """
    listing = ", ".join(map(repr, known))
    if not isinstance(value, str):
        raise TypeError(f"{name} must be one of {listing}, not {value!r}")
    spellings = {re.sub("[ _]", "", option): option for option in known}
    typed = re.sub(r"[\s_-]", "", value.lower())
    if typed in spellings:
        return spellings[typed]
    close = difflib.get_close_matches(typed, spellings, n=1)
    hint = f" Did you mean {spellings[close[0]]!r}?" if close else ""
    raise ValueError(f"unknown {name} {value!r}.{hint} Choose from {listing}.")
