"""The same project folder every time, from seed.toml."""

import json
import os
import random
import tomllib
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

SEED = tomllib.loads((Path(__file__).parent / "seed.toml").read_text("utf-8"))
FLOW = {"Jan": 28.4, "Feb": 33.9, "Mar": 41.7, "Apr": 24.1, "May": 15.6, "Jun": 9.8}
SAMPLES, LATE = 132, 12
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
NO_NEWS = "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"


def write_project(data: Path) -> list[Path]:
    """Give the notebooks that are to be stored with their outputs."""
    project = data / "project"
    _write(data / NO_NEWS, json.dumps({"fetchNews": "false"}))
    for name, text in SEED["files"].items():
        _write(project / name, text)
    _write(project / "data/sites.json", json.dumps({site["name"]: site for site in SEED["sites"]}, indent=2))
    _write(project / "data/samples.csv", _samples(SAMPLES - LATE))
    _write(project / "data/rainfall.csv", "month;mm;wet_days\nJan;88;17\nFeb;64;13\nMar;121;19\nApr;47;9\n")
    _write(project / "archive/logger-2024.txt", "12:00 level 0.41 m\n" * 9000)
    _draw_flow(project / "figures/flow.png")
    notebooks = {project / f"notebooks/{name}.ipynb": cells for name, cells in SEED["notebooks"].items()}
    for path, cells in notebooks.items():
        _write(path, _notebook(cells))
    return list(notebooks)


def add_late_samples(data: Path) -> None:
    """After the notebooks have run, so that their stored outputs are stale, as real ones often are."""
    _write(data / "project/data/samples.csv", _samples(SAMPLES))
    for number, path in enumerate(sorted((data / "project").rglob("*"))):
        when = (datetime(2024, 3, 1, tzinfo=UTC) + timedelta(number)).timestamp()
        os.utime(path, (when, when))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="\n")


def _samples(count: int) -> str:
    chance = random.Random(3).random
    lines = ["id,day,site,nitrate,oxygen,temp"]
    for number in range(count):
        site, day = number % 6, date(2025, 1, 6) + timedelta(14 * (number // 6))
        nitrate = (2, 4, 7, 6, 9, 5)[site] + 5 * chance() + number / 80
        oxygen, temp = (11, 10, 9, 8, 6, 7)[site] + 2 * chance() - 1, 4 + 14 * chance()
        lines.append(f"S{number + 1:03},{day},LD{site + 1},{nitrate:.2f},{oxygen:.2f},{temp:.1f}")
    return "\n".join(lines) + "\n"


def _notebook(sources: list[str]) -> str:
    code = {"cell_type": "code", "outputs": [], "execution_count": None}
    cells = [
        {"id": f"cell-{number}", "metadata": {}, "source": source}
        | ({"cell_type": "markdown"} if source.startswith("# ") else code)
        for number, source in enumerate(sources)
    ]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": KERNEL}, "cells": cells}
    )


def _draw_flow(path: Path) -> None:
    image = Image.new("RGB", (640, 400), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(18)
    pen.text((320, 24), "Mean flow at Mill Weir, cubic metres a second", "black", font, "mm")
    for number, (month, flow) in enumerate(FLOW.items()):
        x, top = 70 + 100 * number, 350 - 6.5 * flow
        pen.rectangle((x - 30, top, x + 30, 350), "steelblue")
        pen.text((x, top - 14), str(flow), "black", font, "mm")
        pen.text((x, 370), month, "black", font, "mm")
    path.parent.mkdir()
    image.save(path)
