"""One judge's two verdicts on a criterion, as one. docs/verdicts.md gives the rules."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from webwitness_verifier.checks.check import GROUPS
from webwitness_verifier.checks.verdicts import Verdict
from webwitness_verifier.results.sight import Sight
from webwitness_verifier.results.types import Cited, Decision, JudgedCheck, JudgedCriterion, Source

_Reading = JudgedCheck | JudgedCriterion
_Winner = Literal["dom", "screenshot", "neither"]

# These misses cite where the judge looked, and not something else that stands in the fact's place.
_NO_RIVAL = re.compile(r"is there without it|is there, but not under|the closest is")


def pixels_may_settle(dom: JudgedCriterion | None) -> bool:
    return dom is None or (dom["verdict"] == "unverifiable" and dom.get("settled_by_pixels", True))


def reconcile(dom: JudgedCriterion | None, pixels: JudgedCriterion | None, sight: Sight) -> Decision | None:
    """None if neither arm judged the criterion."""
    if not dom or not pixels:
        return _taken(dom, "dom") if dom else _taken(pixels, "screenshot") if pixels else None
    if dom["verdict"] == "unverifiable" and not pixels_may_settle(dom):
        return _taken(dom, "dom")
    if dom["checks"] and all(len(dom[name]) == len(pixels[name]) for name in ("checks", "condition_checks")):
        return _check_by_check(dom, pixels, sight)
    winner = _of_verdicts(dom, pixels, sight)
    if winner == "neither":
        return _decision("unverifiable", 0, "both", [_contradiction(dom, pixels)])
    return _taken(dom if winner == "dom" else pixels, winner)


def _check_by_check(dom: JudgedCriterion, pixels: JudgedCriterion, sight: Sight) -> Decision:
    """A criterion may need the DOM text for one check and the pixels for another."""

    def merged(texts: Sequence[JudgedCheck], shots: Sequence[JudgedCheck]) -> list[JudgedCheck]:
        rows = []
        for text, shot in zip(texts, shots, strict=True):
            winner = _of_checks(text, shot, sight)
            rows.append({"dom": text, "screenshot": shot, "neither": _contradiction(text, shot)}[winner])
        return rows

    def decide(verdict: Verdict, rows: Sequence[JudgedCheck]) -> Decision:
        only_pixels = all(row in (*pixels["checks"], *pixels["condition_checks"]) for row in rows)
        points = dom["max_points"] if verdict == "met" else 0
        return _decision(verdict, points, "screenshot" if only_pixels else "both", rows)

    checks = merged(dom["checks"], pixels["checks"])
    conditions = merged(dom["condition_checks"], pixels["condition_checks"])
    ruled_out = [row for row in conditions if row["verdict"] == "not_met"]
    failed = [row for row in checks if row["verdict"] == "not_met"]
    if (checks, conditions) == (dom["checks"], dom["condition_checks"]):
        return _taken(dom, "dom")
    if ruled_out and dom["verdict"] == "not_applicable":
        return _taken(dom, "dom")
    if ruled_out and pixels["verdict"] == "not_applicable":
        return decide("not_applicable", ruled_out)
    if not failed and all(row["verdict"] == "met" for row in checks):
        return decide("met", checks)
    # Without checks of a condition, only an arm's own `not_met` shows that the criterion applies.
    applies = all(row["verdict"] == "met" for row in conditions) and (
        conditions or "not_met" in (dom["verdict"], pixels["verdict"])
    )
    if failed and applies:
        return decide("not_met", failed)
    return decide("unverifiable", [row for row in (*conditions, *checks) if row["verdict"] != "met"])


def _of_checks(dom: JudgedCheck, pixels: JudgedCheck, sight: Sight) -> _Winner:
    if pixels["verdict"] in ("unverifiable", dom["verdict"]):
        return "dom"
    if _needs_whole_page(dom["check"]) or (_members(dom["check"]) and not _may_overrule(dom, pixels)):
        return "dom"
    # The control may have changed after it left the screen.
    if dom["check"].get("when") == "last" and _state(pixels) < _state(dom):
        return "dom"
    if dom["verdict"] == "unverifiable":
        rival = pixels["verdict"] == "not_met" and not pixels["found"] and _shows_rival(pixels)
        if pixels["found"] or (rival and _same_view(dom, pixels["citations"], sight)):
            return "screenshot"
        # Not seeing a thing settles only what a gap left open, and only if the gaps were seen.
        in_gap = any("[gap" in cited.get("quote", "") for cited in dom["citations"])
        return "screenshot" if in_gap and sight.saw_every_gap(dom["check"].get("when") == "final") else "dom"
    if pixels["found"]:
        drawn = not _shows_rival(dom) and any(map(sight.in_picture, pixels["citations"][:1]))
        return "screenshot" if drawn else "neither"
    return "neither" if _shows_rival(pixels) and _same_view(dom, pixels["citations"], sight) else "dom"


def _members(check: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    return next((check[name] for name in GROUPS if name in check), ())


def _needs_whole_page(check: Mapping[str, Any]) -> bool:
    """Whether what lies off screen could undo a finding: a further place, or what should be absent."""
    return "count" in check or any(
        one.get("absent") or one.get("when") == "last" or _needs_whole_page(one) for one in _members(check)
    )


def _may_overrule(dom: JudgedCheck, pixels: JudgedCheck) -> bool:
    """A group's miss in the pixels may be any member's, so it counts only if gaps alone left `any` open."""
    only_gaps = all("[gap" in cited.get("quote", "") for cited in dom["citations"])
    return bool(pixels["found"]) or ("any" in dom["check"] and only_gaps)


def _of_verdicts(dom: JudgedCriterion, pixels: JudgedCriterion, sight: Sight) -> _Winner:
    """For a judge without checks, such as a model."""
    if pixels["verdict"] in ("unverifiable", "not_applicable", dom["verdict"]):
        return "dom"
    unseen = pixels["verdict"] == "met" and pixels.get("basis") == "absence"
    if dom["verdict"] == "unverifiable":
        return "dom" if unseen and not sight.saw_every_gap(final=False) else "screenshot"
    if pixels["verdict"] == "met":
        if unseen or dom["verdict"] == "not_applicable":
            return "dom"
        drawn = not _against(dom) and any(map(sight.in_picture, pixels["citations"]))
        return "screenshot" if drawn else "neither"
    if dom["verdict"] in ("partial", "not_met"):
        return "dom"
    # Both arms have the answer and the actions, so no screen explains a difference there.
    shared = dom["verdict"] == "met" and dom.get("basis") == pixels.get("basis") in ("answer", "actions")
    shown = _against(pixels)
    if shared or (shown and (dom.get("basis") == "absence" or _same_view(dom, shown, sight))):
        return "neither"
    return "dom"


def _against(row: JudgedCriterion) -> list[Cited]:
    return [cited for cited in row["citations"] if cited.get("stance") in ("contradicts", "side_effect")]


def _shows_rival(miss: JudgedCheck) -> bool:
    """A miss with nothing to point at cites the whole screenshot, or the observation's first line."""
    pointed = any(
        cited["source"] == "page" and ("quote" in cited or any(cited.get("box", ())[:2]))
        for cited in miss["citations"]
    )
    return pointed and not _NO_RIVAL.search(miss["reason"])


