import json

import pytest

from tests.verifier.formats.sources import SOURCES, answer_only, picture, write
from tests.verifier.formats.test_importing import command, screenshots
from webwitness import Task, open_run
from webwitness.runs.reading import State, Step, run_name
from webwitness.runs.writing import RunWriter
from webwitness_verifier import export_runs, import_runs

TASK = Task("fare", "Find the fare.", "https://air.example/", extra={"reference_length": 3, "level": "easy"})
STEPS = [
    Step(
        {"type": "type", "target": {"role": "textbox", "name": "To"}, "text": "Oslo"},
        1,
        details={"thought": "City."},
    ),
    Step({"type": "click", "target": {"name": "Gone"}}, None, "no such element"),
    Step({"type": "navigate", "url": "/fares"}, 2),
]


def recorded(runs, status="finished", repeat=1, steps=STEPS, checks=None):
    writer = RunWriter(runs / run_name(TASK.id, repeat), TASK, "script", {}, repeat)
    writer.checks.update(checks or {})
    writer.usage["cost_usd"] = 0.5
    for number in range(3):
        writer.add_state_files(State(0, f"https://air.example/{number}"), {"screenshot.png": picture(number)})
    answer = "$412\non Flight 88" if status == "finished" else None
    for step in [*steps, *([Step({"type": "finish", "answer": answer}, None)] if answer else [])]:
        writer.add_step(step)
    writer.finish(status, answer, "the browser crashed" if status == "error" else None)
    return open_run(writer.folder)


def there_and_back(tmp_path, name, runs="runs"):
    (item,) = export_runs(tmp_path / runs, name, tmp_path / f"{runs}-out")
    (back,) = import_runs(tmp_path / f"{runs}-out", tmp_path / f"{runs}-back")
    assert (item.error, back.error, back.format) == (None, None, name.replace("universal-verifier", "fara"))
    return item, open_run(back.folder)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_v1_has_numbered_pictures_and_actions_as_text(tmp_path):
    run = recorded(tmp_path / "runs")
    item, back = there_and_back(tmp_path, "online-mind2web-v1")
    result = json.loads((item.folder / "result.json").read_text())
    assert result["action_history"] == [
        'textbox "To" -> TYPE text="Oslo"',
        'element "Gone" -> CLICK (failed)',
        'page -> NAVIGATE url="/fares"',
    ]
    assert (item.folder / "trajectory" / "2_full_screenshot.png").read_bytes() == picture(2)
    assert (back.task, back.final_answer, screenshots(back)) == (run.task, run.final_answer, screenshots(run))
    assert back.steps[0].details["thought"] == "City."


def test_v2_shows_each_step_with_the_page_that_it_acted_on_and_ends_with_the_answer(tmp_path):
    run = recorded(tmp_path / "runs")
    item, back = there_and_back(tmp_path, "online-mind2web-v2")
    result = json.loads((item.folder / "result.json").read_text())
    rows = result.pop("action_history")
    assert result == {
        "schema_version": "online-mind2web-v2",
        "task": "Find the fare.",
        "task_id": "fare",
        "agent_final_answer": run.final_answer,
        "reference_length": 3,
    }
    assert [(row["step"], row["screenshot"], row["action"]) for row in rows] == [
        (0, "0000.png", 'TYPE textbox "To" -> type text="Oslo" | SUCCESS'),
        (1, "0001.png", 'CLICK element "Gone" -> click | FAILED'),
        (2, "0001.png", 'page -> NAVIGATE -> navigate url="/fares" | SUCCESS'),
        (3, "0002.png", "TASK_COMPLETE -> ANSWER: $412\non Flight 88"),
    ]
    assert (item.notes, back.final_answer, screenshots(back)) == ((), run.final_answer, screenshots(run))


@pytest.mark.parametrize("status", ["finished", "max_steps", "error"])
def test_the_runners_result_keeps_answer_status_and_cost(tmp_path, status):
    run = recorded(tmp_path / "runs", status)
    _, back = there_and_back(tmp_path, "runner")
    assert (back.status, back.final_answer, back.error, back.cost) == (
        status,
        run.final_answer,
        run.error,
        0.5,
    )


@pytest.mark.parametrize("status", ["finished", "max_steps", "error"])
def test_the_universal_verifiers_input_keeps_actions_and_their_states(tmp_path, status):
    run = recorded(tmp_path / "runs", status)
    item, back = there_and_back(tmp_path, "universal-verifier")
    steps = [[(step.action, step.state, step.error) for step in one.steps] for one in (run, back)]
    assert (back.task, screenshots(back), steps[1]) == (run.task, screenshots(run), steps[0])
    assert back.status == status
    rows = [json.loads(line) for line in (item.folder / "web_surfer.log").read_text().splitlines()]
    assert [row["arguments"]["action"] for row in rows] == ["type", "click", "navigate", "terminate"]
    assert all("thoughts" in row["arguments"] for row in rows)
    assert len(list(item.folder.glob("*_answer.json"))) == 1


@pytest.mark.parametrize("name", ["online-mind2web-v1", "online-mind2web-v2", "runner", "universal-verifier"])
@pytest.mark.parametrize("source", [*SOURCES, "recorded"])
def test_whatever_a_format_held_once_it_holds_again_after_import(tmp_path, source, name):
    if source == "recorded":
        recorded(tmp_path / "runs")
    else:
        import_runs(write(tmp_path / "source", SOURCES[source]()), tmp_path / "runs")
    run = open_run(next((tmp_path / "runs").iterdir()))
    first, back = there_and_back(tmp_path, name)
    second, _ = there_and_back(tmp_path, name, "runs-back")
    assert contents(second.folder) == contents(first.folder)
    assert (back.task.id, back.task.instruction) == (run.task.id, run.task.instruction)
    assert back.final_answer == run.final_answer
    assert name == "runner" or screenshots(back) == screenshots(run)


