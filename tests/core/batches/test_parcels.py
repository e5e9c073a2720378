import os

from webwitness.batches.jobs import Job, Outcome
from webwitness.batches.parcels import Parcel, read_tree
from webwitness.files.disk import write_file


def test_a_job_sees_the_same_relative_paths_and_its_changes_come_back(tmp_path):
    home, away = tmp_path / "home", tmp_path / "away"
    for name in ("runs/a/states/0", "runs/b/secret", "x/rubrics/a.json", "results/a/kept", "results/a/old"):
        write_file(home / name, name.encode())
    job = Job("a", home / "results/a", {"run": home / "runs/a", "rubric": home / "x/rubrics/a.json"})
    kept = (job.folder / "kept").stat().st_ino

    parcel = Parcel.of(job)
    copy = parcel.unpack(away)
    (copy.folder / "old").rename(copy.folder / "new")
    parcel.bring_back(job.folder, read_tree(copy.folder, copy.folder))

    assert os.path.relpath(copy.inputs["rubric"], copy.folder) == os.path.relpath(
        job.inputs["rubric"], job.folder
    )
    assert not (away / "runs/b").exists()
    assert read_tree(job.folder, job.folder) == {"kept": b"results/a/kept", "new": b"results/a/old"}
    assert (job.folder / "kept").stat().st_ino == kept
    said = parcel.at_home(Outcome("error", (f"{copy.inputs['run']}: damaged",)), away)
    assert said.lines == (f"{job.inputs['run']}: damaged",)
