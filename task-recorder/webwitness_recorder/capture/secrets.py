"""The secrets that pass through a page: what goes into its secret fields, and its site's tokens."""

from urllib.parse import unquote

from playwright.async_api import BrowserContext, Page, Request

from webwitness.secrets.names import address_secrets, is_credential, looks_random

_ASKED = ("document", "xhr", "fetch", "eventsource")


class PageSecrets:
    def __init__(self, page: Page) -> None:
        self._context: BrowserContext = page.context
        self._fields: dict[str, str] = {}
        self._replaced: set[str] = set()
        self._tokens: set[str] = set()
        page.on("request", self._request)

    def typed(self, field: str, value: str) -> None:
        """From secrets.js. Keys add to a value or delete from it; only one that is replaced is another."""
        before = self._fields.get(field, "")
        if not before.startswith(value):
            self._fields[field] = value
            self._replaced |= set() if value.startswith(before) else {before}

    def take_over(self, other: "PageSecrets") -> None:
        self._replaced |= other.take_typed()
        self._tokens |= other._tokens

    def take_typed(self) -> frozenset[str]:
        """Since the last call."""
        secrets = frozenset({*self._fields.values(), *self._replaced})
        self._fields, self._replaced = {}, set()
        return secrets

    async def take_tokens(self) -> frozenset[str]:
        """Those of the requests since the last call, redirects included, and of the cookies."""
        cookies = await self._context.cookies()
        tokens, self._tokens = self._tokens, set()
        for cookie in cookies:
            value = cookie["value"].strip('"')
            if is_credential(cookie["name"], value) or (cookie["httpOnly"] and looks_random(value)):
                tokens |= {value, unquote(value)}
        return frozenset(tokens)

    def _request(self, request: Request) -> None:
        if request.resource_type in _ASKED:
            self._tokens |= address_secrets(request.url)
