"""Two layouts that the judge was not developed against."""

from benchmarks.layouts.facts import Item, catalogue, offer_state, shown
from benchmarks.layouts.page import Page, layout


@layout
def held_out_a(page: Page) -> str:
    """A gallery in two columns: the values are pills, and the name comes after them as a caption."""
    data = catalogue(page)
    pill = (
        "display:inline-block; border:var(--edge); border-radius:20px; padding:3px 12px; margin:0 6px 6px 0"
    )

    def figure(item: Item) -> str:
        pills = "".join(
            f'<span style="{pill}"><small>{page.text(label)}</small> {shown(page, item, label)}</span>'
            for label in page.order(data.fields)
        )
        band = '<div style="height:70px; margin-bottom:10px; background:var(--line)"></div>'
        caption = f'<figcaption style="font-size:1.25em">{page.text(item.name)}</figcaption>'
        box = "float:left; width:47%; height:220px; margin:0 var(--gap) var(--gap) 0"
        return (
            f'<figure class="card" style="{box}">{band}{page.wrap(f"<div>{pills}</div>")}{caption}</figure>'
        )

    title, figures = page.text(data.title), page.each(data.items, figure)
    return f'<h1>{title}</h1><div style="display:flow-root">{figures}</div>'


@layout
def held_out_b(page: Page) -> str:
    """A matrix of tick boxes, each named by its column's header and placed by its row's."""
    roles = [page.name(one) for one in ("Editor/Author", "Editor in chief/Author on leave", "Guest/Intern")]
    rights = [page.name(one) for one in ("View/Read", "Publish/Export", "Delete/Archive")]
    states = {(role, right): page.random.random() < 0.5 for role in roles for right in rights}
    for (role, right), on in states.items():
        offer_state(page, right, on, near=role)
    rights = page.order(rights)
    head = "".join(f'<th id="{right}" scope="col">{page.text(right)}</th>' for right in rights)

    def cell(role: str, right: str) -> str:
        box = f'<input type="checkbox" aria-labelledby="{right}" {"checked" * states[role, right]}>'
        return f"<td>{page.wrap(box)}</td>"

    rows = "".join(
        f'<tr><th scope="row">{page.text(role)}</th>{"".join(cell(role, right) for right in rights)}</tr>'
        for role in page.order(roles)
    )
    style = """<style>table { border-collapse:collapse } [scope=row] { text-align:left !important }
td, th { padding:var(--pad) 32px; text-align:center; border-bottom:var(--edge) }</style>"""
    return f"{style}<h1>{page.text('Permissions')}</h1><table><tr><td></td>{head}</tr>{rows}</table>"
