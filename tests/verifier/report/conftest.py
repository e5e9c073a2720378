"""One small folder of real runs and results, which each test may copy and damage."""

import json
import shutil
from html import escape
from importlib.resources import files
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.cases import write_rubric
from tests.support.model_server import model_server  # noqa: F401
from tests.verifier.report.cases import MARKUP, ODD_ID, criterion, text
from webwitness.batches.threads import in_thread
from webwitness.tasks.task import folder_name
from webwitness_recorder import record_async
from webwitness_verifier import audit_results, freeze_rubrics, verify_runs, write_report

_VISITS = count()
TICK = {"type": "click", "target": {"role": "checkbox", "name": "Nonstop"}}
ATTEMPTS = {
    "shop": ("shop", "Find the fare to Zürich.", [TICK], "It is $412, and $35 a bag."),
    "plain": ("shop", "Read the price.", [], "$412"),
    "scrolled": ("shop", "Go to the end.", [{"type": "scroll", "direction": "bottom"}], "Done."),
    ODD_ID: ("markup", MARKUP, [], f"=1+1 {MARKUP}"),
}
RUBRICS = {
    "shop": [
        criterion("filter", {"kind": "control", "label": "Nonstop", "state": "checked", "when": "final"}),
        criterion("fare", text("$412"), {"kind": "answer", "text": "412"}),
        criterion("bag", text("Checked bag $35")),
        criterion("promo", text("FJORD25")),
        criterion("reference", text("QX7741")),
    ],
    "plain": [criterion("fare", text("$412"))],
    "scrolled": [criterion("bag", text("Checked bag $35", when="final"))],
}


@pytest.fixture(scope="session")
async def corpus(tmp_path_factory, worker_id):
    """Made once for all the processes of a test run, which each get a copy."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "first-corpus"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "results/report.html").exists():
            await make_corpus(tmp_path_factory.mktemp("site"), folder)
    return Path(shutil.copytree(folder, own / "corpus"))


async def make_corpus(site, folder):
    shutil.copy(Path(__file__).with_name("shop.html"), site)
    (site / "banner.png").write_bytes((files("webwitness.demo") / "site" / "banner.png").read_bytes())
    shown = escape(MARKUP)
    (site / "markup.html").write_text(f"<title>{shown}</title><p style='margin-top: 500px'>{shown} end</p>")
    tasks = [
        {
            "id": name,
            "instruction": instruction,
            "url": (site / f"{page}.html").as_uri(),
            "viewport": {"width": 720, "height": 400},
            "script": [*script, {"type": "finish", "answer": answer}],
        }
        for name, (page, instruction, script, answer) in ATTEMPTS.items()
    ]
    (site / "tasks.json").write_text(json.dumps(tasks))
    await record_async(site / "tasks.json", folder / "runs")
    for name, criteria in RUBRICS.items():
        write_rubric(folder / "rubrics", name, criteria)
    odd = {"id": "@<b>&", "criterion": f"-{MARKUP}", "max_points": 1, "evidence": [text(f"{MARKUP} end")]}
    rubric = folder / "rubrics" / f"{folder_name(ODD_ID)}.json"
    rubric.write_text(json.dumps({"task_id": ODD_ID, "criteria": [{**odd, "description": MARKUP}]}))
    freeze_rubrics(rubric)
    await in_thread(lambda: verify_runs(folder / "runs", folder / "rubrics", folder / "results"))
    audit_results(folder / "results")
    write_report(folder / "results")


@pytest.fixture
def folder(corpus, tmp_path):
    """A moved copy, under a name that an address must escape."""
    return Path(shutil.copytree(corpus, tmp_path / "moved #1 100% é"))


@pytest.fixture(scope="session")
async def tab(browser):
    context = await browser.new_context()
    yield await context.new_page()
    await context.close()


@pytest.fixture
async def page(tab):
    """One tab serves all, since starting a renderer costs more than most tests do."""
    await tab.set_viewport_size({"width": 1280, "height": 800})
    await tab.emulate_media(color_scheme="light")
    yield tab
    await tab.evaluate("location.protocol === 'file:' && localStorage.clear()")


@pytest.fixture
async def visit(page):
    """Opens a report, and fails the test on a console error, a dialog or a request to the network."""
    faults = []
    listeners = {
        "console": lambda message: message.type in ("error", "warning") and faults.append(message.text),
        "pageerror": lambda error: faults.append(error),
        "request": lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent.url),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss())[1],
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    async def go(path, place=""):
        # A new query makes the browser load the file anew.
        address = (path / "results/report.html" if path.is_dir() else path).as_uri()
        await page.goto(f"{address}?{next(_VISITS)}{place}")
        return page

    go.faults = faults
    yield go
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert faults == []
