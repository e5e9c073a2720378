"""Recording planted pages, and setting the audit's findings beside the planted ones."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

from playwright.async_api import Browser

from benchmarks.planted.pages import HEIGHT, WIDTH, Page, build_page
from webwitness.observation.lines import Observation
from webwitness.runs.reading import Step
from webwitness.runs.writing import Capture, RunWriter
from webwitness.tasks.task import Task
from webwitness_recorder.capture.errors import CaptureError
from webwitness_recorder.capture.frames import FrameView
from webwitness_recorder.capture.observer import Observer
from webwitness_verifier import audit_results, freeze_rubrics, verify_runs

_TOAST = """async (text) => {
  const toast = Object.assign(document.createElement("div"), { role: "status", textContent: text });
  toast.style = "position:fixed;top:0;left:0";
  document.body.append(toast);
  await new Promise((resolve) => setTimeout(resolve, 150));
  toast.remove();
}"""


@dataclass(frozen=True)
class Scored:
    name: str
    made_by: str
    planted: dict[str, str]
    found: dict[str, str]
    reasons: list[str]


async def record_pages(browser: Browser, folder: Path, seeds: Iterable[int]) -> None:
    for seed in seeds:
        name, page = f"page-{seed}", build_page(seed)
        if not (folder / "runs" / name).exists():
            captures = await _capture(browser, page)
            writer = RunWriter(
                folder / "runs" / name, Task(name, "Look around.", "http://127.0.0.1/"), "script", {}
            )
            for capture in captures:
                writer.add_state(_without_lines(capture, page.removed))
            writer.add_step(Step({"type": "scroll"}, 1))
            writer.finish("finished", page.answer)
        criteria = [
            {"id": str(index), "criterion": fact.made_by, "max_points": 1, "evidence": fact.checks}
            for index, fact in enumerate(page.facts)
        ]
        (folder / "rubrics").mkdir(exist_ok=True)
        (folder / "rubrics" / f"{name}.json").write_text(json.dumps({"task_id": name, "criteria": criteria}))


def score(folder: Path, seeds: Iterable[int]) -> list[Scored]:
    freeze_rubrics(folder / "rubrics")
    verified = verify_runs(folder / "runs", folder / "rubrics", folder / "results")
    if problems := verified.problems + audit_results(folder / "results").problems:
        raise RuntimeError(problems)
    scored = []
    for seed in seeds:
        audit = json.loads((folder / "results" / f"page-{seed}" / "audit.json").read_bytes())
        for fact, row in zip(build_page(seed).facts, audit["criteria"], strict=True):
            planted = {"screenshot": fact.screenshot, "dom": fact.dom}
            found = {arm: "/".join(filter(None, (row[arm]["finding"], row[arm]["cause"]))) for arm in planted}
            reasons = [row[arm]["reason"] for arm in planted if planted[arm] != found[arm]]
            scored.append(Scored(f"page-{seed} {row['id']}", fact.made_by, planted, found, reasons))
    return scored


async def _capture(browser: Browser, page: Page) -> list[Capture]:
    call = FrameView.call

    async def call_unless_unreadable(frame: FrameView, function: str, *arguments: object) -> object:
        """Stands in for a frame that hangs, which would cost seconds on every page."""
        result = await call(frame, function, *arguments)
        if any(words in str(result) for words in page.unreadable):
            raise CaptureError("it did not answer in time")
        return result

    tab = await browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    try:
        observer = await Observer.attach(tab)
        await tab.route("**/*", lambda route: route.fulfill(body=page.html, content_type="text/html"))
        await tab.goto(f"http://127.0.0.1/?to={page.query}")
        with patch.object(FrameView, "call", call_unless_unreadable):
            first = await observer.capture(settle_limit=30)
            await tab.evaluate(_TOAST, page.toast)
            await tab.evaluate(f"scrollBy(0, {HEIGHT})")
            return [first, await observer.capture(settle_limit=30)]
    finally:
        await tab.close()


def _without_lines(capture: Capture, keys: list[str]) -> Capture:
    lines = capture.observation.text.split("\n")
    kept = [line for line in lines if not any(key in line for key in keys)]
    return replace(capture, observation=Observation("\n".join(kept)))
