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
from webwitness_verifier.checks.verdicts import Citation, CriterionResult, Judgement
from webwitness_verifier.evidence.arms import Arm, Case, Evidence
from webwitness_verifier.rubrics.reading import Rubric

# Each fact is judged four times. These are the arms whose verdict is then wrong.
_WRONG = {"none": (), "screenshot": ("screenshot",), "dom": ("dom",), "both": ("screenshot", "dom")}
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
    arm: str
    verdict: str
    planted: str
    found: str
    reason: str

    @property
    def invents_loss(self) -> bool:
        return self.found.startswith("lost") and not self.planted.startswith("lost")


class PlantedJudge:
    """Reads nothing. It knows how the page was built, and is wrong where a criterion's id tells it to be."""

    def identity(self, arm: Arm) -> dict[str, str]:
        return {"name": "planted"}

    def judge(self, case: Case, rubric: Rubric, evidence: Evidence) -> Judgement:
        results = []
        for criterion in rubric.criteria:
            truth, _, wrong = criterion.id.split("-")
            met = (truth == "true") != (evidence.arm in _WRONG[wrong])
            cited = (Citation(0, quote="Planted."),)
            results.append(
                CriterionResult(criterion.id, "met" if met else "not_met", int(met), "Planted.", cited)
            )
        return Judgement("scored", tuple(results), rubric.outcome(results))


async def record_pages(browser: Browser, folder: Path, seeds: Iterable[int]) -> None:
    for seed in seeds:
        name, page = f"page-{seed}", build_page(seed)
        if not (folder / "runs" / name).exists():
            captures = await _capture(browser, page)
            writer = RunWriter(
                folder / "runs" / name, Task(name, "Look around.", "http://127.0.0.1/"), "script", {}
            )
            for capture in captures:
                writer.add_state(_damaged(capture, page))
            writer.add_step(Step({"type": "scroll"}, 1))
            writer.finish("finished", page.answer)
        criteria = [
            {
                "id": f"{fact.met}-{index}-{wrong}".lower(),
                "criterion": fact.made_by,
                "max_points": 1,
                "evidence": fact.checks,
            }
            for index, fact in enumerate(page.facts)
            for wrong in _WRONG
        ]
        (folder / "rubrics").mkdir(exist_ok=True)
        (folder / "rubrics" / f"{name}.json").write_text(json.dumps({"task_id": name, "criteria": criteria}))


def score(folder: Path, seeds: Iterable[int]) -> list[Scored]:
    freeze_rubrics(folder / "rubrics")
    verified = verify_runs(
        folder / "runs", folder / "rubrics", folder / "results", judge=PlantedJudge(), arms="both"
    )
    if problems := verified.problems + audit_results(folder / "results").problems:
        raise RuntimeError(problems)
    scored = []
    for seed in seeds:
        facts = build_page(seed).facts
        for row in json.loads((folder / "results" / f"page-{seed}" / "audit.json").read_bytes())["criteria"]:
            _, index, wrong = row["id"].split("-")
            fact = facts[int(index)]
            for arm, planted in (("screenshot", fact.screenshot), ("dom", fact.dom)):
                verdict = "right" if arm not in _WRONG[wrong] else "false fail" if fact.met else "false pass"
                convicted = verdict != "right" and planted in ("used", "absent")
                found = "/".join(filter(None, (row[arm]["finding"], row[arm]["cause"])))
                expected = "missed/misjudged" if convicted else planted
                scored.append(
                    Scored(
                        f"page-{seed} {index}",
                        fact.made_by,
                        arm,
                        verdict,
                        expected,
                        found,
                        row[arm]["reason"],
                    )
                )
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


def _damaged(capture: Capture, page: Page) -> Capture:
    lines = capture.observation.text.split("\n")
    text = "\n".join(line for line in lines if not any(key in line for key in page.removed))
    for key in page.halved:
        text = text.replace(key, "")
    return replace(capture, observation=Observation(text))
