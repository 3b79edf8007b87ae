"""The peers other than Hadoop."""

import contextlib
import shlex
import socket
import subprocess

from entry import Entry
from pyspark.sql import SparkSession
from rig import CORES, Rig


def local(timed: str, target: float | None = None) -> Entry:
    """A program that writes the local file `out`."""
    return Entry(timed, "cat out", reset="rm out", target=target)


def duckdb(select: str, target: float | None = None) -> Entry:
    copy = f"COPY ({select}) TO 'out' (DELIMITER '\t', HEADER false, QUOTE '')"
    return local(shlex.join(["duckdb", "-c", copy]), target)


def table(source: str, *columns: str) -> str:
    """A file with tabs between its columns, for DuckDB."""
    types = ", ".join(f"'{name}': 'VARCHAR'" for name in columns)
    options = "delim='\t', header=false, quote='', auto_detect=false"
    return f"read_csv('{source}', columns={{{types}}}, {options})"


def start_spark(rig: Rig) -> SparkSession:
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "8g",
        "spark.hadoop.dfs.replication": 1,
        "spark.local.dir": str(rig.folder / "spark"),
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": CORES,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    session = SparkSession.builder.master(f"local[{CORES}]").config(map=settings).getOrCreate()
    rig.callback(session.stop)
    return session


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def start_seaweed(rig: Rig) -> str:
    """Starts a master, a volume server and a filer. Returns the filer's URL."""
    roles = ("master", "volume", "filer")
    names = [f"{role}.port{kind}" for role in roles for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    folder = rig.folder / "seaweed"
    folder.mkdir()
    command = ["weed", "server", "-filer", "-ip=127.0.0.1", "-dir=.", "-master.telemetry=false"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    command += [f"-filer.localSocket={folder}/socket"]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=rig.environment, stdout=log, stderr=log)
    rig.enter_context(server)
    rig.callback(server.kill)
    url = f"http://127.0.0.1:{ports['filer.port']}"
    rig.run(f"curl -fsS --retry 60 --retry-delay 1 --retry-all-errors -T seaweed/log {url}/ready")
    return url
