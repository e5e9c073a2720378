"""Telling a bot wall or a broken page from one that only mentions such things."""

import re

from webwitness.observation.lines import Observation

_MAX_WORDS = 130
_WIDGET_WORDS = 40
_NAME_WORDS = 8
"""What may stand before the challenge: the site's name, or a short heading."""
_MAX_CONTROLS = 8
_FIELDS = ("textbox", "searchbox", "combobox", "select", "spinbutton", "slider", "radio")
_ANSWER_FIELD = re.compile(r"captcha|characters|letters", re.IGNORECASE)
_HUMAN = r"(a\ )?(real\ )?(human(\ being)?|person|not\ a\ (ro)?bot)"
# A sentence of its own, addressed to the visitor.
_CHALLENGE = re.compile(
    rf"""(^|[.!?…:]\s+)(sorry,\ )?(please,?\ |we\ (just\ )?need\ to\ |let['’]s\ )?(
      ((verify|confirm|prove|check)(ing)?|mak(e|ing)\ sure|press\ (&|and)\ hold\ to\ confirm)
        \ (that\ |if\ )?you(\ are|['’]re)\ {_HUMAN}
      |are\ you\ {_HUMAN}|are\ you\ a\ (ro)?bot|robot\ or\ human|(human|bot)\ verification|robot\ check
      |checking\ (your\ browser|if\ the\ site\ connection\ is\ secure)|performing\ security\ verification
      |enable\ javascript\ and\ cookies|(complete|solve)\ the\ (security\ check|captcha)
      |(our\ systems\ have|we(\ have|['’]ve)?)\ detected\ unusual\ traffic|pardon\ our\ interruption
      |you\ have\ been\ blocked|access\ to\ this\ page\ has\ been\ denied
      |the\ requested\ url\ was\ rejected|request\ unsuccessful|enter\ the\ characters\ you\ see
      |((we(\ are|['’]re)|th(e|is)\ \w+\ is)\ )?(currently\ |temporarily\ )?(down\ for|under(going)?)
        \ (scheduled\ )?maintenance|service\ (temporarily\ )?unavailable
    )(\s*($|[.!?…(])|\ (by|to|before|below|from|and)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_TITLE = re.compile(r"just a moment(\.\.\.|…)|attention required! \| cloudflare", re.IGNORECASE)
# A firewall's refusal gives a number to quote to its owner.
_INCIDENT = re.compile(r"(reference\ \#|(ray|incident|support)\ id\b)", re.IGNORECASE)
_TROUBLE = re.compile(
    r"went wrong|error|(could ?n[o'’]t|cannot|unable to|failed to) (load|fetch|connect)"
    r"|try again|loading\W*$",
    re.IGNORECASE,
)


def lacks_content(page: Observation, *, frame: bool) -> bool:
    """For a page of which a part failed to load: whether that part was the page, as a frame is."""
    words = sum(len(line.text.split()) for line in page.lines[: _MAX_WORDS + 1])
    return words <= _MAX_WORDS and (
        frame or not words or any(_TROUBLE.search(line.text) for line in page.lines)
    )


def is_wall(page: Observation, *, widget: bool) -> bool:
    """A nearly empty page that asks only for proof of a human. `widget` is a challenge's frame or box."""
    if len(page.lines) > _MAX_WORDS:
        return False
    words = sum(len(line.text.split()) for line in page.lines)
    controls = [mark for _, mark in page.controls()]
    if words > _MAX_WORDS or len(controls) > _MAX_CONTROLS:
        return False
    if any(mark.kind in _FIELDS and not _ANSWER_FIELD.search(" ".join(mark.labels)) for mark in controls):
        return False
    if widget and words <= _WIDGET_WORDS:
        return True
    if _TITLE.fullmatch(page.title) or _CHALLENGE.fullmatch(page.title):
        return True
    if "denied" in page.text.casefold() and any(_INCIDENT.search(line.text) for line in page.lines):
        return True
    # A box to tick, with a button to send, is a form.
    is_form = {"checkbox", "button"} <= {mark.kind for mark in controls}
    before = 0
    for line in page.lines:
        if before <= _NAME_WORDS and _CHALLENGE.search(line.text) and not (is_form and before):
            return True
        before += len(line.text.split())
    return False
