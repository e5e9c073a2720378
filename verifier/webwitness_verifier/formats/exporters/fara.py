"""The Universal Verifier's input, which is a run in Fara's format with its task beside it."""

from pathlib import Path
from typing import Any

import orjson

from webwitness.files.disk import write_file, write_json
from webwitness.runs.reading import Run, Step
from webwitness_verifier.formats.exporters.wording import (
    action_words,
    final_step,
    is_broken,
    is_ending,
    knows,
    taken_steps,
    thought_of,
)
from webwitness_verifier.formats.importers.fara import NO_ANSWER
from webwitness_verifier.formats.importers.main_files import LOG
from webwitness_verifier.formats.importers.values import given


def write(run: Run, folder: Path) -> list[str]:
    pictured = [state.index for state in run.states if run.hash(state.index, "screenshot.png")]
    names: dict[int | None, str] = {state: f"screenshot{state}.png" for state in pictured}
    for state in pictured:
        write_file(folder / names[state], run.read(state, "screenshot.png"))
    events = [_event(run, step, names) for step in taken_steps(run)]
    # The verifier reads one screenshot for each row, so without a last row it would miss the last page.
    final = final_step(run)
    status = run.status if knows(run, "status") else None
    events.append(_event(run, final or Step({"type": "finish"}, None), names))
    if final is None:
        events[-1] |= {"added_by_export": True, "run_status": status}
    write_file(folder / LOG, b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in events))
    # The verifier refuses any other field here.
    answer = {
        "final_answer": run.final_answer or NO_ANSWER,
        "env_state_json": NO_ANSWER,
        "env_state_raw": NO_ANSWER,
        "screenshots": list(names.values()),
        "is_aborted": is_broken(run),
        "is_rel_paths": True,
        "token_usage": run.details.get("token_usage", {}),
    }
    write_json(folder / "final_answer.json", answer)
    task = {"task_id": run.task.id, "confirmed_task": run.task.instruction, "website": run.task.url}
    fields = {name: value for name, value in run.task.extra.items() if isinstance(value, str | int | float)}
    write_json(folder / "task_data.json", [{**task, **fields, **task}])
    if not pictured:
        return ["the run has no screenshots, which the Universal Verifier needs"]
    if [step.state for step in taken_steps(run)] != pictured[1:]:
        return [
            "the Universal Verifier pairs steps with screenshots by position, which does not fit this run"
        ]
    return []


def _event(run: Run, step: Step, names: dict[int | None, str]) -> dict[str, Any]:
    name = step.action["type"]
    fields = {key: value for key, value in step.action.items() if key not in ("type", "action", "thoughts")}
    if is_ending(step):
        name, fields = "terminate", given(status=step.details.get("claimed"))
    url = step.details.get("url") or (None if step.state is None else run.states[step.state].url)
    return {
        "source": "WebSurfer",
        "type": "WebSurferEvent",
        "message": action_words({"type": name, **fields}),
        "action": name,
        "arguments": {"action": name, **fields, "thoughts": thought_of(step) or ""},
        "url": url or "",
        "screenshot": names.get(step.state),
        "execution_status": "error" if step.error else "success",
        **given(error=step.error),
    }
