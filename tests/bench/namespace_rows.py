"""Benchmarks of the namenode: its calls, its start, and large trees."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace

from clusters import HADOOP, Apache, Cluster, Dassie
from entry import Entry, Row, beside_hadoop, named
from memory import server_memory, shell_memory
from rig import Rig

CALLS = 100_000
ENTRIES = 1_000_000


def calls_row(call: str, needs: str | None = None) -> Callable[[Rig], Row]:
    def row(rig: Rig) -> Row:
        def entry(cluster: Cluster) -> Entry:
            shell = f"dfs -fs {cluster.uri}"
            load = f"load {cluster.uri} {{}} /calls {rig.scaled(CALLS)}"
            timed = Entry(
                load.format(call),
                f"{shell} -ls -R -C /calls",
                before=load.format(needs) if needs else "true",
                reset=f"{shell} -rm -r /calls",
                is_self_timed=True,
            )
            # Java compiles what it has run often.
            rig.run(f"{timed.before}; {timed.timed}; {timed.reset}")
            return timed

        return beside_hadoop(rig, entry, 3)

    return named(call, f"100,000 times {call}, by 32 callers", row)


def ls(rig: Rig) -> Row:
    """-ls of a small directory"""

    def entry(cluster: Cluster) -> Entry:
        rig.prepare(f"{cluster.shell} -mkdir -p /ls/a /ls/b")
        return Entry(f"{cluster.shell} -ls /ls", f"{cluster.shell} -ls -C /ls")

    return beside_hadoop(rig, entry, 100)


def start(rig: Rig) -> Row:
    """Format and start, until a file has been written"""
    env = "env DASSIE_HOME=$PWD/fresh"
    on_apache = "dfs -fs $(<uri)"
    rig.callback(rig.run, f"if [[ -d fresh ]]; then {env} dassie stop; fi")
    rig.callback(rig.run, f"if [[ -d fresh-apache ]]; then {HADOOP} stop fresh-apache; fi")
    return {
        "dassie": lambda: Entry(
            f"{env} dassie start --port 0; echo written | {env} dfs -put - /f",
            f"{env} dfs -cat /f",
            reset=f"{env} dassie stop; rm -r fresh",
        ),
        "hadoop": lambda: Entry(
            f"{HADOOP} start fresh-apache >uri; echo written | {on_apache} -put - /f",
            f"{on_apache} -cat /f",
            reset=f"{HADOOP} stop fresh-apache; rm -r fresh-apache",
            target=20,
        ),
    }


def idle(rig: Rig) -> Row:
    """A new cluster, after five seconds of rest"""

    def entry(kind: type[Cluster], limit_mb: int | None) -> Entry:
        cluster = kind(rig, f"idle-{kind.__name__}")
        memory = server_memory("all servers", limit_mb, cluster.pids)
        listing = f"{cluster.shell} -ls -d -C /"
        return Entry("sleep 5", listing, reset=cluster.stop, is_for_memory_only=True, memory=memory)

    return {"dassie": lambda: entry(Dassie, 100), "hadoop": lambda: entry(Apache, None)}


class Populated(Dassie):
    """A cluster with the files /tree/A/B/file-C, of a block each. It is stopped at first, and
    again by the script `restore`, which undoes all changes."""

    def __init__(self, rig: Rig, files: int) -> None:
        super().__init__(rig, f"populated-{files}")
        copy = f"{self.home}.copy"
        rig.run(f"{self.stop}; populate {self.home} {files}; cp -a {self.home} {copy}")
        self.start_if_stopped = f"{self.env} dassie status || {self.start}"
        self.restore = f"{self.stop}; rm -r {self.home}; cp -a {copy} {self.home}"


def populated(rig: Rig, files: int) -> Populated:
    return rig.once(Populated, rig.scaled(files))


def crowded_apache(rig: Rig) -> Apache:
    cluster = Apache(rig, "crowded")
    rig.run(f"load {cluster.uri} mkdir /tree {rig.scaled(ENTRIES)}")
    rig.run(f"echo first | dfs -fs {cluster.uri} -put - /first")
    return cluster


def restarting(rig: Rig, cluster: Cluster, entries: int) -> Entry:
    # Dassie checks all blocks after a start, so it is kept from doing that beside another's run.
    is_dassie = isinstance(cluster, Dassie)

    def kill_under_load() -> None:
        if is_dassie:
            rig.run(cluster.start_if_stopped)
        command = ["load", cluster.uri, "create", "/busy", str(10**9)]
        with subprocess.Popen(command, env=rig.environment, stderr=subprocess.DEVNULL) as load:
            time.sleep(3)
            if load.poll() is not None:
                sys.exit("The load has ended early.")
            for pid in cluster.pids():
                os.kill(pid, signal.SIGKILL)
            load.kill()
        rig.run(cluster.stop)

    shell = cluster.shell if is_dassie else f"dfs -fs $(<{cluster.home}.uri)"
    is_whole = f"awk '{{ print ($1 + $2 > {rig.scaled(entries)}) }}'"
    return Entry(
        f"{cluster.start}; echo written | {shell} -put - /f",
        f"{shell} -cat /f; {shell} -count /tree | {is_whole}",
        before=kill_under_load,
        reset=f"{shell} -rm -r /f /busy; {cluster.stop if is_dassie else ''}",
        expected="echo written; echo 1",
    )


def restart(rig: Rig) -> Row:
    """Start after kill -9 under load, with 1M entries, until a file has been written"""
    return {
        "dassie": lambda: restarting(rig, populated(rig, ENTRIES), ENTRIES),
        "hadoop": lambda: replace(restarting(rig, rig.once(crowded_apache), ENTRIES), target=30),
        "10M": lambda: replace(
            restarting(rig, populated(rig, 10 * ENTRIES), 10 * ENTRIES), limit=1
        ),
    }


def namenode(rig: Rig) -> Row:
    """A walk over 1M files, or 10M, while 300,000 are created"""

    def entry(files: int) -> Entry:
        cluster = populated(rig, files)
        walk = f"{cluster.shell} -ls -R /tree | grep -c ^- >walked"
        # Each start chooses another port.
        uri = f"$({cluster.env} dassie getconf -confKey fs.defaultFS)"
        load = f"load {uri} create /busy {rig.scaled(3 * CALLS)}"
        return Entry(
            f"{walk} & {load}; wait $!",
            "cat walked",
            before=f"{cluster.stop}; {cluster.start}",
            reset=cluster.restore,
            expected=f"echo {rig.scaled(files)}",
            is_for_memory_only=True,
            memory=server_memory("the namenode", 400, lambda: cluster.pids("namenode")),
        )

    return {"dassie": lambda: entry(ENTRIES), "10M": lambda: entry(10 * ENTRIES)}


def tree_row(
    name: str, arguments: str, count_files: str, is_change: bool = False
) -> Callable[[Rig], Row]:
    """`count_files` turns what the command has printed into the number of files."""

    def row(rig: Rig) -> Row:
        def entry() -> Entry:
            cluster = populated(rig, ENTRIES)
            return Entry(
                f"{cluster.shell} {arguments} >printed",
                count_files.format(shell=cluster.shell),
                before=cluster.start_if_stopped,
                reset=cluster.restore if is_change else "true",
                expected=f"echo {rig.scaled(ENTRIES)}",
                memory=shell_memory(cluster),
            )

        return {"dassie": entry}

    return named(name, f"{arguments}, with 1M files", row)


def rm(rig: Rig) -> Row:
    """-rm -r /tree, with 1M files"""

    def entry() -> Entry:
        cluster = populated(rig, ENTRIES)
        timed = f"{cluster.shell} -rm -r /tree"
        listing = f"{cluster.shell} -ls -C /"
        return Entry(
            timed,
            listing,
            before=cluster.start_if_stopped,
            reset=cluster.restore,
            expected="echo /user",
        )

    return {"dassie": entry}


TARGETS = (
    ls,
    calls_row("create"),
    calls_row("mkdir"),
    *(calls_row(call, needs="mkdir") for call in ("rename", "delete", "stat")),
    *(start, restart, idle, namenode),
)
WIDE = (
    tree_row("lsr", "-ls -R /tree", "grep -c ^- printed"),
    tree_row("du", "-du '/tree/*'", "awk '{{ n += $1 }} END {{ print n }}' printed"),
    tree_row("count", "-count /tree", "awk '{{ print $2 }}' printed"),
    tree_row("find", "-find /tree -name 'file-*'", "wc -l <printed"),
    tree_row("glob", "-ls '/tree/*/*/file-*'", "wc -l <printed"),
    tree_row(
        "chmod",
        "-chmod -R g+w /tree",
        "{shell} -ls -R /tree | grep -c ^-rw-rw",
        is_change=True,
    ),
    rm,
)
