"""Whether the site broke a run. Such a run is an `error`, and no verdict on the agent."""

import re
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request

from webwitness.observation.lines import Observation
from webwitness.runs.reading import Status
from webwitness.tasks.task import Task
from webwitness_recorder.capture.errors import CaptureError
from webwitness_recorder.capture.exchanges import Exchange
from webwitness_recorder.capture.observer import Arrival, Observer
from webwitness_recorder.policy.walls import is_wall, lacks_content

# These ask nothing of the site, so the action before them is still the last one.
_PASSIVE = ("wait", "read", "scroll", "hover", "frame")
_REFUSED = (401, 403, 407, 451)
# Where a page reports on its visitor. Nothing that the visitor does depends on the reply.
_REPORT = re.compile(r"/(analytics|telemetry|metrics|beacon|collect|track(ing)?|rum)(/|$)")
_TIMESTAMP = re.compile(r"\d{9,}")

_Place = tuple[str, str]
"""A method, and an address without its query."""


@dataclass(frozen=True)
class _Failure:
    cause: str
    hopeless: bool = False


class Outages:
    """Call `see` with each state, and `cause` at the end."""

    def __init__(self, task: Task, *, scripted: bool = False) -> None:
        """A script's addresses are its author's. Any other agent may make one up."""
        self._scripted = scripted
        self._task = task
        self._named = str(task.to_json()).lower()
        self._observer: Observer | None = None
        self._healthy: set[str] = set()
        """The addresses that have shown a page."""
        self._ways: dict[str, str] = {}
        self._first: tuple[float, set[str]] | None = None
        self._showing: _Failure | None = None
        self._broken: dict[str, str] = {}
        """The pages that failed and have not loaded since."""
        self._loads: dict[str, Exchange] = {}
        self._parts: dict[_Place, Exchange] = {}
        """What the present page has loaded from the site by itself."""
        self._changed = False
        self._lines: list[str] = []
        self._unprompted: set[Hashable] = set()
        self._last: list[Exchange] = []
        """What the last action asked of the site."""
        self._asked: dict[_Place, Exchange] = {}
        """The latest request to each place that an action has asked."""

    @property
    def hopeless(self) -> bool:
        """The first page is down, and offers no way on."""
        return bool(self._showing and self._showing.hopeless and not self._healthy)

    def before_action(self) -> None:
        """Optional: what the page has asked for since the last state is its own doing."""
        self._sort(self._observer.exchanges.take() if self._observer else [], prompted=False)

    async def see(self, observer: Observer, page: Observation, action: str | None = None) -> None:
        """`page` was just captured by `observer`, after an action of that name."""
        before, self._observer = self._observer, observer
        if before:
            self._sort(before.exchanges.take(), prompted=action not in _PASSIVE)
        # Anything left is another tab's, which the action was not done in.
        self._sort(observer.exchanges.take(), prompted=False)
        if action not in _PASSIVE:
            lines = [line.text for line in page.lines]
            self._changed, self._lines = lines != self._lines, lines
        with suppress(CaptureError, PlaywrightError):  # The page has moved on since.
            self._arrive(await observer.arrival(), page, first=before is None)

    def cause(self, status: Status) -> str | None:
        """How the site broke a run that would otherwise end with `status`."""
        causes = [self._showing and self._showing.cause, *map(_fault, self._needed())]
        if status in ("blocked", "max_steps"):
            causes += [*self._broken.values(), *map(_fault, self._asked.values())]
        return next((f"the site failed: {cause}" for cause in causes if cause), None)

    def _needed(self) -> list[Exchange]:
        """The last action's requests, bar one that is left open while the page goes on, as in a chat."""
        return [
            each
            for each in self._last
            if not (
                self._changed and each.ended is None and each.request.method == "GET" and not each.is_page
            )
        ]

    def _missing_part(self, page: Observation) -> str | None:
        failed = (each for each in self._parts.values() if each.ended and _fault(each))
        return next(
            (
                _fault(each)
                for each in failed
                if lacks_content(page, frame=each.request.resource_type == "document")
            ),
            None,
        )

    def _arrive(self, arrival: Arrival, page: Observation, first: bool) -> None:
        url, status = _bare(arrival.url), arrival.status
        # A reload says nothing of who chose the address.
        way = self._ways[url] = self._ways.get(url, "link") if arrival.way == "reload" else arrival.way
        start = not self._healthy and (first or url == _bare(self._task.url))
        given = start or self._scripted or arrival.url in self._healthy
        typed = way in ("typed", "address_bar") and not given
        load = self._loads.get(url)
        asked = _before_redirects(load.request) if load else url
        headers = load.response.headers if load and load.response else {}
        challenged = headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in headers
        failure = None
        if challenged or is_wall(page, widget=arrival.challenge):
            failure = _Failure(f"{url} showed a bot wall or a notice in place of the page", hopeless=True)
        elif _is_down(status):
            failure = _Failure(f"{url} answered HTTP {status}", hopeless=True)
        elif arrival.failed and not status and url.startswith("http"):
            failure = _Failure(f"cannot open {url}: {(load and load.silence) or 'no answer'}", hopeless=True)
        elif status < 400 and (cause := self._missing_part(page)):
            failure = _Failure(cause)
        elif status >= 400 and not self._responds(arrival, page, start):
            # A form's refusal is the answer to what the agent put in it.
            if start or (status in _REFUSED and not typed and way != "form_submit"):
                closed = status in _REFUSED and (arrival.failed or not any(page.controls()))
                failure = _Failure(f"{url} answered HTTP {status}", hopeless=closed)
            elif self._showing and not self._healthy:
                return  # From one error page to another is not past the first.
        elif not arrival.failed and not url.startswith("about:"):
            self._healthy.add(arrival.url)
            self._broken.pop(asked, None)
        if typed and not self._belongs(url):
            failure = self._showing if not self._healthy else None
        self._showing = failure
        if failure and not typed and not start:
            self._broken[asked] = failure.cause

    def _responds(self, arrival: Arrival, page: Observation, start: bool) -> bool:
        """Static hosts serve an application's inner addresses as 404. Unlike an error page, it reacts."""
        if arrival.status != 404 or not start:
            return False
        lines = {line.content for line in page.lines}
        self._first = self._first or (arrival.began, lines)
        return self._first[0] == arrival.began and self._first[1] != lines

    def _belongs(self, url: str) -> bool:
        """Whether the task names this host, or the run has been there."""
        host = _host(url)
        named = re.search(rf"(?<![\w-]){re.escape(host)}(?![\w-]|[.:]\w)", self._named)
        return bool(named) or host in map(_host, self._healthy)

    def _sort(self, exchanges: list[Exchange], prompted: bool) -> None:
        """Keep the requests to the site itself that an action caused."""
        if prompted:
            self._last = []
        repeats = Counter(map(_likeness, exchanges))
        caused: dict[_Place, Exchange] = {}
        for exchange in exchanges:
            request, likeness = exchange.request, _likeness(exchange)
            place = request.method, _bare(request.url)
            if exchange.is_page:
                self._loads[place[1]] = exchange
                self._parts = {}
            elif _REPORT.search(urlsplit(request.url).path) and request.method != "GET":
                continue
            elif _is_own(exchange):
                self._parts[place] = exchange
            polls = request.method == "GET" and repeats[likeness] > 2
            if exchange.is_page and (exchange.response or exchange.failure not in (None, "net::ERR_ABORTED")):
                # A new page is judged by what it shows, and what it asks for is its own doing.
                self._asked.pop(place, None)
                prompted = False
            elif not prompted or (not exchange.is_page and (polls or likeness in self._unprompted)):
                self._unprompted.add(likeness)
                if exchange.response and exchange.response.ok and place in self._asked:
                    # The page has tried again by itself.
                    self._last = [each for each in self._last if each is not self._asked[place]]
                    del self._asked[place]
            elif _is_own(exchange):
                caused[place] = exchange
        self._last += caused.values()
        self._asked |= caused


def _is_own(exchange: Exchange) -> bool:
    return f".{_host(exchange.request.url)}".endswith(f".{_host(exchange.page_url)}")


def _fault(exchange: Exchange) -> str | None:
    request, response = exchange.request, exchange.response
    if response and _is_down(response.status):
        return f"{request.method} {_bare(request.url)} answered HTTP {response.status}"
    return exchange.silence and f"{request.method} {_bare(request.url)}: {exchange.silence}"


def _before_redirects(request: Request) -> str:
    return _before_redirects(request.redirected_from) if request.redirected_from else _bare(request.url)


def _is_down(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def _likeness(exchange: Exchange) -> Hashable:
    request = exchange.request
    return hash(_TIMESTAMP.sub("", f"{request.method} {request.url} {request.post_data_buffer!r}"))


def _bare(url: str) -> str:
    """Without the parts that carry logins and tokens."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].lower().removeprefix("www.")
