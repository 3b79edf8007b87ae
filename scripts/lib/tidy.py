"""Runs clang-tidy on the build's sources, except those that have passed with the same content.

Usage, from the root of a built checkout: tidy.py CACHE [FILE...]
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path.cwd()
BUILD = ROOT / "build"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(name: str) -> bytes:
    return hashlib.sha256((BUILD / name).read_bytes()).digest()


def inputs_by_source() -> dict[Path, list[str]]:
    """The files that each source was last compiled from, itself first."""
    records = output_of("ninja", "-C", BUILD, "-t", "deps").split("\n\n")
    lists = [[line.strip() for line in record.splitlines()[1:]] for record in records]
    return {(BUILD / names[0]).resolve(): names for names in lists if names}


def fingerprint(source: Path, command: str, inputs: list[str], version: str) -> str:
    """Does not depend on where the checkout is."""
    total = hashlib.sha256((version + command.replace(str(ROOT), "")).encode())
    settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    for name in [*inputs, *(str(file) for file in settings if file.exists())]:
        total.update(digest(name))
    return total.hexdigest()


def gcc_folder(compiler: str) -> Path:
    """Where the build's standard library is. Left alone, Clang would take the system's."""
    return Path(output_of(compiler, "-print-libgcc-file-name").strip()).parent.resolve()


def check(gcc: Path, source: Path, mark: Path) -> bool:
    command = [TIDY, f"-p={BUILD}", f"--extra-arg=--gcc-install-dir={gcc}", "--quiet", str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        mark.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    cache = Path(sys.argv[1])
    cache.mkdir(parents=True, exist_ok=True)
    wanted = {Path(name).resolve() for name in sys.argv[2:]}
    version = output_of(TIDY, "--version").split("Host CPU")[0]
    inputs = inputs_by_source()
    marks = {}
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    check_one = functools.partial(check, gcc_folder(entries[0]["command"].split()[0]))
    for entry in entries:
        source = Path(entry["file"])
        if not source.is_relative_to(BUILD) and (not wanted or source in wanted):
            marks[source] = cache / fingerprint(source, entry["command"], inputs[source], version)
    due = {source: mark for source, mark in marks.items() if not mark.exists()}
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        failures = list(pool.map(check_one, due.keys(), due.values())).count(False)
    print(f"clang-tidy: {len(marks)} files, {len(due)} checked anew, {failures} failed")
    return 1 if failures or not marks else 0


if __name__ == "__main__":
    sys.exit(main())
