"""How well verdicts agree with a reference. Intervals treat the task as the unit, not the verdict."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webwitness_verifier.calibration.types import Figure, Measures
from webwitness_verifier.results.intervals import wilson

Counts = NDArray[np.float64]

# By the verdict and the reference.
CELLS = {
    (True, True): "true_pass",
    (True, False): "false_pass",
    (False, True): "false_fail",
    (False, False): "true_fail",
}
_DRAWS = 4000


def measure(pairs: Iterable[tuple[str, bool, bool]]) -> Measures:
    """From each pair's task, verdict and reference. A figure with nothing to divide by is null."""
    by_task: defaultdict[str, list[int]] = defaultdict(lambda: [0] * len(CELLS))
    for task, verdict, reference in pairs:
        by_task[task][list(CELLS).index((verdict, reference))] += 1
    tasks = np.array(list(by_task.values()), dtype=np.float64).reshape(-1, len(CELLS))

    def rate(cells: tuple[int, ...], of: tuple[int, ...]) -> Figure:
        return _rate(tasks @ cells, tasks @ of)

    return {
        "compared": int(tasks.sum()),
        "tasks": len(tasks),
        "counts": dict(zip(CELLS.values(), map(int, tasks.sum(axis=0)), strict=True)),
        "kappa": _kappa_with_interval(tasks),
        "agreement": rate((1, 0, 0, 1), of=(1, 1, 1, 1)),
        "precision": rate((1, 0, 0, 0), of=(1, 1, 0, 0)),
        "recall": rate((1, 0, 0, 0), of=(1, 0, 1, 0)),
        "false_pass_rate": rate((0, 1, 0, 0), of=(0, 1, 0, 1)),
        "pass_rate": rate((1, 1, 0, 0), of=(1, 1, 1, 1)),
        "reference_pass_rate": rate((1, 0, 1, 0), of=(1, 1, 1, 1)),
    }


def share_of(trials: Iterable[tuple[str, bool]]) -> Figure:
    """From each trial's task, and whether it counts."""
    by_task = defaultdict(list)
    for task, counts in trials:
        by_task[task].append(counts)
    return _rate(*(np.array(list(map(total, by_task.values())), dtype=np.float64) for total in (sum, len)))


def _rate(counts: Counts, sizes: Counts) -> Figure:
    count, of = int(counts.sum()), int(sizes.sum())
    if not of:
        return {"value": None, "interval": None, "count": 0, "of": 0}
    share, tasks = count / of, int(np.count_nonzero(sizes))
    # One task's criteria and repeats go wrong together, so they are worth fewer independent trials.
    spread = float(((counts - share * sizes) ** 2).sum()) / of**2
    size = min(of, share * (1 - share) / spread) if spread > 1e-12 else tasks
    return {"value": share, "interval": wilson(share, size), "count": count, "of": of}


def _kappa_with_interval(tasks: Counts) -> Figure:
    """A Bayesian bootstrap, with half a task added to each cell: else ten agreements would give [1, 1]."""
    total = tasks.sum(axis=0)
    if total.sum() in (total[0], total[3]):
        return {"value": None, "interval": None}  # Chance alone explains it all.
    value = float(_kappa(total))
    kinds, repeats = np.unique(tasks, axis=0, return_counts=True)
    kinds = np.vstack([kinds, np.eye(len(CELLS)) * total.sum() / len(tasks)])
    weights = np.random.default_rng(0).gamma([*repeats, *[0.5] * len(CELLS)], size=(_DRAWS, len(kinds)))
    low, high = map(float, np.quantile(_kappa(weights @ kinds), [0.025, 0.975]))
    return {"value": value, "interval": [min(low, value), max(high, value)]}


def _kappa(cells: Counts) -> Any:
    """Cohen's."""
    true_pass, false_pass, false_fail, true_fail = cells.T
    by_chance = (true_pass + false_pass) * (false_pass + true_fail)
    by_chance += (true_pass + false_fail) * (false_fail + true_fail)
    return 2 * (true_pass * true_fail - false_pass * false_fail) / by_chance
