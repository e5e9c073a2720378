"""How a run of the browser-use library ended. Its hook and its importer must agree."""

import re

from webwitness.runs.reading import Status

_OUT_OF_STEPS = re.compile(r"in maximum steps", re.IGNORECASE)
_BAD_REPLY = re.compile(
    r"(could not|failed to) parse|invalid model output|validation errors? for", re.IGNORECASE
)
_OUTAGE = re.compile(
    r"net::ERR_|site unavailable|Error code: [45]\d\d|rate limit|CDP client|"
    r"(browser|target|connection)\b.{0,40}\b(closed|crashed|disconnected|not connected)",
    re.IGNORECASE,
)


def status_after(error: str, *, answered: bool) -> Status:
    """An action that failed and a reply that made no sense are the agent's own doing."""
    if _OUT_OF_STEPS.search(error):
        return "max_steps"
    if _BAD_REPLY.search(error):
        return "blocked"
    # Without an output, the model did not answer or the page could not be read.
    return "error" if not answered or _OUTAGE.search(error) else "blocked"
