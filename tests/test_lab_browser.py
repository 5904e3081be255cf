"""The labs, and the notebook around them, in a real JupyterLab."""

import re

import browser
import nbformat
import pytest
from browser import assert_redraws, choose, expect, says
from optional import need
from test_effort import SLOW_WORK

LAB = "kring.ring_lab(kring.three_state(5), '02220')"
FILM = "kring.show(kring.run(kring.three_state(5), '12222', steps=8))"
NOTEBOOK = "jupyterapp.shell.currentWidget"
BUSY_UNTIL = "import os, time\nwhile not os.path.exists({!r}): time.sleep(0.05)"


@pytest.fixture
def page():
    with browser.chromium() as page:
        yield page


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    with browser.kring_lab(folder) as address:
        yield address, folder


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def process(page, name):
    return page.locator(".kring-lab").get_by_label(f"process {name}", exact=True)


def open_lab(page, server, code=LAB):
    name = browser.open_cell(page, *server, code)
    expect(page.locator(".kring-lab kring-player svg")).to_be_visible()
    return name


def scroll_to(page, words):
    """JupyterLab draws only the cells in sight."""
    page.evaluate(
        f"""(words) => {{
          const notebook = {NOTEBOOK}.content;
          const found = (cell) => cell.model.sharedModel.source.includes(words);
          return notebook.scrollToItem(notebook.widgets.findIndex(found), "start");
        }}""",
        words,
    )


def test_a_lesson_plays_before_it_is_run_and_then_comes_alive(page, server):
    assert "/user/student/lab/tree/00_start_here.ipynb?token=" in server[0]
    browser.open_notebook(page, server[0], "00_start_here.ipynb", run=False)
    scroll_to(page, "ring_lab(")
    expect(button(page, "Play").first).to_be_visible()
    browser.command(page, "notebook:run-all-cells")
    scroll_to(page, "ring_lab(")
    expect(page.locator(".kring-lab kring-player").first).to_be_visible()
    expect(page.locator(".kring-stand-in").first).to_be_hidden()


@pytest.mark.parametrize(
    "program", [browser.KRING_LAB, browser.JUPYTER_LAB], ids=["kring", "plain"]
)
def test_the_second_day(page, tmp_path, program):
    with browser.kring_lab(tmp_path, program) as address:
        name = open_lab(page, (address, tmp_path), f"print('Day one')\n{LAB}")
        browser.command(page, "docmanager:save")
        page.goto("about:blank")
    with browser.kring_lab(tmp_path, program) as address:
        browser.open_notebook(page, address, name, run=False)
        dead = page.locator(".jp-OutputArea-output.jupyter-widgets")  # JupyterLab has given up
        expect(dead).to_be_attached()
        seen = page.locator(".jp-OutputArea").inner_text()
        assert "Day one" in seen and "widget" not in seen
        button(page, "Next").click()
        says(page, "Step 1")
        button(page, "Run all cells").click()
        process(page, 3).click()
        says(page, "process 3 fires rule 3b")


@pytest.mark.parametrize("code", [LAB, FILM], ids=["lab", "film"])
def test_an_untrusted_notebook_shows_a_picture_and_a_button_that_works(page, server, code):
    address, folder = server
    name = browser.open_cell(page, address, folder, code)
    says(page, "The start")
    browser.command(page, "docmanager:save")
    notebook = nbformat.read(folder / name, as_version=4)
    notebook.cells[0].source = code
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import kring"))
    nbformat.write(notebook, folder / f"sent-{name}")

    browser.open_notebook(page, address, f"sent-{name}", run=False)
    expect(page.locator(".jp-OutputArea img[alt*='three-state ring']")).to_be_visible()
    assert "widget" not in page.locator(".jp-Notebook").inner_text()
    button(page, "Run all cells").click()
    button(page, "Run Once").click()  # JupyterLab asks first
    button(page, "Next").click()
    says(page, "Step 1")
    expect(button(page, "Run all cells")).to_be_hidden()


def test_a_lab_says_when_its_kernel_has_gone(page, server):
    open_lab(page, server)
    page.evaluate(f"{NOTEBOOK}.sessionContext.restartKernel()")
    expect(page.locator(".kring-warning")).to_contain_text("The kernel has restarted")
    expect(page.locator(".kring-controls")).to_have_attribute("inert", "")
    button(page, "Next").click()
    says(page, "Step 1")

    button(page, "Run all cells").click()
    says(page, "The start")
    expect(page.locator(".kring-warning")).to_be_hidden()
    page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
    browser.slider(page, "n").press("ArrowRight")
    expect(page.locator(".kring-warning")).to_contain_text("The kernel is not answering")


