"""Named items with several values each: tables, cards, lists, sections and threads."""

from benchmarks.layouts.facts import Catalogue, Item, catalogue, remarks, shown
from benchmarks.layouts.page import Page, layout


def _titled(page: Page, title: str, body: str) -> str:
    return f"<h1>{page.text(title)}</h1>{body}"


def _cells(page: Page, data: Catalogue, item: Item) -> list[str]:
    return [page.text(item.name), *(shown(page, item, label) for label in data.fields)]


def _lines(page: Page, data: Catalogue, item: Item, form: str) -> list[str]:
    return [form.format(page.text(label), shown(page, item, label)) for label in page.order(data.fields)]


def _table(page: Page, title: str, head: list[str], rows: list[list[str]]) -> str:
    rule = page.random.choice(("border:var(--edge)", "border-bottom:var(--edge)", "border:0"))
    side = page.random.choice(("left", "center", "right"))
    style = (
        f"<style>table {{ border-collapse:collapse; width:{page.random.randint(80, 100)}% }}"
        f"td, th {{ {rule}; padding:var(--pad); text-align:{side} }}"
        "tbody tr:nth-child(odd) { background:var(--panel) }</style>"
    )
    top = "".join(f"<th>{page.wrap(page.text(cell))}</th>" for cell in head)
    body = "".join(
        "<tr>" + "".join(f"<td>{page.wrap(cell)}</td>" for cell in row) + "</tr>" for row in page.order(rows)
    )
    return _titled(page, title, f"{style}<table><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>")


@layout
def table(page: Page) -> str:
    data = catalogue(page, table=True)
    rows = [_cells(page, data, item) for item in data.items]
    return _table(page, data.title, [data.heading, *data.fields], rows)


@layout
def comparison_table(page: Page) -> str:
    """Each item is a column."""
    data = catalogue(page)
    items = page.order(data.items)
    rows = [[page.text(label), *(shown(page, item, label) for item in items)] for label in data.fields]
    return _table(page, data.title, [data.heading, *(item.name for item in items)], rows)


@layout
def div_table(page: Page) -> str:
    data = catalogue(page, table=True)
    roles = page.random.random() < 0.4

    def div(role: str, inner: str, more: str = "") -> str:
        return f"<div {f'role={role}' if roles else ''} {more}>{inner}</div>"

    def row(cells: list[str], role: str, style: str = "") -> str:
        return div("row", "".join(div(role, cell) for cell in cells), f'class="across ruled" style="{style}"')

    head = row([page.text(cell) for cell in (data.heading, *data.fields)], "columnheader", "font-weight:700")
    body = page.each(data.items, lambda item: row(_cells(page, data, item), "cell"))
    return _titled(page, data.title, div("table", head + body))


def _cards(page: Page, direction: str) -> str:
    data = catalogue(page)
    title = page.random.choice(
        ("<h3>{}</h3>", '<div style="font-weight:700">{}</div>', "<a href=#item>{}</a>")
    )
    form = page.random.choice(
        ('<div class="row"><span class="muted">{}</span><span>{}</span></div>', "<p>{}: {}</p>")
    )
    button = page.random.choice(("", "<button>Choose</button>")) if direction == "across" else ""

    def card(item: Item) -> str:
        lines = page.wrap("".join(_lines(page, data, item, form)))
        return f'<div class="card">{page.wrap(title.format(page.text(item.name)))}{lines}{button}</div>'

    return _titled(page, data.title, f'<div class="{direction}">{page.each(data.items, card)}</div>')


@layout
def cards_in_a_row(page: Page) -> str:
    return _cards(page, "across")


@layout
def cards_in_a_column(page: Page) -> str:
    return _cards(page, "down")


@layout
def bold_list(page: Page) -> str:
    data = catalogue(page)
    form, between = page.random.choice((("<p>{}: {}</p>", ""), ("{}: {}", " · ")))
    entries = "".join(
        f'<li style="margin-bottom:var(--gap)"><b>{page.text(item.name)}</b>'
        f"<div>{page.wrap(between.join(_lines(page, data, item, form)))}</div></li>"
        for item in page.order(data.items)
    )
    return _titled(page, data.title, f"<ul>{entries}</ul>")


@layout
def flex_results(page: Page) -> str:
    """A search result: the name over its details, and the first value at the far end."""
    data = catalogue(page)
    first, *rest = data.fields

    def result(item: Item) -> str:
        details = ", ".join(f"{page.text(label)}: {shown(page, item, label)}" for label in rest)
        left = f'<div><div>{page.text(item.name)}</div><div class="muted">{details}</div></div>'
        right = f"<strong>{shown(page, item, first)}</strong>"
        return f'<div class="row ruled">{page.wrap(left)}{page.wrap(right)}</div>'

    return _titled(page, data.title, f'<div style="width:700px">{page.each(data.items, result)}</div>')


@layout
def nested_sections(page: Page) -> str:
    data = catalogue(page)
    form = page.random.choice(("<section>{}</section>", "{}"))

    def part(item: Item) -> str:
        heading = f'<h3 style="font-size:1.05em; margin-top:var(--pad)">{page.text(item.name)}</h3>'
        return form.format(heading + page.wrap("".join(_lines(page, data, item, "<p>{}: {}</p>"))))

    def group(named: tuple[str, list[Item]]) -> str:
        heading = f'<h2 style="font-size:1.3em; margin-top:var(--pad)">{page.text(named[0])}</h2>'
        return form.format(heading + page.each(named[1], part))

    groups = [("Favourites", data.items[:2]), ("Others", data.items[2:])]
    return _titled(page, data.title, page.each(groups, group))


@layout
def comments(page: Page) -> str:
    form = page.random.choice(
        (
            '<article class="card"><header><b>{}</b> <span class="muted">today</span></header>{}</article>',
            '<div class="ruled"><div class="muted">{} commented</div>{}</div>',
            '<p style="margin-top:var(--gap)">{} wrote:</p>{}',
        )
    )
    replies = page.random.random() < 0.4 and not form.startswith("<p")
    posts = [
        page.wrap(form.format(page.text(author), page.wrap(f"<p>{page.text(remark)}</p>")))
        for author, remark in page.order(remarks(page))
    ]
    if replies:
        posts[:2] = [f'<div>{posts[0]}<div style="margin:8px 0 0 40px">{posts[1]}</div></div>']
    return _titled(page, "Discussion", f'<div style="width:640px">{"".join(posts)}</div>')
