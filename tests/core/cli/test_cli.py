import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import webwitness
import webwitness_recorder
import webwitness_verifier
from webwitness.cli import main


def test_help_loads_no_heavy_library():
    code = "import sys, webwitness.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"record", "verify", "demo"} <= set(words)
    assert not {"playwright", "jsonschema", "rich", "rapidocr", "numpy", "PIL", "filelock"} & set(words)


def test_bad_input_is_one_line_that_cannot_move_the_cursor(tmp_path):
    result = CliRunner().invoke(main, ["record", "no\x1b[2J\nsuch.json", "--dry-run"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: no\\x1b[2J\\nsuch.json: ")
    assert result.stderr.count("\n") == 1


def test_a_library_warning_is_shown_once_as_one_line(tmp_path):
    tasks = tmp_path / "a\u202e.csv"
    tasks.write_text("id,task,url,viewprot\n1,Go.,x.org,mobile")
    for _ in range(2):
        stderr = CliRunner().invoke(main, ["record", str(tasks), "--dry-run"]).stderr
        assert stderr.count("a\\u202e.csv: line 2: 'viewprot' is only stored") == 1


def interrupt_an_import():
    try:
        signal.raise_signal(signal.SIGTERM)
    except KeyboardInterrupt as error:
        raise ImportError("initialization failed") from error


@pytest.mark.parametrize("stop", [lambda: signal.raise_signal(signal.SIGTERM), interrupt_an_import])
@pytest.mark.parametrize(
    "line", ["audit r", "report r", "calibrate r --against s", "correct r t c --arm dom --by A --reason B"]
)
def test_a_signal_ends_any_command_with_one_line_and_130(line, stop, monkeypatch):
    monkeypatch.setattr("webwitness_verifier.results.current.is_task_folder", lambda folder: stop())
    result = CliRunner().invoke(main, [os.curdir if word == "r" else word for word in line.split()])
    assert (result.exit_code, result.stderr.count("\n"), result.stderr[:11]) == (130, 1, "Interrupted")


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(main, ["recrod"])
    assert result.exit_code == 2
    assert "Did you mean" in result.stderr and "'record'" in result.stderr


@pytest.mark.parametrize("package", [webwitness, webwitness_recorder, webwitness_verifier])
def test_every_public_name_loads(package):
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__
