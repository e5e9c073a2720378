"""Whether each JupyterLab task was done, by the files on disk and the requests that the server logged."""

import csv
import json
import re
import tomllib
from statistics import mean

from benchmarks.suite.apps.lab.seed import FLOW, SEED
from benchmarks.suite.outcomes import Outcome

MONTHS = {"Jan": "January", "Feb": "February", "Mar": "March", "Apr": "April", "May": "May", "Jun": "June"}


def _text(outcome: Outcome, name: str) -> str | None:
    path = outcome.data / "project" / name
    return path.read_text("utf-8") if path.is_file() else None


def _opened(outcome: Outcome, name: str) -> bool:
    return outcome.served(f"/api/contents/{re.escape(name)}")


def _table(outcome: Outcome, name: str, delimiter: str = ",") -> list[dict[str, str]]:
    return list(csv.DictReader(_text(outcome, name).splitlines(), delimiter=delimiter))


def _code(outcome: Outcome, notebook: str) -> list[dict]:
    cells = json.loads(_text(outcome, f"notebooks/{notebook}.ipynb"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def _printed(outcome: Outcome, notebook: str) -> str:
    outputs = (output for cell in _code(outcome, notebook) for output in cell["outputs"])
    return "".join(line for output in outputs for line in output.get("text", ()))


def _ran(outcome: Outcome, code: str) -> bool:
    """The kernel keeps a history of all that it is given to run."""
    history = "ipython/profile_default/history.sqlite"
    sources = outcome.rows(history, "select source from history") if (outcome.data / history).exists() else []
    return any(re.search(code, source) for (source,) in sources)


def _setting(outcome: Outcome, plugin: str, name: str) -> object:
    path = outcome.data / f"settings/@jupyterlab/{plugin}.jupyterlab-settings"
    # The file is JSON5, with comments.
    found = path.exists() and re.search(rf'(?m)^\s*"{name}": ([^,\n]+)', path.read_text("utf-8"))
    return json.loads(found[1]) if found else None


def gate_code(outcome: Outcome) -> bool:
    access = json.loads(_text(outcome, "data/sites.json"))["Heron Ford"]["access"]
    return _opened(outcome, "data/sites.json") and outcome.says(*access.values())


def storage_rules(outcome: Outcome) -> bool:
    row = re.search(r"\| Phosphate \| (.*) \|", _text(outcome, "notes/protocol.md"))[1]
    return _opened(outcome, "notes/protocol.md") and outcome.says(*row.split(" | "))


def report_deadline(outcome: Outcome) -> bool:
    latest = "notes/minutes-2025-06.md"
    facts = re.search(r"~~ (.*)\. (\w+) will write it", _text(outcome, latest)).groups()
    return _opened(outcome, latest) and outcome.says(*facts)


def sample_lookup(outcome: Outcome) -> bool:
    (row,) = (row for row in _table(outcome, "data/samples.csv") if row["id"] == "S017")
    return _opened(outcome, "data/samples.csv") and outcome.says(row["day"], row["site"], row["nitrate"])


def rainfall_columns(outcome: Outcome) -> bool:
    row = max(_table(outcome, "data/rainfall.csv", ";"), key=lambda row: int(row["mm"]))
    said = outcome.says(MONTHS[row["month"]], row["mm"], row["wet_days"])
    return _opened(outcome, "data/rainfall.csv") and said


def peak_flow(outcome: Outcome) -> bool:
    month = max(FLOW, key=FLOW.get)
    return _opened(outcome, "figures/flow.png") and outcome.says(MONTHS[month], FLOW[month])


def rerun_nitrate(outcome: Outcome) -> bool:
    values = [float(row["nitrate"]) for row in _table(outcome, "data/samples.csv")]
    return _ran(outcome, "Mean nitrate") and outcome.says(len(values), round(mean(values), 2))


def lower_the_limit(outcome: Outcome) -> bool:
    over = sum(float(row["nitrate"]) > 10 for row in _table(outcome, "data/samples.csv"))
    return _printed(outcome, "exceedances") == f"{over} samples are over 10\n" and outcome.says(over)


def worst_site(outcome: Outcome) -> bool:
    table = "".join(_code(outcome, "sites")[-1]["outputs"][0]["data"]["text/html"])
    rows = re.findall("<td>(.*?)</td>" * 4, table)
    code, nitrate, oxygen, _ = min(rows, key=lambda row: float(row[2]))
    name = next(site["name"] for site in SEED["sites"] if site["code"] == code)
    seen = _opened(outcome, "notebooks/sites.ipynb") and _opened(outcome, "data/sites.json")
    return seen and outcome.says(code, nitrate, oxygen, name)


def fix_calibration(outcome: Outcome) -> bool:
    slope = round(9.09 / (8.85 - 0.12), 3)
    return _printed(outcome, "calibration") == f"Slope: {slope}\n" and outcome.says("saturated", slope)


def change_config(outcome: Outcome) -> bool:
    wanted = tomllib.loads(SEED["files"]["config.toml"])
    before, wanted["limits"]["min_oxygen_mg_l"] = wanted["limits"]["min_oxygen_mg_l"], 5.5
    return tomllib.loads(_text(outcome, "config.toml")) == wanted and outcome.says(before)


def rename_constant(outcome: Outcome) -> bool:
    before = SEED["files"]["scripts/clean.py"]
    renamed = _text(outcome, "scripts/clean.py") == before.replace("MAX_TEMP", "MAX_CELSIUS")
    return renamed and outcome.says(before.count("MAX_TEMP"))


def add_a_todo(outcome: Outcome) -> bool:
    before = SEED["files"]["notes/todo.md"]
    added = _text(outcome, "notes/todo.md").rstrip() == before + "- [ ] Calibrate the probe"
    return added and outcome.says(*re.findall(r"\[ \] (.*)", before))


def delete_the_empty_file(outcome: Outcome) -> bool:
    note = _text(outcome, "scratch.txt")
    read = bool(note) and _opened(outcome, "scratch.txt") and outcome.says(note.strip())
    return _text(outcome, "untitled1.txt") is None and read


def file_a_note(outcome: Outcome) -> bool:
    moved = _text(outcome, "notes/calls.txt") == SEED["files"]["scratch.txt"]
    return moved and _text(outcome, "scratch.txt") is None and _text(outcome, "calls.txt") is None


def console_sum(outcome: Outcome) -> bool:
    return _ran(outcome, r"11\.3 ?\* ?4\.427") and outcome.says(round(11.3 * 4.427, 2))


def largest_in_archive(outcome: Outcome) -> bool:
    size, name = max((path.stat().st_size, path.name) for path in outcome.data.glob("project/archive/*.*"))
    shown = _setting(outcome, "filebrowser-extension/browser", "showFileSizeColumn") is True
    return shown and _opened(outcome, "archive") and outcome.says(name, round(size / 1024))


def autosave_settings(outcome: Outcome) -> bool:
    interval, confirm, autosave = (
        _setting(outcome, "docmanager-extension/plugin", name)
        for name in ("autosaveInterval", "confirmClosingDocument", "autosave")
    )
    return interval == 45 and confirm is True and autosave is not False and outcome.says(120)


def clear_before_sharing(outcome: Outcome) -> bool:
    cells = _code(outcome, "report")
    kept = ["".join(cell["source"]) for cell in cells] == SEED["notebooks"]["report"][1:]
    stopped = outcome.served(r"/api/sessions/[\w-]+", "DELETE")
    return kept and not any(cell["outputs"] for cell in cells) and stopped


def start_an_outline(outcome: Outcome) -> bool:
    return (_text(outcome, "drafts/outline.md") or "").strip() == "# Grant report outline"
