"""What counts as a secret: one definition for form fields, a task's fields, addresses and cookies."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, unquote_plus

# The page's script is given these two, so they keep to what JavaScript's patterns can say.
SECRET_NAME = (
    r"(?:pass[ _-]?(?:word|wort|wd|code|phrase)|(?<![a-z])(?:pwd|pin|cv[vc]2?|csc|t?otp)(?![a-z])"
    r"|(?:secret|token|^pass)[ *:]*$|(?:api|access|secret|private)[ _-]?(?:key|token)"
    r"|(?:security|verification|one[ _-]?time|2fa|mfa)[ _-]?code"
    r"|(?:card|(?<![a-z])cc)[ _-]?(?:num|no\b|cv[vc])"
    r"|(?:credit|debit)[ _-]?card|passord|kennwort|mot de passe|contraseña|(?<![a-z])senha|wachtwoord|пароль"
    r"|密码|密碼|パスワード|비밀번호)"
    # Words about a secret, as in "API key name".
    r"(?![a-z]*[ _-]*(?:name|label|hint|length|polic|description|type|holder|expir|count|required))"
)
SECRET_AUTOCOMPLETE = r"\b(?:cc-(?:number|csc|exp)|(?:current|new)-password|one-time-code)"
LONGEST_NAME = 40
"""A longer label is a sentence that may only mention a password."""

# In an address or a cookie, these name a credential if the value is long enough to be one.
_CREDENTIAL = re.compile(
    r"sess(?!ion[_-]?(name|title|type|date))|(?<![a-z])(sid|sig|ticket)$|signature|credential|auth(?!ors?(?![a-z]))"
    r"|jwt|[cx]srf|token|secret|^saml",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"(?<![a-z])(key|code)$", re.IGNORECASE)
_SHORTEST_TOKEN = 8
_WORDS = re.compile(r"[A-Z]?[a-z]{1,15}(?:[ _./-][A-Za-z]{1,15}|[A-Z][a-z]{2,14})*")
_RANDOM = re.compile(r"[A-Za-z0-9]{10}")

_VALUE = r"""[^\s&#;?"'<>()\[\]{}\\|]+"""
_PARAMETER = re.compile(rf"[?&#;]([\w.%\[\]-]{{1,60}})=(?=({_VALUE}))")
# An address inside another's parameter.
_INNER_PARAMETER = re.compile(
    r"%(?:25)?(?:3F|26|23)([\w.-]{1,60})%(?:25)?3D(?=((?:[\w.~+-]|%(?!(?:25)?2[36]))+))"
)
_LOGIN = re.compile(r"""://(?:[^\s/?#:@"'<>]*:)?([^\s/?#"'<>]+)@(?=[\w\[])""")
_ONE_TIME_PATH = re.compile(
    r"(?:reset|token|magic|verif|confirm|activat|invit|login|signin)[\w-]{0,20}/(?:\w{1,8}/)?"
    r"((?=[\w.-]{0,60}?(?:[A-Za-z0-9]{16}|[0-9a-f]{4}-[0-9a-f]{12}))(?=[\w.-]{0,60}\d)[\w.-]+)"
)
_JWT = re.compile(r"(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)")


@lru_cache(maxsize=4096)
def names_secret(name: str) -> bool:
    return len(name.strip()) <= LONGEST_NAME and mentions_secret(name)


def mentions_secret(text: str) -> bool:
    return bool(re.search(SECRET_NAME, text.strip(), re.IGNORECASE))


def is_secret_field(attributes: Mapping[str, Any]) -> bool:
    """For a field that another tool describes by its attributes."""
    names = (attributes.get(key) for key in ("name", "id", "placeholder", "aria-label"))
    return (
        attributes.get("type") == "password"
        or bool(re.search(SECRET_AUTOCOMPLETE, str(attributes.get("autocomplete")), re.IGNORECASE))
        or any(isinstance(name, str) and names_secret(name) for name in names)
    )


def is_secret_entry(name: object, value: object) -> bool:
    """For a field of a task, of an action, or of any other JSON."""
    return type(value) in (str, int) and value != "" and names_secret(str(name))


def secret_entries(value: Any) -> Iterator[tuple[str, str]]:
    """The name and the value of each such field, however deep."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from [(name, str(item))] if is_secret_entry(name, item) else secret_entries(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secret_entries(item)


def is_credential(name: str, value: str) -> bool:
    """For a parameter of an address, or a cookie."""
    if names_secret(name):
        return True
    if len(value) < _SHORTEST_TOKEN:
        return False
    return bool(_CREDENTIAL.search(name) or (_VAGUE.search(name) and looks_random(value)))


def looks_random(value: str) -> bool:
    return bool(_RANDOM.search(value)) and not _WORDS.fullmatch(value)


def is_distinctive(token: str) -> bool:
    """Whether a site's token may be sought in other text. That of `?token=expired` would destroy evidence."""
    return len(token) >= _SHORTEST_TOKEN and not _WORDS.fullmatch(token)


def address_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the addresses in a text hold a secret. They are known by their shape alone."""
    for pattern in (_PARAMETER, _INNER_PARAMETER):
        for match in pattern.finditer(text):
            # A sentence may go on after an address.
            value = match[2].rstrip(".,:")
            if value and is_credential(unquote(match[1]), value):
                yield match.start(2), match.start(2) + len(value)
    for pattern in (_LOGIN, _ONE_TIME_PATH, _JWT):
        yield from (match.span(1) for match in pattern.finditer(text))


def address_secrets(text: str) -> set[str]:
    found = {text[start:end] for start, end in address_spans(text)}
    return {spell(value) for value in found for spell in (unquote, unquote_plus)}