def _same_view(dom: _Reading, shown: Sequence[Cited], sight: Sight) -> bool:
    """Whether one of those screenshots should show the lines that the DOM arm cites."""
    states = {cited["state"] for cited in shown}
    lines = [cited for cited in dom["citations"] if cited["source"] == "page" and cited["state"] in states]
    return bool(lines) and not any(map(sight.off_screen, lines))


def _state(row: JudgedCheck) -> int:
    return max((cited["state"] for cited in row["citations"]), default=0)


def _contradiction(dom: _Reading, pixels: _Reading) -> JudgedCheck:
    reason = f"The arms contradict each other. DOM text: {dom['reason']} Screenshot: {pixels['reason']}"
    citations = [*dom["citations"], *pixels["citations"]]
    return {"check": {}, "verdict": "unverifiable", "found": None, "reason": reason, "citations": citations}


def _taken(row: JudgedCriterion, source: Source) -> Decision:
    return _decision(row["verdict"], row["points"], source, [row])


def _decision(verdict: Verdict, points: float, source: Source, rows: Sequence[_Reading]) -> Decision:
    return {
        "verdict": verdict,
        "points": points,
        "reason": " ".join(row["reason"] for row in rows),
        "citations": [cited for row in rows for cited in row["citations"]],
        "source": source,
        "judge": None,
    }
