"""The tiny experiment on a real SLURM, with jobs that are cancelled, requeued and pre-empted."""

import re
import subprocess
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from helpers.cluster import running_cluster, unavailable, wait_for
from helpers.examples import lacking
from helpers.paths import ROOT
from helpers.projects import HARDENED, TABLES, TWO_LANGUAGES, Project

pytestmark = pytest.mark.long

# These two train for long enough to be interrupted. The GPUs are only the scheduler's fiction.
CANCELLED, REQUEUED = "en-de", "de-en"
CHANGES = (
    TWO_LANGUAGES
    | HARDENED
    | {"training": {"pairs": {pair: {"epochs": 70} for pair in (CANCELLED, REQUEUED)}}}
)
# Both pairs train, but trees for one language spare many short jobs.
CHANGES |= {"references": {"de": None}}
CHANGES |= {"sweep": {"a variant": {"training": {"pairs": {CANCELLED: {"epochs": 2}}}}}}
INTERSECTION = "results/tiny/corpus/intersection.json"
PROFILE = "--profile", ROOT / "profiles/slurm"
QUICK_POLLING = "--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1"


def training_jobs(jobs, pair):
    comment = f"rule_train_wildcards_+{pair}"
    return [job for job in jobs if re.fullmatch(comment, job.get("Comment", ""))]


def shows_progress(project, pair):
    log = project.results / f"logs/train.{pair}.log"
    with suppress(FileNotFoundError):
        return "development loss" in log.read_text()


def assert_resumed(project, pair):
    log = (project.results / f"logs/train.{pair}.log").read_text()
    steps, resumed = re.search(r"(\d+) steps.*\nresuming .* step (\d+)", log).groups()
    assert 0 < int(resumed) < int(steps)


@contextmanager
def submitting(cluster, project, *targets, options=(), changes=None):
    """Yield Snakemake's process, which prints to the project's output.txt."""
    program = project.command(*targets, *PROFILE, *QUICK_POLLING, *options, changes=changes)
    with (project.folder / "output.txt").open("w") as file:
        options = {"cwd": project.folder, "stdout": file, "stderr": subprocess.STDOUT}
        with cluster.start(program, **options) as snakemake:
            try:
                yield snakemake
            finally:
                snakemake.kill()


def printed(project):
    return (project.folder / "output.txt").read_text()[-6000:]


def interrupt(cluster, project, snakemake):
    """Stop each of the two trainings once it has shown progress."""
    pending = {CANCELLED: ["scancel"], REQUEUED: ["scontrol", "requeue"]}

    def step():
        for pair in list(pending):
            if shows_progress(project, pair):
                cluster.ask(*pending.pop(pair), training_jobs(cluster.jobs(), pair)[0]["JobId"])
        # A requeued job would otherwise be held for two minutes.
        for line in cluster.ask("squeue", "--noheader", "--format=%i %r").splitlines():
            if line.endswith("BeginTime"):
                cluster.ask("scontrol", "update", f"JobId={line.split()[0]}", "StartTime=now")
        return snakemake.poll() is not None

    wait_for(step, 1400)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    if reason := unavailable():
        lacking(reason)
    project = Project(tmp_path_factory.mktemp("on-slurm"))
    planned = project.planned(*PROFILE, changes=CHANGES)
    with running_cluster(tmp_path_factory.mktemp("slurm")) as cluster:
        with submitting(cluster, project, changes=CHANGES) as snakemake:
            interrupt(cluster, project, snakemake)
        assert snakemake.returncode == 0, printed(project)
        return SimpleNamespace(project=project, jobs=cluster.jobs(), planned=planned)


def test_the_tables_equal_those_of_a_local_run(run, tmp_path):
    local = Project(tmp_path)
    local.finish(TABLES, changes=CHANGES | {"device": "cpu"})
    tables = [
        {p.name: p.read_text() for p in each.results.glob("tables/*")}
        for each in (local, run.project)
    ]
    assert {"trees.tsv", "sweep.tex"} < {*tables[0]}
    assert tables[0] == tables[1]


@pytest.mark.parametrize("pair", [CANCELLED, REQUEUED])
def test_the_scheduler_recorded_what_training_asked_for(run, pair):
    job, asked = training_jobs(run.jobs, pair)[0], run.planned[f"train.{pair}"]
    assert (job["Partition"], job["TresPerJob"]) == ("gpu", "gres:gpu:1")
    assert job["MinMemoryNode"] == f"{asked['mem_mb']}M"
    assert job["TimeLimit"] == f"00:{asked['runtime']}:00"


def test_only_jobs_that_use_a_gpu_got_one_and_trivial_ones_stayed_local(run):
    def rules(jobs):
        return {re.sub(r"^rule_|_wildcards.*", "", job["Comment"]) for job in jobs}

    assert rules(job for job in run.jobs if "TresPerJob" in job) == {"train", "translate", "dump"}
    assert not rules(run.jobs) & {"bleu", "score", "read_treebank", "tables"}


