"""Set up this checkout and run one job. It needs only Python 3.11 or newer.

python3 run.py demo     record and verify the demo
python3 run.py test     run the tests
python3 run.py quick    run those that need no browser, OCR or Ray
python3 run.py lint     check the format, the types and the import arrows, of Python and JavaScript
python3 run.py format   format Python and JavaScript

Further arguments go to `webwitness demo` or to pytest. Packages go into .venv and node_modules, and uv, if
there is none, into .tools. The system's Python is not changed. `lint` and `format` also need Node.js.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"
PYTEST = "pytest --numprocesses auto --maxprocesses 4 --dist loadfile"
JOBS = {
    "demo": ["webwitness setup", "webwitness demo"],
    "test": ["webwitness setup", PYTEST],
    "quick": [f"{PYTEST} -m 'not slow'"],
    "lint": ["ruff check", "ruff format --check", "mypy", "lint-imports"],
    "format": ["ruff check --select I --fix", "ruff format"],
}
# These jobs go on to the script of the same name in package.json.
WITH_JAVASCRIPT = ("lint", "format")


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  This file runs before anything checks the version.
        sys.exit("webwitness needs Python 3.11 or newer.")
    if len(sys.argv) < 2 or sys.argv[1] not in JOBS:
        print(__doc__, file=sys.stderr)
        return 0 if sys.argv[1:] in (["-h"], ["--help"]) else 2
    javascript = npm_commands(sys.argv[1]) if sys.argv[1] in WITH_JAVASCRIPT else []
    uv = find_uv() or install_uv()
    commands = [[uv, "run", "--no-sync", *shlex.split(line)] for line in JOBS[sys.argv[1]]]
    commands[-1] += sys.argv[2:]
    # Another project's active environment must not receive these packages.
    environment = {**os.environ, "UV_PROJECT_ENVIRONMENT": str(ROOT / ".venv"), "VIRTUAL_ENV": ""}
    # uv compiles nothing, so without a bytecode cache every command would compile its libraries anew.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # The demo needs none of the tests' packages, which include Ray and BrowserGym.
    groups = ["--no-dev", "--inexact"] if sys.argv[1] == "demo" else []
    for command in ([uv, "sync", "--frozen", *groups], *commands, *javascript):
        if code := subprocess.call(command, cwd=ROOT, env=environment):
            return code
    return 0


def npm_commands(job: str) -> "list[list[str]]":
    npm = shutil.which("npm")
    if not npm or not succeeds(npm, "--version"):
        sys.exit(f"`run.py {job}` needs Node.js and npm for the JavaScript. See https://nodejs.org/.")
    return [[npm, "ci", "--include=dev", "--no-audit", "--no-fund"], [npm, "run", "--silent", job]]


def find_uv() -> "str | None":
    own = os.pathsep.join(str(TOOLS / name) for name in ("bin", "Scripts"))
    for uv in (shutil.which("uv", path=own), shutil.which("uv")):
        # A version manager's shim can be on the path and still not work.
        if uv and succeeds(uv, "--version"):
            return uv
    return None


def install_uv() -> str:
    print(f"Installing uv into {TOOLS}", file=sys.stderr)
    if succeeds(sys.executable, "-m", "pip", "--version"):
        pip = [sys.executable, "-m", "pip", "install", "--upgrade", "--target", str(TOOLS)]
    elif succeeds(sys.executable, "-m", "venv", str(TOOLS)):
        pip = [str(TOOLS / ("Scripts" if os.name == "nt" else "bin") / "python"), "-m", "pip", "install"]
    else:
        sys.exit(
            "This Python has neither pip nor venv. On Debian or Ubuntu: sudo apt-get install python3-venv"
        )
    subprocess.call(
        [*pip, "--quiet", "uv"], env={**os.environ, "PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0"}
    )
    return find_uv() or sys.exit("uv could not be installed. See https://docs.astral.sh/uv/ for other ways.")


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
