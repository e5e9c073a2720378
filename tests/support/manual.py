"""Reading the manual's Markdown, for the tests that hold it against the product."""

import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "task-recorder/README.md",
    ROOT / "verifier/README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("examples/*/*.md")),
]


@dataclass(frozen=True)
class Block:
    """A fenced block. Its label follows the language: a file to save it as, or `not-run`."""

    heading: str
    language: str
    label: str
    text: str


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    tokens, heading = _tokens(page), ""
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[index + 1].content
        elif token.type == "fence":
            language, _, label = token.info.partition(" ")
            yield Block(heading, language, label, token.content)


def headings(page):
    tokens = _tokens(page)
    return [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    return [
        token.attrs.get("href") or token.attrs["src"]
        for token in _inline(page)
        if token.type in ("link_open", "image")
    ]


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def shell_lines(text):
    """Each command as a list of words."""
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines())
    return [words for words in lines if words]


def missing_lines(shown, printed):
    """The lines of an excerpt that were not printed. Spacing does not count, and `…` stands for anything."""
    printed = " ".join(printed.split())
    return [
        line
        for line in shown.splitlines()
        if not all(" ".join(piece.split()) in printed for piece in line.split("…"))
    ]
