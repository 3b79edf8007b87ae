"""Running file systems that speak HDFS's protocol. Get one with `rig.once(Dassie)`."""

import json
import os
import shlex
from pathlib import Path

from rig import CORES, ROOT, Rig

HADOOP = shlex.quote(str(ROOT / "scripts/hadoop"))


def java(rig: Rig) -> str:
    """Starts Java as scripts/hadoop would, without the script's own time."""
    classpath = shlex.quote(f"{rig.folder}:{rig.prepare(f'{HADOOP} classpath')}")
    quiet = "--enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow"
    return f"java -Xmx4g {quiet} -cp {classpath}"


class Cluster:
    """Its `start` and `stop` are scripts, and `shell` is what -ls and the like follow."""

    start: str
    stop: str

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        rig.callback(rig.run, self.stop)
        rig.run(self.start)

    def put(self, source: str) -> str:
        """Copies a local file or tree in, once, and returns its path."""
        self.rig.prepare(f"{self.shell} -put -t 8 {source} /{source}")
        return f"/{source}"

    def cpu_seconds(self) -> float:
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2] for pid in self.pids())
        ticks = sum(int(field) for stat in stats for field in stat.split()[11:13])
        return ticks / os.sysconf("SC_CLK_TCK")


class Dassie(Cluster):
    def __init__(self, rig: Rig, name: str = "dassie", datanodes: int = 1) -> None:
        self.home = rig.folder / name
        self.env = f"env DASSIE_HOME={self.home}"
        self.shell = f"{self.env} dfs"
        self.start = f"{self.env} dassie start --port 0 --datanodes {datanodes}"
        self.stop = f"{self.env} dassie stop"
        super().__init__(rig)

    def status(self) -> dict:
        return json.loads(self.rig.run(f"{self.env} dassie status --json"))

    def pids(self, role: str | None = None) -> list[int]:
        return [one["pid"] for one in self.status()["processes"] if role in (None, one["role"])]

    @property
    def uri(self) -> str:
        return self.status()["fs"]

    @property
    def web(self) -> str:
        return self.status()["web"]


class Apache(Cluster):
    def __init__(self, rig: Rig, name: str = "apache", datanodes: int = 1) -> None:
        self.home = rig.folder / name
        self.replication = min(datanodes, 3)
        self.start = f"{HADOOP} start {name} {datanodes} >{name}.uri"
        self.stop = f"{HADOOP} stop {name}"
        super().__init__(rig)

    def pids(self) -> list[int]:
        return [int(file.read_text()) for file in self.home.glob("*.pid")]

    @property
    def uri(self) -> str:
        return self.home.with_suffix(".uri").read_text().strip()

    @property
    def web(self) -> str:
        port = self.rig.run(rf"grep -oP 'Jetty bound to port \K\d+' {self.home}/namenode.log")
        return f"http://localhost:{port}"

    @property
    def shell(self) -> str:
        return self.program("fs.FsShell")

    def program(self, main_class: str) -> str:
        options = f"-fs {self.uri} -D dfs.replication={self.replication}"
        return f"{java(self.rig)} org.apache.hadoop.{main_class} {options}"

    def job(self, main_class: str) -> str:
        """Runs on Hadoop's local runner, with a task for each core."""
        settings = {
            "hadoop.tmp.dir": self.rig.folder / "hadoop-tmp",
            "mapreduce.jobtracker.staging.root.dir": self.rig.folder / "hadoop-staging",
            "mapreduce.local.map.tasks.maximum": CORES,
            "mapreduce.task.io.sort.mb": 512,
            "mapreduce.client.completion.pollinterval": 100,
            "mapreduce.client.progressmonitor.pollinterval": 100,
        }
        options = (shlex.quote(f"-D{key}={value}") for key, value in settings.items())
        return " ".join([self.program(main_class), *options])
