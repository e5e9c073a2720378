"""Make docs/report.png, the README's picture, from a new run of the demo.

uv run python docs/report_picture.py
"""

import asyncio
import io
import tempfile
from pathlib import Path

from PIL import Image

from webwitness.demo import run_demo
from webwitness_recorder.browser.launch import open_browser

PICTURE = Path(__file__).with_name("report.png")


async def photograph(report: Path) -> bytes:
    async with open_browser() as browser:
        page = await browser.new_page(viewport={"width": 1400, "height": 920}, device_scale_factor=1.25)
        await page.goto(f"{report.as_uri()}#task=right&criterion=bag")
        await page.locator(".chosen").evaluate("criterion => criterion.scrollIntoView()")
        await page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
        return await page.screenshot()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data = asyncio.run(photograph(run_demo(scratch) / "results" / "report.html"))
    # A palette makes the file a third of the size, and a page of flat colours looks the same.
    picture = Image.open(io.BytesIO(data)).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE).save(
        PICTURE, optimize=True
    )


if __name__ == "__main__":
    main()
