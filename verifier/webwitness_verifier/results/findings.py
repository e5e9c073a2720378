"""The audit's vocabulary. docs/findings.md explains each word."""

from collections.abc import Mapping
from typing import Literal, get_args

from webwitness_verifier.evidence.arms import Arm

Finding = Literal["used", "missed", "lost", "absent", "not_recorded", "undetermined"]
Mistake = Literal["not_selected", "unreadable", "misjudged"]
Unseen = Literal["off_screen", "clipped", "covered", "not_drawn", "url", "transient"]
Cause = Mistake | Unseen | Literal["pixels_only", "capture_failed", "compaction"]

FINDINGS: tuple[Finding, ...] = get_args(Finding)
MISTAKES: tuple[Cause, ...] = get_args(Mistake)
LOSSES: Mapping[Arm, tuple[Cause, ...]] = {
    "screenshot": get_args(Unseen),
    # The last two only where the DOM arm is given the viewport alone.
    "dom": ("pixels_only", "capture_failed", "compaction", "off_screen", "clipped"),
}

MEANINGS = {
    "used": "the format holds the facts, and the verdict follows them",
    "missed": "the verdict does not follow from what the format holds",
    "lost": "the page had the facts, and this format does not",
    "absent": "no state had the facts",
    "not_recorded": "the run has no such format",
    "undetermined": "the audit cannot tell",
    "not_selected": "the judge was not shown that part",
    "unreadable": "drawn, but OCR could not read it",
    "misjudged": "the judge was shown the evidence, and decided otherwise",
    "off_screen": "outside the viewport",
    "clipped": "cut off by its box",
    "covered": "under something opaque",
    "not_drawn": "in the page, but never painted",
    "url": "in the address, which no screenshot shows",
    "transient": "gone before the screenshot",
    "pixels_only": "only in a picture",
    "capture_failed": "in a part that could not be read",
    "compaction": "left out of the observation",
}


def causes_of(finding: Finding | None, arm: Arm) -> tuple[Cause, ...]:
    return LOSSES[arm] if finding == "lost" else MISTAKES if finding == "missed" else ()