@pytest.mark.parametrize("code", [LAB, FILM], ids=["lab", "film"])
def test_keys_and_clicks_stay_inside(page, server, code):
    address, folder = server
    name = browser.open_cell(page, address, folder, code)
    says(page, "The start")
    browser.command(page, "notebook:insert-cell-below")
    cells = f"""{NOTEBOOK}.content.widgets.map(
        (cell) => [cell.model.type, {NOTEBOOK}.content.isSelected(cell)])"""
    browser.player(page).click(position={"x": 3, "y": 3}, modifiers=["Shift"])
    stops = [browser.player(page), button(page, "Back")]
    if code == LAB:
        process(page, 1).click(modifiers=["Shift"])
        says(page, "A fault corrupts process 1")
        stops += [page.get_by_label("daemon"), browser.slider(page, "seed"), process(page, 0)]
    for stop in stops:
        stop.focus()
        for key in ("ArrowDown", "r", "d", "d", "m", "a", "x"):
            page.keyboard.press(key)
        assert page.evaluate("!!document.activeElement.closest('.jp-OutputArea')")
    assert page.evaluate(cells) == [["code", False], ["code", False]]

    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(1)
    page.keyboard.press("Control+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    assert len(nbformat.read(folder / name, as_version=4).cells) == 2
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    expect(page.locator(".jp-Cell")).to_have_count(3)


def test_sliders_are_long_show_their_own_value_and_reach_their_end(page, server):
    open_lab(page, server)
    for row in page.locator(".widget-slider").all():
        label, value, track = (
            row.locator(part).bounding_box()
            for part in (".widget-label", ".widget-readout", ".noUi-target")
        )
        assert 0 <= value["x"] - (label["x"] + label["width"]) < 10
        assert value["x"] < track["x"] and track["width"] >= 160
    browser.slider(page, "n").press("End")
    expect(process(page, 30)).to_be_attached()
    browser.slider(page, "faults").press("End")
    says(page, "A fault corrupts processes .* and 26 more")
    for key, faults in (("Home", "3.0"), ("End", "31.0")):
        browser.slider(page, "n").press(key)
        expect(browser.slider(page, "faults")).to_have_attribute("aria-valuenow", faults)


def test_a_slider_shows_its_films_while_the_kernel_is_busy_and_the_kernel_then_agrees(page, server):
    open_lab(page, server, "lab = kring.ring_lab(kring.three_state(5), faults=0)\nlab")
    circles, n = page.locator(".kring-lab [data-target]"), browser.slider(page, "n")
    page.evaluate(
        f"""() => {NOTEBOOK}.sessionContext.session.kernel.iopubMessage.connect((_, message) => {{
          const {{ slider, position }} = message.content.data?.content ?? {{}};
          if (slider) (window.sent ??= []).push(slider + position);
        }})"""
    )

    def execute(code):
        kernel = f"{NOTEBOOK}.sessionContext.session.kernel"
        page.evaluate(
            f"(code) => {{ window.ran = {kernel}.requestExecute({{ code }}).done }}", code
        )

    def wait_for_films(*names):
        page.wait_for_function("names => names.every(n => window.sent?.includes(n))", arg=names)

    n.focus()
    wait_for_films("n6", "n7")
    execute(BUSY_UNTIL.format("go on"))
    n.press("ArrowRight")
    n.press("ArrowRight")
    expect(circles).to_have_count(7)
    button(page, "Next").click()
    process(page, 6).click(modifiers=["Shift"])
    (server[1] / "go on").touch()
    says(page, "A fault corrupts process 6")
    button(page, "Back").click()
    says(page, "Step 1")  # the frame on which the click was made
    button(page, "Undo my last click").click()
    says(page, "The start")
    page.evaluate("sent = []")
    n.focus()
    wait_for_films("n6")

    # Films that were made before another control moved must not be shown after it.
    execute("lab.controls['faults'].value = 1\n" + BUSY_UNTIL.format("go on again"))
    says(page, "A fault corrupts")
    n.press("ArrowLeft")
    expect(page.locator(".kring-warning")).to_contain_text("not answering")
    expect(circles).to_have_count(7)
    (server[1] / "go on again").touch()
    expect(circles).to_have_count(6)
    says(page, "A fault corrupts")


def test_an_error_stays_on_show_when_its_slider_goes_back(page, server):
    fussy = "def fussy(graph):\n    assert len(graph) != 7\n    return kring.colouring(graph)\n"
    open_lab(page, server, fussy + "kring.graph_lab(fussy, 'cycle', n=6)")
    for _ in range(3):
        browser.slider(page, "n").press("ArrowRight")
        says(page, "AssertionError")
        expect(browser.slider(page, "n")).to_have_attribute("aria-valuenow", "6.0")
        page.wait_for_timeout(600)  # while films for other sizes come in
        assert "AssertionError" in browser.player(page).locator("[aria-live]").inner_text()
        button(page, "Next").click()


def test_a_double_click_counts_once(page, server):
    open_lab(page, server)
    process(page, 3).click()
    says(page, "Step 1: process 3")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.evaluate(f"{NOTEBOOK}.sessionContext.session.kernel.requestKernelInfo()")
    process(page, 0).click()
    says(page, "A fault corrupts process 0\\.")
    button(page, "Back").click()
    says(page, "Step 1: process 3")


def test_progress_shows_in_the_corner_and_then_goes(page, server):
    address, folder = server
    wait = "    while not os.path.exists('seen'):\n        time.sleep(0.05)\n        bar.update(0)"
    browser.open_cell(page, address, folder, "pass")
    page.evaluate(
        f"(code) => {{ {NOTEBOOK}.content.widgets[0].model.sharedModel.source = code }}",
        f"import os\n{SLOW_WORK}{wait}",
    )
    page.keyboard.press("Control+Enter")
    expect(page.locator(".kring-banner")).to_contain_text("% of 4,000 sheep")
    (folder / "seen").touch()
    expect(page.locator(".kring-banner")).to_have_count(0, timeout=10_000)
    expect(page.locator(".jp-OutputArea-child")).to_have_count(0)


def use_the_ring_lab(page, server):
    open_lab(page, server)
    says(page, "The start. There are 2 privileges")
    process(page, 3).click()
    says(page, "process 3 fires rule 3b")
    process(page, 0).focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+Enter")
    says(page, "A fault corrupts process 1")
    button(page, "Back").click()
    says(page, "Step 1:")
    browser.player(page).get_by_label("Frame").press("Home")
    says(page, "The start")
    button(page, "Play").press("Enter")
    says(page, "Step [2-9]")
    button(page, "Next").click()
    for name in ("faults", "faults", "n", "seed"):
        assert_redraws(page, lambda name=name: browser.slider(page, name).press("ArrowRight"))
    expect(page.locator(".kring-lab [data-target]")).to_have_count(6)
    assert_redraws(page, lambda: browser.slider(page, "faults").press("End"))
    assert_redraws(page, lambda: choose(page, "daemon", "synchronous"))
    expect(page.locator(".kring-stand-in")).to_be_hidden()


def test_the_ring_lab(page, server):
    use_the_ring_lab(page, server)


def test_the_graph_lab_fits_the_screen(page, server):
    open_lab(page, server, "kring.graph_lab(start='010101010', faults=0)")
    process(page, 4).click()
    says(page, "A fault corrupts process 4. There are 5 privileges")
    choose(page, "daemon", "synchronous")
    says(page, "A fault corrupts process 4")
    button(page, "Undo my last click").click()
    says(page, "The start")
    choose(page, "algorithm", "matching")
    choose(page, "graph", "tree")
    expect(browser.slider(page, "n")).to_have_attribute("aria-valuemax", "15.0")
    expect(browser.player(page).locator("svg")).to_have_attribute("aria-label", re.compile("match"))
    browser.slider(page, "n").press("End")
    expect(page.locator(".kring-lab [data-target]")).to_have_count(15)
    lab, window = (
        page.locator(s).bounding_box() for s in (".kring-lab", ".jp-WindowedPanel-outer")
    )
    assert lab["height"] <= window["height"]


def test_the_ring_lab_in_firefox(server):
    need("playwright")
    need(program="firefox-esr")
    with browser.firefox() as page:
        use_the_ring_lab(page, server)


def test_the_arrow_lab_takes_clicks(page, server):
    open_lab(page, server, "kring.arrow_lab(kring.three_state(6), '011022', follow=True)")
    for mover, told in [(0, "1 move"), (2, "not privileged"), (1, r"2 moves: \[0, 1\]")]:
        process(page, mover).click()
        says(page, told)
    button(page, "Undo my last click").click()
    says(page, "1 move")
