"""The folder in which the benchmarks run, and their inputs. Each is made when first needed."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CORES = len(os.sched_getaffinity(0))
MIB = 1 << 20
GIB = 1 << 30


class Rig(contextlib.ExitStack):
    def __init__(self, folder: Path, seed: int, scale: float) -> None:
        super().__init__()
        self.folder = folder
        self.seed = seed
        self.scale = scale
        self.made: dict[tuple, object] = {}
        self.environment = os.environ | {
            "PATH": f"{ROOT}/build/bin:{ROOT}/build/tests/bin:{os.environ['PATH']}",
            "LC_ALL": "C",
        }

    def run(self, script: str) -> str:
        """The standard output of a bash script, which must succeed."""
        command = ["bash", "-eo", "pipefail", "-c", script]
        result = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        if result.returncode != 0:
            sys.exit(f"`{script}` failed:\n{result.stderr[-4000:]}")
        return result.stdout.strip()

    def once[T](self, make: Callable[..., T], *arguments: object) -> T:
        """What `make(rig, *arguments)` returned the first time."""
        key = (make, *arguments)
        if key not in self.made:
            self.made[key] = make(self, *arguments)
        return self.made[key]

    def prepare(self, script: str) -> str:
        return self.once(Rig.run, script)

    def scaled(self, amount: int) -> int:
        return max(1, int(amount * self.scale))

    def generate(self, kind: str, size: int) -> str:
        """Returns the name of a local file."""
        name = f"{kind}-{size}"
        self.prepare(f"generate {kind} {self.scaled(size)} {self.seed} >{name}")
        return name
