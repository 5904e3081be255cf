"""What nbval does not see: how the notebooks are saved, generated and graded."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from optional import need
from save_notebooks import NOTEBOOKS, SOLVED, WIDGET_VIEW

SHEETS = sorted(path.name for path in NOTEBOOKS.glob("solutions/*.ipynb"))


def read(path):
    return nbformat.read(path, as_version=4)


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("[0-9]*.ipynb")), ids=lambda path: path.stem)
def test_lessons_show_before_they_are_run(path):
    notebook = read(path)
    assert "widgets" not in notebook.metadata and WIDGET_VIEW not in path.read_text(
        encoding="utf-8"
    )
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    for link in re.findall(
        r"\]\(([^)]+)\)", " ".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    ):
        assert (path.parent / link).exists()


@pytest.mark.parametrize("path", SOLVED, ids=lambda path: path.stem)
def test_sheets_are_generated_from_their_solutions(path):
    need("nbgrader")
    from kring.course.sheets import student_version

    fresh, saved = student_version(read(path)), read(NOTEBOOKS / "exercises" / path.name)
    assert [(c.source, c.metadata) for c in saved.cells] == [
        (c.source, c.metadata) for c in fresh.cells
    ]


@pytest.mark.parametrize(
    "folder, verdict", [("solutions", "correct"), ("exercises", "not attempted yet")]
)
def test_saved_verdicts(folder, verdict):
    cells = [cell for name in SHEETS for cell in read(NOTEBOOKS / folder / name).cells]
    said = [
        cell.outputs[0].data["text/plain"] for cell in cells if cell.source.startswith("check(")
    ]
    assert len(said) >= 24 and all(text.endswith(f": {verdict}.") for text in said)


def test_nbgrader_gives_full_marks_to_the_solutions_and_none_to_an_untouched_sheet(
    tmp_path, monkeypatch
):
    need("nbgrader")
    from nbgrader.api import Gradebook

    shutil.copytree(NOTEBOOKS / "solutions", tmp_path / "source/kring")
    shutil.copytree(NOTEBOOKS / "solutions", tmp_path / "submitted/solved/kring")
    shutil.copytree(NOTEBOOKS / "exercises", tmp_path / "submitted/untouched/kring")
    # nbgrader calls programs that are installed beside this Python.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    for command in ("generate_assignment", "autograde"):
        subprocess.run(
            [sys.executable, "-m", "nbgrader", command, "kring"], cwd=tmp_path, check=True
        )
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        solved, untouched = (book.find_submission("kring", who) for who in ("solved", "untouched"))
        assert solved.code_score == solved.max_code_score > 40
        assert untouched.score == 0


@pytest.mark.parametrize("page", ["README.md", "docs/algorithms.md", "docs/reference.md"])
def test_the_examples_in_the_docs_run(page):
    text = (NOTEBOOKS.parent / page).read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", text, flags=re.DOTALL)
    assert examples
    exec("import kring\n" + "\n".join(examples), {})


def prose(path):
    return "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")


def test_the_map_the_readme_and_the_next_links_all_follow_the_lessons():
    start, *lessons = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
    titles = [re.search(r"^# (.*)", prose(path), re.M)[1] for path in lessons]
    on_the_map = re.findall(r"^\| \[(.*?)\]\((.*?)\)", prose(start), re.M)
    assert on_the_map == [(title, path.name) for title, path in zip(titles, lessons)]
    readme = (NOTEBOOKS.parent / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\(notebooks/(\d.*?)\)", readme) == [p.name for p in (start, *lessons)]
    assert f"{len(lessons) + 1} lessons" in readme
    for lesson, following in zip([start, *lessons], lessons):
        assert re.search(r"\*\*Next:\*\* \[.*?\]\((.*?)\)", prose(lesson))[1] == following.name


def test_the_teachers_plan_sets_every_exercise_once():
    plan = (NOTEBOOKS.parent / "docs/teaching.md").read_text(encoding="utf-8")
    plan = plan[plan.index("## A plan") : plan.index("## Projecting")]
    planned = [
        f"{sheet}.{number}"
        for sheet, first, last in re.findall(r"(\d)\.(\d+)(?:–\d\.(\d+))?", plan)
        for number in range(int(first), int(last or first) + 1)
    ]
    sheets = "\n".join(prose(NOTEBOOKS / "exercises" / name) for name in SHEETS)
    assert sorted(planned) == sorted(re.findall(r"^#+ (\d\.\d+) ", sheets, re.M))
