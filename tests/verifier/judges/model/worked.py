"""Rows of a model's replies, for worked cases."""


def finding(quote, *criteria, state=1, stance="supports"):
    return {"state": state, "quote": quote, "note": "Seen.", "criteria": list(criteria), "stance": stance}


def score(criterion, points, *findings, basis="page", answer_quote=""):
    return {
        "criterion": criterion,
        "reason": f"Worth {points}.",
        "basis": basis,
        "findings": list(findings),
        "answer_quote": answer_quote,
        "points": points,
    }


def condition(criterion, holds):
    return {"criterion": criterion, "reason": "So it is.", "findings": [], "holds": holds}


def outcome(verdict, *findings):
    return {"reason": f"A {verdict}.", "findings": list(findings), "verdict": verdict}
