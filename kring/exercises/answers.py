"""For writing checks: read an answer as students type it, and say why it is wrong."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from types import FrameType
from typing import Any

from kring.support.inputs import real, whole
from kring.views.picture import Visual


class Wrong(Exception):
    """Why an answer is wrong, with a picture if one helps."""

    def __init__(self, why: str, picture: Visual | None = None) -> None:
        super().__init__(why)
        self.picture = picture


def number(answer: Any) -> float:
    """One number, which may be text.

    >>> number("15 / 8"), number("1,5")
    (1.875, 1.5)
    """
    if isinstance(answer, str):
        try:
            answer = Fraction(answer.replace(" ", "").replace(",", "."))
        except (ValueError, ZeroDivisionError):
            raise Wrong(f"Write one number, such as 1.75 or 7 / 4, not {answer!r}.") from None
    return real(answer, "your answer")


def numbers(answer: Any) -> list[int]:
    """Whole numbers, given alone, in any collection, or as text.

    >>> numbers("8, 13; 17"), numbers(["4", 5]), numbers(6)
    ([8, 13, 17], [4, 5], [6])
    """
    if isinstance(answer, str):
        if re.search(r"[^\d\s,;()\[\]{}]|\b0\d", answer):
            raise Wrong(f"Write whole numbers with commas between, as in [1, 2], not {answer!r}.")
        return [int(word) for word in re.findall(r"\d+", answer)]
    found = []
    for item in answer if isinstance(answer, Iterable) else [answer]:
        found += numbers(item) if isinstance(item, str) else [whole(item, "each number", 0)]
    return found


def processes(answer: Any, n: int) -> list[int]:
    """Processes among `n`. Where each has one digit, text may run them together.

    >>> processes("0125", 7)
    [0, 1, 2, 5]
    """
    found = numbers(" ".join(answer) if isinstance(answer, str) and n <= 10 else answer)
    if found and max(found) >= n:
        raise Wrong(f"There is no process {max(found)}: they are numbered from 0 to {n - 1}.")
    return found


def parts(answer: Any, *names: str) -> tuple[Any, ...]:
    """An answer in several parts."""
    if not isinstance(answer, tuple | list) or len(answer) != len(names):
        raise Wrong(f"Give your answer as ({', '.join(names)}).")
    return tuple(answer)


@contextmanager
def aside(*tools: Any) -> Iterator[None]:
    """Refuse the answer if one of these functions or classes runs within the block."""
    forbidden = {(tool.__module__, tool.__name__) for tool in tools}
    names, used = tuple(name for _, name in forbidden), []

    def notice(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_code.co_qualname.startswith(names):
            name = frame.f_code.co_qualname.split(".")[0]  # for a method, its class
            if (frame.f_globals.get("__name__"), name) in forbidden:
                used.append(name)

    before = sys.getprofile()
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(before)
    if used:
        also = ' (daemon="worst")' if used[0] == "WorstDaemon" else ""
        raise Wrong(
            f"Your answer uses kring.{used[0]}{also}, which this exercise is to do without."
        )
