"""Copying a whole recording's results, and a few of its runs, into the repository."""

import shutil
from pathlib import Path

from webwitness_verifier import write_report

# Between them: a right attempt, a flawed one, and evidence lost off screen, in a download and in the address.
SAMPLES = ("admin-heaviest-uninsured-dog", "data-export-cargo-bikes", "shop-checkout", "shop-compare-tents")


def publish(out: Path, root: Path) -> None:
    for old in (*root.glob("results/*/"), *root.glob("runs/*/")):
        shutil.rmtree(old)
    for path in (*out.glob("results/*.json"), *out.glob("results/*/*.json")):
        target = root / path.relative_to(out)
        target.parent.mkdir(exist_ok=True)
        shutil.copy(path, target)
    for task_id in SAMPLES:
        shutil.copytree(out / "runs" / task_id, root / "runs" / task_id)
    write_report(root / "results")
