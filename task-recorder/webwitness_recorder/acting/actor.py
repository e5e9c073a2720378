"""Doing an action of any dialect, under the task's rules."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError

from webwitness_recorder.acting import browsing, choosing, keyboard, pointer, widgets
from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.hints import Hints, read_hints
from webwitness_recorder.actions.table import Action, ActionError, translate
from webwitness_recorder.browser.launch import first_line
from webwitness_recorder.browser.tabs import Tabs
from webwitness_recorder.capture.dialogs import page_timeout
from webwitness_recorder.capture.errors import CaptureError, StaleWorldError

ACTION_LIMIT = 60.0
"""Seconds after which an action counts as hung, not counting the time that it asks to wait."""

DOERS: Mapping[str, Callable[[Aim, Action], Awaitable[str | None]]] = {
    "click": pointer.click,
    "hover": pointer.hover,
    "hold": pointer.hold,
    "release": pointer.release,
    "drag": pointer.drag,
    "draw": pointer.draw,
    "resize": pointer.resize,
    "scroll": pointer.scroll,
    "focus": keyboard.focus,
    "type": keyboard.type_text,
    "write": keyboard.write,
    "transfer": keyboard.transfer,
    "press": keyboard.press,
    "select_text": keyboard.select_text,
    "format": keyboard.format_text,
    "select": choosing.select,
    "check": widgets.check,
    "slide": widgets.slide,
    "navigate": browsing.navigate,
    "search": browsing.search,
    "open_app": browsing.open_app,
    "back": browsing.back,
    "forward": browsing.forward,
    "reload": browsing.reload,
    "tab": browsing.tab,
    "close_tab": browsing.close_tab,
    "frame": browsing.frame,
    "read": browsing.read,
    "wait": browsing.wait,
}


@dataclass(frozen=True)
class Done:
    target: str | None = None
    """What was acted on, such as `[3 button "Search"]`."""
    text: str | None = None
    """What the action has to say that the next state does not."""


class Actor:
    def __init__(self, tabs: Tabs, on_typing: Callable[[str, bool], None]) -> None:
        """`on_typing` hears each text before it is typed, and whether its field is a secret one."""
        self._tabs = tabs
        self._aim = Aim(tabs, on_typing)

    async def perform(self, action: Action) -> Done:
        """Do a checked action, or raise ActionError."""
        rules, meaning = self._tabs.rules, translate(action)
        rules.check_action(action["type"])
        self._aim.target = text = None
        try:
            async with page_timeout(self._tabs.page, ACTION_LIMIT + (browsing.seconds_of(meaning) or 0)):
                text = await DOERS[meaning["type"]](self._aim, meaning)
        except TimeoutError:
            raise CaptureError(f"the page did not respond within {ACTION_LIMIT:g} s") from None
        except ActionError as error:
            raise ActionError(rules.without_secrets(str(error)), error.kind) from None
        except StaleWorldError:
            raise ActionError("the page changed during the action", "missing") from None
        except PlaywrightError as error:
            # A button that closes its own tab takes the reply to the click with it.
            if not self._tabs.page.is_closed():
                raise ActionError(rules.without_secrets(first_line(error))) from None
        return Done(self._aim.target and rules.without_secrets(self._aim.target), text)

    async def hints(self) -> Hints:
        """For the state that was captured last."""
        return await read_hints(self._tabs.observer.frames[0], self._tabs.latest, self._aim.entered)

    async def focus(self) -> str | None:
        """What has the keyboard's focus."""
        now = await self._aim.focused()
        return now[0].shown if now else None
