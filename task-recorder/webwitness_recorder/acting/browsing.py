"""The actions on the page as a whole: going somewhere, waiting and reading."""

import asyncio
import re
from urllib.parse import quote_plus

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.targets import Fit, NotYetError, fit
from webwitness_recorder.actions.addresses import next_address
from webwitness_recorder.actions.table import Action, ActionError

_WAIT_LIMIT = 10.0
_READ_CHARACTERS = 4000
_LAST_WORD = re.compile(r"\s\S{0,500}\Z")


async def navigate(aim: Aim, action: Action) -> None:
    url = next_address(action["url"], aim.page.url, bare_host=aim.tabs.rules.model)
    aim.tabs.rules.check_typed_address(url)
    await (aim.tabs.open if action.get("new_tab") else aim.tabs.goto)(url)


async def search(aim: Aim, action: Action) -> None:
    url = aim.tabs.rules.search_url.replace("{query}", quote_plus(action["query"]))
    await navigate(aim, {"url": url})


async def open_app(aim: Aim, action: Action) -> None:
    await aim.tabs.goto(aim.tabs.rules.app_url(action["app_name"]))


async def back(aim: Aim, action: Action) -> None:
    await aim.tabs.go(-1)


async def forward(aim: Aim, action: Action) -> None:
    await aim.tabs.go(1)


async def reload(aim: Aim, action: Action) -> None:
    await aim.tabs.reload()


async def tab(aim: Aim, action: Action) -> None:
    await aim.tabs.switch(int(action["index"]))


async def close_tab(aim: Aim, action: Action) -> None:
    if len(aim.page.context.pages) == 1:
        raise ActionError("this is the only tab")
    await aim.page.close()


async def frame(aim: Aim, action: Action) -> None:
    chosen = None
    if "target" in action:
        element = await aim.element(action["target"])
        if (key := (await element.call("name"))["key"]) is None:
            raise ActionError(f"{element.shown} is not a frame", "invalid")
        await element.call("reveal")
        chosen = await element.frame.child(key)
    aim.enter(chosen)
    await aim.document().call("enter")


async def read(aim: Aim, action: Action) -> str:
    if "target" in action:
        text = (await (await aim.element(action["target"])).call("text"))["text"]
    elif aim.entered:
        text = (await aim.document().call("text"))["text"]
    else:
        text = "\n".join(filter(None, (line.text for line in (await aim.tabs.observer.observe()).lines)))
    text = aim.tabs.rules.for_model(text)
    if len(text) <= _READ_CHARACTERS:
        return text or "it has no text"
    # Between words, since half of a secret would slip past redaction. Some scripts have no spaces.
    start = _LAST_WORD.sub("", text[: _READ_CHARACTERS + 1])[:_READ_CHARACTERS]
    return f"{start} ({len(text) - len(start)} more characters; read a smaller element, or scroll)"


async def wait(aim: Aim, action: Action) -> None:
    seconds = seconds_of(action)
    if not action.keys() & {"text", "target"}:
        await asyncio.sleep(1 if seconds is None else seconds)
        return
    limit = _WAIT_LIMIT if seconds is None else seconds

    async def look() -> None:
        await aim.tabs.follow()
        if "target" in action:
            await aim.find({"nth": 0, **action["target"]})
            return
        observation = await aim.tabs.observer.observe()
        page = " ".join(line.text for line in observation.lines)
        if fit(action["text"], [page, *observation.events]) == Fit.NONE:
            raise NotYetError(f'the text "{action["text"]}" did not appear within {limit:g} s')

    await aim.soon(look, limit)


def seconds_of(action: Action) -> float | None:
    seconds: float | None = action["ms"] / 1000 if "ms" in action else action.get("seconds")
    return seconds
