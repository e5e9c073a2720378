"""Stopping a tab from loading a page that the rules refuse, before the request is sent."""

from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from webwitness_recorder.policy.rules import Rules


class Guard:
    """It works on the browser's own session: Playwright's routes miss redirects, and a tab's misses popups.

    So it hears every task's requests, and lets those of other contexts pass.
    """

    def __init__(self, session: CDPSession, context_id: str, rules: Rules) -> None:
        self.refusal: str | None = None
        """Why the latest page was refused."""
        self.kept: set[str] = set()
        """The tabs that are in use. Any other was opened only for the refused page, and is closed."""
        self._session = session
        self._context_id = context_id
        self._rules = rules

    async def start(self) -> None:
        if self._rules.limits_pages:
            self.kept.update(await self.tabs())
            self._session.on("Fetch.requestPaused", self._decide)
            await self._session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})

    async def tabs(self) -> set[str]:
        """The context's tabs, those still opening too. A tab has the id of its top frame."""
        return {
            target["targetId"]
            for target in (await self._session.send("Target.getTargets"))["targetInfos"]
            if target["type"] == "page"
            and not target.get("subtype")
            and target.get("browserContextId") == self._context_id
        }

    async def _decide(self, event: dict[str, Any]) -> None:
        request, frame = {"requestId": event["requestId"]}, event["frameId"]
        with suppress(PlaywrightError):  # The tab has closed, or the task has ended.
            refusal = self._rules.refusal(event["request"]["url"])
            # The frames inside a page are the site's own choice.
            if not refusal or frame not in await self.tabs():
                await self._session.send("Fetch.continueRequest", request)
                return
            self.refusal = refusal
            if frame not in self.kept:
                await self._session.send("Target.closeTarget", {"targetId": frame})
            # An aborted navigation leaves the page as it was, where any other cause shows an error page.
            await self._session.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})