@pytest.mark.parametrize("name", ["online-mind2web-v2", "universal-verifier"])
def test_an_export_does_not_pair_what_the_source_left_unpaired(tmp_path, name):
    import_runs(write(tmp_path / "source", SOURCES["online-mind2web-v1"]()), tmp_path / "runs")
    item, back = there_and_back(tmp_path, name)
    assert all(step.state is None and "shown_with" not in step.details for step in back.steps)
    assert any("screenshot" in note for note in item.notes)


def test_a_verb_is_looked_up_and_never_guessed_from_a_name(tmp_path):
    verbs = {
        "write": "TYPE",
        "left_click": "CLICK",
        "set_slider_value": "OTHER",
        "remove_item": "OTHER",
        "select_text": "OTHER",
    }
    steps = [Step({"type": name}, 1) for name in verbs]
    steps += [Step({"type": "jot"}, 1, details={"does": "type"}), Step({"type": "done"}, None)]
    recorded(tmp_path / "runs", steps=steps)
    (item,) = export_runs(tmp_path / "runs", "online-mind2web-v2", tmp_path / "out")
    rows = json.loads((item.folder / "result.json").read_text())["action_history"]
    assert [row["action"].split()[0] for row in rows] == [*verbs.values(), "TYPE", "TASK_COMPLETE"]
    assert "none fits remove_item, select_text, set_slider_value" in item.notes[0]


@pytest.mark.parametrize(
    ("status", "other", "success", "reward"),
    [
        ("finished", True, True, 0.8),
        ("finished", False, False, 0),
        ("finished", None, None, None),
        ("error", True, None, None),
        ("interrupted", False, None, None),
    ],
)
def test_an_episode_succeeds_or_fails_only_if_that_is_known(tmp_path, status, other, success, reward):
    recorded(
        tmp_path / "runs",
        status,
        checks={"page": {"passed": True, "reward": 0.8}, "store": {"passed": other}},
    )
    (item,) = export_runs(tmp_path / "runs", "componentbench", tmp_path / "out")
    episode = json.loads((item.folder / "episode.json").read_text())
    assert (episode["success"], episode["reward"], bool(item.notes)) == (success, reward, success is None)
    assert episode["checks"] == ({"page": True, "store": other} if status == "finished" else {})
    assert (episode["termination_reason"] == "success") == bool(success)


@pytest.mark.parametrize("status", ["error", "interrupted"])
def test_a_broken_run_is_not_offered_for_a_verdict(tmp_path, status):
    recorded(tmp_path / "runs", status, checks={"source_judge": {"score": 0, "passed": False}})
    for name in ("online-mind2web-v1", "online-mind2web-v2"):
        (item,) = export_runs(tmp_path / "runs", name, tmp_path / name)
        assert f"its status is {status}" in item.error and not (tmp_path / name / "fare").exists()
    (item,) = export_runs(tmp_path / "runs", "runner", tmp_path / "out")
    result = json.loads((item.folder / "result.json").read_text())
    assert (result["_meta"]["status"], "judge" in result) == (status, False)


@pytest.mark.parametrize("mine", ["fare", "fare/notes.txt", "fare/result.json", "fare/episode.json"])
def test_the_users_own_files_stay_where_they_are(tmp_path, mine):
    recorded(tmp_path / "runs")
    before = contents(out := write(tmp_path / "out", {mine: "Mine", ".partial/notes.txt": "Mine"}))
    assert "is in the way" in export_runs(tmp_path / "runs", "runner", out)[0].error
    assert "is in the way" in import_runs(write(tmp_path / "s", answer_only(task_id="fare")), out)[0].error
    assert contents(out) == before


def test_repeats_stay_apart(tmp_path):
    for repeat in (1, 2):
        recorded(tmp_path / "runs", repeat=repeat)
    export_runs(tmp_path / "runs", "runner", tmp_path / "out")
    assert [item.folder.name for item in import_runs(tmp_path / "out", tmp_path / "back")] == [
        "fare",
        "fare@2",
    ]


def test_a_damaged_run_stops_no_other_and_an_edited_export_is_not_lost(tmp_path):
    recorded(tmp_path / "runs")
    recorded(tmp_path / "runs", repeat=2).path(1, "screenshot.png").write_bytes(b"other")
    arguments = ["export", tmp_path / "runs", "--format", "online-mind2web-v1", "--out", tmp_path / "out"]
    result = command(*arguments)
    assert (result.exit_code, "does not match its hash" in result.stderr) == (1, True)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["fare"]
    assert "1 unchanged" in command(*arguments).stdout
    (tmp_path / "out" / "fare" / "result.json").write_text("judged")
    assert "1 exported" in command(*arguments).stdout
    assert (tmp_path / "out" / ".earlier" / "fare" / "1" / "result.json").read_text() == "judged"


@pytest.mark.parametrize(
    ("name", "out", "cause"),
    [("har", "out", "'online-mind2web-v2', 'runner'"), ("runner", "runs", "among the runs")],
)
def test_a_wrong_format_or_folder_is_refused(tmp_path, name, out, cause):
    recorded(tmp_path / "runs")
    result = command("export", tmp_path / "runs", "--format", name, "--out", tmp_path / out)
    assert (result.exit_code, cause in result.stderr) == (2, True)
