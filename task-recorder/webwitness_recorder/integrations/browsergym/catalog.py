"""The benchmarks that the runner knows, and choosing among their tasks."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from webwitness.errors import InputError

_SITES = ("SHOPPING", "SHOPPING_ADMIN", "REDDIT", "GITLAB", "WIKIPEDIA", "MAP", "HOMEPAGE")
# The task's own deadline would otherwise measure the model's speed. This is BrowserGym's value.
MINIWOB_SECONDS = 1000.0


@dataclass(frozen=True)
class Benchmark:
    module: str
    """Under `browsergym`. Its tasks' names start with the same word."""
    only: tuple[str, ...] = ()

    @property
    def package(self) -> str:
        return f"browsergym-{self.module.replace('_', '-')}"


BENCHMARKS = {
    "miniwob": Benchmark("miniwob"),
    "webarena": Benchmark("webarena"),
    "webarena-tiny": Benchmark("webarena", ("410", "533", "537", "552", "561", "562")),
    "webarena-lite": Benchmark("webarenalite"),
    "webarena-verified": Benchmark("webarena_verified"),
}


def task_names(benchmark: str) -> list[str]:
    """Without the benchmark's prefix. Importing the benchmark registers them."""
    if benchmark not in BENCHMARKS:
        raise InputError(f"unknown benchmark {benchmark!r}; choose from {', '.join(BENCHMARKS)}")
    known = BENCHMARKS[benchmark]
    try:
        import_module(f"browsergym.{known.module}")
    except ModuleNotFoundError as error:
        remedy = 'pip install ".[browsergym]"' if benchmark == "miniwob" else f"pip install {known.package}"
        raise InputError(
            f"{benchmark} needs {error.name}: run {remedy}, in an environment of its own"
        ) from None
    except ValueError as error:  # WebArena downloads a tokenizer when it is imported.
        raise InputError(f"{known.package} could not be loaded: {' '.join(str(error).split())}") from None
    prefix = f"browsergym/{known.module}."
    names = [
        name.removeprefix(prefix) for name in import_module("gymnasium").registry if name.startswith(prefix)
    ]
    return [name for name in names if not known.only or name in known.only]


def choose_tasks(benchmark: str, patterns: Sequence[str] | None) -> list[str]:
    """The full names of the tasks that match, in the benchmark's order."""
    names, prefix = task_names(benchmark), f"{BENCHMARKS[benchmark].module}."
    chosen = set(names if patterns is None else ())
    for given in patterns or ():
        pattern = given.strip().lower().removeprefix("browsergym/").removeprefix(prefix)
        if not (found := [name for name in names if fnmatchcase(name, pattern)]):
            hint = "".join(f"; did you mean {close!r}?" for close in get_close_matches(pattern, names, n=1))
            raise InputError(f"{benchmark} has no task {given!r}{hint}")
        chosen.update(found)
    if not chosen:
        raise InputError("no task was chosen")
    return [prefix + name for name in names if name in chosen]


def episode_id(task: str, seed: int) -> str:
    """Each seed has its own goal, and so needs its own rubric."""
    return f"{task}.seed{seed}"


def is_pass(verdict: Mapping[str, Any]) -> bool:
    """A part of the reward is no pass, and BrowserGym hides that in two ways.

    It averages WebArena-Verified's evaluators, of which the benchmark requires all. And it rounds up
    MiniWoB++'s reward, whose raw form has no discount for time.
    """
    return bool(min(verdict.get("reward", 0), verdict.get("info", {}).get("RAW_REWARD_GLOBAL", 1)) > 1 - 1e-9)


def task_fields(task: str, seed: int) -> dict[str, Any]:
    fields: dict[str, Any] = {"benchmark_task": task, "seed": seed}
    # WebArena ends an episode that leaves its sites. This way the model is told, and can go on.
    hosts = {urlsplit(os.environ.get(f"WA_{site}", "")).netloc for site in _SITES} - {""}
    return fields | ({"allowed_hosts": sorted(hosts)} if task.startswith("webarena") and hosts else {})


@contextmanager
def task_arguments(benchmark: str, page_seconds: float | None) -> Iterator[dict[str, Any]]:
    """What BrowserGym needs to find the benchmark's pages. MiniWoB++ is served from its package."""
    from webwitness.demo.server import serve

    if benchmark != "miniwob":
        if page_seconds is not None:
            raise InputError("--page-seconds is for miniwob, whose pages have a time limit")
        if missing := [f"WA_{site}" for site in _SITES if f"WA_{site}" not in os.environ]:
            raise InputError(
                f"{benchmark} needs your WebArena sites' addresses: set {', '.join(missing)} in the shell"
            )
        yield {}
        return
    limit = {"episode_max_time": max(1, round(1000 * (page_seconds or MINIWOB_SECONDS)))}
    if url := os.environ.get("MINIWOB_URL"):
        yield {"base_url": re.sub("/?$", "/", url, count=1), **limit}
    elif (package := find_spec("miniwob")) and package.origin:
        with serve(Path(package.origin).parent / "html") as url:
            yield {"base_url": f"{url}miniwob/", **limit}
    else:
        raise InputError("the pages of MiniWoB++ are missing: run pip install miniwob, or set MINIWOB_URL")
