"""Runs Dassie beside its peers, in turns, and prints the ratios of their median times."""

import argparse
import os
import signal
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import file_rows
import job_rows
import namespace_rows
from entry import Entry, Step
from rig import ROOT, Rig

MODULES = (job_rows, file_rows, namespace_rows)
GROUPS = {
    "targets": [row for module in MODULES for row in module.TARGETS],
    "wide": [row for module in MODULES for row in module.WIDE],
}
ROWS = {row.__name__: row for rows in GROUPS.values() for row in rows}


@dataclass
class Figures:
    seconds: list[float] = field(default_factory=list)
    server_seconds: list[float] = field(default_factory=list)


def perform(rig: Rig, step: Step) -> object:
    return rig.run(step) if isinstance(step, str) else step()


def await_calm() -> None:
    """Servers check and free blocks in the background, which must not slow the next contender."""

    def idle_seconds() -> float:
        return float(Path("/proc/uptime").read_text().split()[1])

    for _ in range(480):
        before = idle_seconds()
        time.sleep(0.25)
        if (idle_seconds() - before) / 0.25 > os.cpu_count() - 0.2:
            return


def outputs_of(rig: Rig, name: str, entry: Entry) -> dict[str, str]:
    scripts = {name: entry.result, f"expected of {name}": entry.expected}
    return {key: rig.run(f"{{ {script}; }} | cksum") for key, script in scripts.items() if script}


def require_agreement(outputs: dict[str, str]) -> None:
    if any(output.endswith(" 0") for output in outputs.values()):
        sys.exit(f"An output is empty: {outputs}")
    if len(set(outputs.values())) > 1:
        sys.exit(f"The outputs differ: {outputs}")


def time_once(rig: Rig, entry: Entry, figures: Figures) -> None:
    perform(rig, entry.before)
    # No run pays for what the last has left unwritten.
    rig.run("sync")
    await_calm()
    cpu_before = entry.servers.cpu_seconds() if entry.servers else 0
    started = time.perf_counter()
    output = perform(rig, entry.timed)
    figures.seconds.append(float(output) if entry.is_self_timed else time.perf_counter() - started)
    if entry.servers:
        figures.server_seconds.append(entry.servers.cpu_seconds() - cpu_before)


def measure(rig: Rig, entries: dict[str, Entry], runs: int) -> dict[str, Figures]:
    figures = {name: Figures() for name in entries}
    for run in range(runs):
        results = {}
        for name, entry in entries.items():
            time_once(rig, entry, figures[name])
            if run == 0:
                results |= outputs_of(rig, name, entry)
            perform(rig, entry.reset)
        require_agreement(results)
    return figures


def verdict(target: str, is_met: bool) -> str:
    return f", target {target}: {'met' if is_met else 'MISSED'}"


def report_times(entries: dict[str, Entry], figures: dict[str, Figures]) -> None:
    own = statistics.median(figures["dassie"].seconds)
    for name, entry in entries.items():
        times = figures[name].seconds
        median = statistics.median(times)
        line = f"  {name:<8} {median:8.3f} s  ({min(times):.3f} to {max(times):.3f})"
        if name != "dassie":
            line += f"  {median / own:.2f}x"
        if entry.target:
            line += verdict(f"{entry.target:.3g}x", median / own >= entry.target)
        if entry.limit:
            line += verdict(f"at most {entry.limit}x", median / own <= entry.limit)
        if entry.servers:
            own_cpu, cpu = (
                statistics.median(figures[of].server_seconds) for of in ("dassie", name)
            )
            line += f"; servers' CPU {cpu:.2f} s"
            if entry.cpu_target:
                line += verdict(f"{entry.cpu_target}x", cpu >= entry.cpu_target * own_cpu)
        print(line, flush=True)
    if len(entries) == 1 and not entries["dassie"].expected:
        print("  The output was compared with nothing.")


def report_memory(rig: Rig, entries: dict[str, Entry]) -> None:
    for name, entry in entries.items():
        if gauge := entry.memory:
            perform(rig, entry.before)
            peak = gauge.measure(rig, entry.timed) / 1e6
            if peak == 0:
                sys.exit("No process was found to measure.")
            if entry.is_for_memory_only:
                require_agreement(outputs_of(rig, name, entry))
            perform(rig, entry.reset)
            line = f"  {name:<8} {peak:8.0f} MB {gauge.what}"
            if gauge.limit_mb:
                line += verdict(f"{gauge.limit_mb} MB", peak <= gauge.limit_mb)
            print(line, flush=True)


def parse_arguments() -> argparse.Namespace:
    groups = (f"{name}: {' '.join(row.__name__ for row in rows)}." for name, rows in GROUPS.items())
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, epilog=" ".join(groups)
    )
    parser.add_argument(
        "rows",
        nargs="*",
        metavar="ROW",
        choices=[*GROUPS, *ROWS],
        help="a row or a group, from below; `targets` by default",
    )
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="a factor for the inputs' sizes")
    parser.add_argument("--without", action="append", default=[], metavar="PEER")
    parser.add_argument("--no-memory", action="store_true", help="skips the runs that measure it")
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.scale <= 0 or "dassie" in arguments.without:
        parser.error("Dassie must run at least once, at a scale above zero")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)  # Unwinding stops the servers.
    scale = "" if arguments.scale == 1 else f", scaled by {arguments.scale}"
    # Beside the build, since a temporary folder may be in memory.
    with (
        tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build") as folder,
        Rig(Path(folder), arguments.seed, arguments.scale) as rig,
    ):
        for name in arguments.rows or ["targets"]:
            for row in GROUPS.get(name) or [ROWS[name]]:
                print(f"{row.__name__}: {row.__doc__}{scale}", flush=True)
                wanted = (item for item in row(rig).items() if item[0] not in arguments.without)
                entries = {peer: make() for peer, make in wanted}
                if not entries["dassie"].is_for_memory_only:
                    report_times(entries, measure(rig, entries, arguments.runs))
                if not arguments.no_memory:
                    report_memory(rig, entries)


if __name__ == "__main__":
    main()
