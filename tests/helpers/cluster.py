"""A real one-node SLURM for the tests, alone in a network namespace. It needs root."""

import os
import secrets
import shutil
import signal
import socket
import stat
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

PROGRAMS = ["ip", "munged", "slurmctld", "slurmd", "sbatch"]


def unavailable():
    """Why no cluster can be started here, if none can."""
    if not all(map(shutil.which, PROGRAMS)):
        return "needs Debian's slurm-wlm, munge and iproute2"
    return "needs root" if os.geteuid() else None


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.2)
    return result


class Cluster:
    def __init__(self, folder):
        self.namespace = f"balustrade-{secrets.token_hex(4)}"
        self.folder = folder
        self.stack, self.daemons = ExitStack(), {}
        path = f"{folder}/bin:{os.environ['PATH']}"
        self.environment = os.environ | {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": path}

    def start(self, program, **options):
        inside = ["ip", "netns", "exec", self.namespace, *program]
        return subprocess.Popen(inside, env=self.environment, text=True, **options)

    def ask(self, *program):
        return self.start(program, stdout=subprocess.PIPE).communicate()[0]

    def daemon(self, *program):
        log = self.stack.enter_context((self.folder / f"{program[0]}.log").open("a"))
        process = self.stack.enter_context(self.start(program, stdout=log, stderr=log))
        self.stack.callback(process.terminate)
        self.daemons[program[0]] = process

    @contextmanager
    def without_controller(self):
        self.daemons["slurmctld"].terminate()
        self.daemons["slurmctld"].wait()
        try:
            yield
        finally:
            self.daemon("slurmctld", "-D")

    def forget(self, job):
        """Cancel a job, and leave no sign of it in what squeue prints."""
        squeue = self.folder / "bin/squeue"
        squeue.write_text(f'#!/bin/sh\n{shutil.which("squeue")} "$@" | sed "/^{job}\\b/d"\n')
        squeue.chmod(0o755)
        self.ask("scancel", job)

    def end_processes(self):
        """A part of a cancelled job can escape SLURM, but not the cluster's own namespace."""
        for pid in subprocess.check_output(["ip", "netns", "pids", self.namespace]).split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)

    def jobs(self):
        """The scheduler's record of every job."""
        lines = self.ask("scontrol", "--oneliner", "show", "jobs").splitlines()
        return [
            dict(field.split("=", 1) for field in line.split() if "=" in field) for line in lines
        ]


def configure(folder, more):
    host = socket.gethostname().split(".")[0]
    settings = {
        "ClusterName": "tests",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "slurmctld.pid",
        "SlurmdPidFile": folder / "slurmd.pid",
        "MailProg": "/bin/true",
        "MpiDefault": "none",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0",
        "SlurmdParameters": "config_overrides",
        "MinJobAge": 3600,
        "PreemptType": "preempt/partition_prio",
        "PreemptMode": "CANCEL",
        "GresTypes": "gpu",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=3 RealMemory=16000 Gres=gpu:2",
        **more,
    }
    lines = [f"{key}={value}" for key, value in settings.items()]
    lines += ["PartitionName=cpu Nodes=ALL Default=YES", "PartitionName=gpu Nodes=ALL"]
    # A job in this partition pre-empts those in the others.
    lines += ["PartitionName=urgent Nodes=ALL PriorityTier=2", ""]
    (folder / "slurm.conf").write_text("\n".join(lines))
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    # SLURM counts device files, so two null devices stand in for GPUs. A job is not told of them,
    # since it would try them and fail.
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1] Flags=no_gpu_env\n")
    for name in ("gpu0", "gpu1"):
        os.mknod(folder / name, stat.S_IFCHR | 0o600, os.makedev(1, 3))
    for name in ("state", "spool", "bin"):
        (folder / name).mkdir()
    # Snakemake's job step clears SLURM_CONF before it calls srun.
    srun = f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
    (folder / "bin/srun").write_text(srun)
    (folder / "bin/srun").chmod(0o755)
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(secrets.token_bytes(128))


@contextmanager
def running_cluster(folder, **settings):
    configure(folder, settings)
    cluster = Cluster(folder)
    daemon = cluster.daemon
    with cluster.stack as stack:
        subprocess.run(["ip", "netns", "add", cluster.namespace], check=True)
        stack.callback(subprocess.run, ["ip", "netns", "delete", cluster.namespace], check=True)
        stack.callback(cluster.end_processes)
        cluster.ask("ip", "link", "set", "lo", "up")
        # Names resolve only if the machine has some address other than 127.0.0.1.
        cluster.ask("ip", "address", "add", "10.99.0.1/32", "dev", "lo")
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        daemon("munged", "-F", "-f", *(f"--{k}={folder}/munge.{v}" for k, v in files.items()))
        wait_for((folder / "munge.socket").exists, 30)
        daemon("slurmctld", "-D")
        daemon("slurmd", "-D")
        wait_for(lambda: "idle" in cluster.ask("sinfo", "--noheader", "--format=%t"), 60)
        try:
            yield cluster
        finally:
            cluster.ask("scancel", "--user=root")
