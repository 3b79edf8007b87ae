"""Ways to measure the memory that a run takes."""

import contextlib
import re
import shlex
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from clusters import Cluster, Dassie
from rig import Rig


@dataclass
class MemoryGauge:
    what: str
    limit_mb: int | None
    measure: Callable[[Rig, str], int]
    """Runs a script, and returns the peak in bytes."""


def status_bytes(pid: int | str, field: str) -> int:
    sizes = re.findall(rf"{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return sum(map(int, sizes)) * 1024


def job_memory(cluster: Dassie) -> MemoryGauge:
    """Of all processes that have the cluster's home: servers, tasks and the submitter."""
    mark = f"DASSIE_HOME={cluster.home}\0".encode()

    def bytes_of(process: Path) -> int:
        with contextlib.suppress(OSError):
            if mark in (process / "environ").read_bytes():
                return status_bytes(process.name, "RssAnon")
        return 0

    def measure(rig: Rig, script: str) -> int:
        # What earlier rows have left in the servers' caches is not this job's.
        rig.run(f"{cluster.stop}; {cluster.start}")
        peak = 0
        with ThreadPoolExecutor() as pool:
            run = pool.submit(rig.run, script)
            while not wait([run], timeout=0.02).done:
                peak = max(peak, sum(map(bytes_of, Path("/proc").glob("[0-9]*"))))
            run.result()
        return peak

    return MemoryGauge("anonymous, all processes", 1000, measure)


def shell_memory(cluster: Cluster) -> MemoryGauge:
    def measure(rig: Rig, script: str) -> int:
        rig.run(f"env time -o peak -f %M bash -eo pipefail -c {shlex.quote(script)}")
        return int(rig.run("cat peak")) * 1024

    return MemoryGauge("resident, the shell", 100 if isinstance(cluster, Dassie) else None, measure)


def server_memory(what: str, limit_mb: int | None, pids: Callable[[], list[int]]) -> MemoryGauge:
    """The sum of the processes' peaks since they started."""

    def measure(rig: Rig, script: str) -> int:
        rig.run(script)
        return sum(status_bytes(pid, "VmHWM") for pid in pids())

    return MemoryGauge(f"resident, {what}", limit_mb, measure)
