"""The checks behind the problem sheets. They judge what an answer does, and store no answers."""

from kring.exercises import sheet_1, sheet_2, sheet_3  # noqa: F401  (they register their checks)
from kring.exercises.judge import check

__all__ = ["check"]
