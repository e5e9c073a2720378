"""PDFs in the browser's own viewer."""

import io

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from webwitness import Task, open_run
from webwitness.runs.writing import RunWriter
from webwitness_recorder.capture import pdfs
from webwitness_recorder.capture.observer import Observer

PICTURE = "q 99 0 0 99 60 500 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def words(*lines):
    return "BT /F1 24 Tf 60 720 Td " + " ".join(f"({line}) Tj 0 -40 Td" for line in lines) + " ET "


def pdf(*pages):
    def names(**entries):
        named = {
            key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()
        }
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    writer = PdfWriter()
    for drawing in pages:
        page, content = writer.add_blank_page(612, 792), ContentStream(None, writer)
        font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        content.set_data(drawing.encode())
        page.replace_contents(content)
    writer.write(data := io.BytesIO())
    return data.getvalue()


FEES = pdf(words("Fee schedule", "- Late fee [47] dollars"), words("Terms") + PICTURE)


def serve(site, data, **headers):
    asked = []

    def reply(request):
        asked.append(request.command)
        return 200, {"Content-Type": "application/pdf", **headers}, data

    site["/fees.pdf"] = reply
    return asked


def white_share(png):
    return Image.open(io.BytesIO(png)).convert("L").histogram()[255] / (1280 * 720)


async def test_a_pdf_gives_its_text_and_is_drawn_before_the_screenshot(load, page, site):
    serve(site, FEES, **{"Cache-Control": "no-store"})
    observer = await load("<a href=fees.pdf>Fees</a>")
    await page.click("a")
    capture = await observer.capture()
    assert capture.observation.text.partition("\n\n")[2].splitlines() == [
        "@screen",
        "Fee schedule",
        r"\- Late fee \[47\] dollars",
        "@below",
        "Terms",
        '[gap "page 2 of the PDF has pictures"]',
    ]
    assert capture.observation.warnings == []
    assert white_share(capture.screenshot) > 0.2


@pytest.mark.parametrize(
    "html",
    ["<iframe src=fees.pdf></iframe>", "<embed src=fees.pdf>", "<object data=fees.pdf height=200></object>"],
)
async def test_an_embedded_pdf_gives_its_text(load, site, html):
    serve(site, FEES)
    observation = (await (await load(html)).capture()).observation
    assert "- Late fee [47] dollars" in [line.text for line in observation.lines]


async def test_a_form_is_not_sent_again_for_its_pdf(load, page, site):
    asked = serve(site, FEES, **{"Cache-Control": "no-store"})
    observer = await load("<form method=post action=fees.pdf><button>Go</button></form>")
    await page.click("button")
    assert "[gap" in (await observer.capture()).observation.text
    assert asked == ["POST"]


@pytest.mark.parametrize(
    ("data", "limit", "gap"),
    [(FEES, 100, "PDF not read: it is larger than"), (b"%PDF-1.4 torn", 10**6, "PDF not read from page 1")],
    ids=["too large", "damaged"],
)
async def test_a_pdf_that_cannot_be_read_is_a_named_gap(page, site, monkeypatch, data, limit, gap):
    monkeypatch.setattr(pdfs, "_MAX_BYTES", limit)
    serve(site, data)
    await page.goto(site.url + "fees.pdf")
    assert f'[gap "{gap}' in (await (await Observer.of(page)).observe()).text


async def test_a_secret_in_a_pdf_is_masked_and_painted_over_even_if_it_is_learnt_later(page, site, tmp_path):
    serve(site, pdf(words("Your code is tulip-4471")))
    await page.goto(site.url + "fees.pdf")
    writer = RunWriter(tmp_path, Task("task", "", site.url), "script", {})
    _, stored = writer.add_state(await (await Observer.of(page)).capture())
    assert white_share(stored.screenshot) > 0.2
    writer.add_secrets(["tulip-4471"])
    run = open_run(tmp_path)
    assert b"Your code is" in run.read(0, "observation.txt")
    assert b"tulip" not in run.read(0, "observation.txt") + run.read(0, "reference.html.gz")
    assert white_share(run.read(0, "screenshot.png")) == 0
