import subprocess
import sys

import pytest

from webwitness import InputError
from webwitness.files.locks import lock_folder, lock_run

HOLDER = """
import pathlib, sys
from webwitness.files.locks import lock_folder
with lock_folder(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def test_a_second_command_is_refused_until_the_first_dies(tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="another webwitness is writing here"), lock_folder(tmp_path):
            pass
        holder.kill()
    with lock_folder(tmp_path):
        pass
    assert not any(tmp_path.iterdir())


def test_a_batch_and_a_single_run_keep_each_other_out(tmp_path, monkeypatch):
    monkeypatch.setattr("webwitness.files.locks._PATIENCE", 0)
    with lock_run(tmp_path / "a"), pytest.raises(InputError, match="another"), lock_folder(tmp_path):
        pass
    with lock_folder(tmp_path), pytest.raises(InputError, match="another"), lock_run(tmp_path / "a"):
        pass


def test_a_command_that_wrote_nothing_leaves_no_folder(tmp_path):
    with lock_folder(tmp_path / "runs"):
        pass
    assert not any(tmp_path.iterdir())


def test_the_users_own_lock_files_are_left_alone(tmp_path):
    own = {".lock": "mine", ".a.lock": "", ".uv.lock": ""}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    with lock_folder(tmp_path):
        pass
    with lock_run(tmp_path / "a"):
        pass
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == own