def test_a_variant_of_a_sweep_trains_only_the_pair_that_it_changes(run):
    (job,) = [
        each for each in run.jobs if each["Comment"].startswith("rule_train_wildcards__sweep")
    ]
    assert (job["JobState"], job["Partition"]) == ("COMPLETED", "gpu")
    assert set(run.project.table("sweep")["variant"]) == {"base", "a variant"}


def test_a_cancelled_training_is_resubmitted_with_more_memory_and_time(run):
    first, second = training_jobs(run.jobs, CANCELLED)
    assert (first["JobState"], second["JobState"]) == ("CANCELLED", "COMPLETED")
    assert int(second["MinMemoryNode"][:-1]) > int(first["MinMemoryNode"][:-1])
    assert second["TimeLimit"] > first["TimeLimit"]


def test_a_requeued_training_stays_one_job(run):
    (job,) = training_jobs(run.jobs, REQUEUED)
    assert (job["JobState"], job["Restarts"]) == ("COMPLETED", "1")


@pytest.mark.parametrize("pair", [CANCELLED, REQUEUED])
def test_an_interrupted_training_resumes(run, pair):
    assert_resumed(run.project, pair)


@pytest.fixture
def cluster(tmp_path_factory, request):
    if reason := unavailable():
        lacking(reason)
    with running_cluster(
        tmp_path_factory.mktemp("slurm"), **getattr(request, "param", {})
    ) as running:
        yield running


def test_a_training_that_is_preempted_by_cancelling_is_resubmitted_and_resumes(cluster, tmp_path):
    project = Project(tmp_path, TWO_LANGUAGES | {"training": {"epochs": 60}})
    project.finish(*(f"results/tiny/subwords/train.{language}.npy" for language in ("en", "de")))
    with submitting(cluster, project, "results/tiny/models/en-de") as snakemake:
        wait_for(lambda: shows_progress(project, "en-de") or snakemake.poll() is not None, 300)
        cluster.ask("sbatch", "--partition=urgent", "--exclusive", "-o/dev/null", "--wrap=true")
        assert snakemake.wait(400) == 0, printed(project)
    states = [job["JobState"] for job in training_jobs(cluster.jobs(), "en-de")]
    assert states == ["PREEMPTED", "COMPLETED"]
    assert_resumed(project, "en-de")


def test_a_job_that_vanishes_from_the_queue_is_submitted_again(cluster, tmp_path):
    project = Project(tmp_path)
    cluster.ask("scontrol", "update", "PartitionName=cpu", "State=DOWN")
    with submitting(cluster, project, INTERSECTION) as snakemake:
        (job,) = wait_for(lambda: cluster.ask("squeue", "--noheader", "--format=%i").split(), 300)
        cluster.forget(job)
        cluster.ask("scontrol", "update", "PartitionName=cpu", "State=UP")
        assert snakemake.wait(400) == 0, printed(project)
    assert f"SLURM job {job} has left the queue" in (tmp_path / "output.txt").read_text()
    assert [job["JobState"] for job in cluster.jobs()] == ["CANCELLED", "COMPLETED"]


# Without a controller, each command fails after about so many seconds.
@pytest.mark.parametrize("cluster", [{"MessageTimeout": 3}], indirect=True)
def test_a_run_outlasts_a_restart_of_the_controller(cluster, tmp_path):
    project, output = Project(tmp_path), tmp_path / "output.txt"
    cluster.ask("scontrol", "update", "PartitionName=cpu", "State=DOWN")
    options = "--retries=0", "--verbose", "--slurm-status-attempts=1"
    with submitting(cluster, project, INTERSECTION, options=options) as snakemake:
        wait_for(lambda: cluster.ask("squeue", "--noheader"), 300)
        with cluster.without_controller():
            wait_for(lambda: "(final attempt)" in output.read_text(), 300)
        cluster.ask("scontrol", "update", "PartitionName=cpu", "State=UP")
        assert snakemake.wait(400) == 0, printed(project)
    assert [job["JobState"] for job in cluster.jobs()] == ["COMPLETED"]


def test_a_queued_job_does_not_run_with_a_config_that_was_edited_meanwhile(cluster, tmp_path):
    project = Project(tmp_path)
    cluster.ask("scontrol", "update", "PartitionName=cpu", "State=DOWN")
    target, once = INTERSECTION, ["--retries=0"]
    with submitting(cluster, project, target, options=once) as snakemake:
        wait_for(lambda: cluster.ask("squeue", "--noheader"), 300)
        project.command(changes={"corpus": {"encoding": "latin-1"}})
        cluster.ask("scontrol", "update", "PartitionName=cpu", "State=UP")
        assert snakemake.wait(400) == 1
    assert [job["JobState"] for job in cluster.jobs()] == ["FAILED"]
    assert "the config has changed since the run began" in printed(project)
