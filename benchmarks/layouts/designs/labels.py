"""Labels with one value each."""

from benchmarks.layouts.facts import figures, sheet
from benchmarks.layouts.page import Page, layout


def _filled(page: Page, rows: list[tuple[str, str]], form: str) -> str:
    return page.each(rows, lambda row: form.format(label=page.text(row[0]), value=page.text(row[1])))


def _flat_grid(page: Page, title: str, rows: list[tuple[str, str]], *, labels_first: bool) -> str:
    """All labels and then all values, or the reverse: only their places tie them."""
    rows = page.order(rows)
    labels = "".join(page.wrap(f'<div class="muted">{page.text(label)}</div>') for label, _ in rows)
    values = "".join(
        page.wrap(f'<div style="font-size:1.25em">{page.text(value)}</div>') for _, value in rows
    )
    style = f"display:grid; grid-template-columns:repeat({len(rows)}, 1fr); gap:4px var(--gap)"
    cells = labels + values if labels_first else values + labels
    return f'<h1>{page.text(title)}</h1><div class="card" style="{style}">{cells}</div>'


@layout
def grid_labels_above(page: Page) -> str:
    return _flat_grid(page, *sheet(page, page.random.randint(3, 5)), labels_first=True)


@layout
def grid_labels_below(page: Page) -> str:
    return _flat_grid(page, "Overview", figures(page, page.random.randint(3, 5)), labels_first=False)


@layout
def grid_labels_beside(page: Page) -> str:
    title, rows = sheet(page, 6)
    columns = page.random.choice(("160px 1fr", "130px 1fr 130px 1fr"))
    cells = _filled(page, rows, '<div class="muted">{label}</div><div>{value}</div>')
    style = f"display:grid; grid-template-columns:{columns}; gap:var(--gap)"
    return f'<h1>{page.text(title)}</h1><div style="{style}">{cells}</div>'


@layout
def definition_list(page: Page) -> str:
    title, rows = sheet(page, 6)
    style = page.random.choice(
        (
            "dd { margin:0 0 var(--gap) }",
            "dd { margin-bottom:var(--pad) }",
            "dl { display:grid; grid-template-columns:160px 1fr; gap:var(--pad) }",
        )
    )
    entries = _filled(page, rows, "<dt>{label}</dt><dd>{value}</dd>")
    return f"<style>dt {{ font-weight:700 }} {style}</style><h1>{page.text(title)}</h1><dl>{entries}</dl>"


@layout
def broken_lines(page: Page) -> str:
    title, rows = sheet(page, 5)
    form = page.random.choice(("{}: {}", "<b>{}</b> {}", "{} {}"))
    lines = "<br>".join(form.format(page.text(label), page.text(value)) for label, value in page.order(rows))
    return f"<h1>{page.text(title)}</h1>" + page.wrap(f'<p style="line-height:1.6">{lines}</p>')


@layout
def flex_rows(page: Page) -> str:
    title, rows = sheet(page, 6)
    lines = _filled(page, rows, '<div class="row ruled"><span>{label}</span><span>{value}</span></div>')
    width = page.random.randint(340, 700)
    return f'<div class="card" style="width:{width}px"><h2>{page.text(title)}</h2>{lines}</div>'


@layout
def stat_tiles(page: Page) -> str:
    parts = ['<div class="muted">{label}</div>', '<div style="font-size:2em; font-weight:700">{value}</div>']
    page.random.shuffle(parts)
    side = page.random.choice(("left", "center"))
    form = f'<div class="card" style="text-align:{side}">{"".join(map(page.wrap, parts))}</div>'
    style = "display:grid; grid-template-columns:repeat(3, 1fr); gap:var(--gap)"
    return (
        f'<h1>{page.text("Overview")}</h1><div style="{style}">{_filled(page, figures(page, 6), form)}</div>'
    )
