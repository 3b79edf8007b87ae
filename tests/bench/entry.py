"""What a benchmark is. A row maps each contender's name to a function that sets it up."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from clusters import Apache, Cluster, Dassie
from memory import MemoryGauge
from rig import Rig

type Step = str | Callable[[], object]
"""A bash script, or a function."""


@dataclass
class Entry:
    timed: Step
    result: str
    """A script that prints what all contenders must agree on."""
    before: Step = "true"
    reset: Step = "true"
    """Undoes a run."""
    is_self_timed: bool = False
    """Whether `timed` prints the seconds that count."""
    target: float | None = None
    """How many times faster than this peer Dassie should be."""
    cpu_target: float | None = None
    """The same for the servers' processor time."""
    limit: float | None = None
    """For Dassie on more data: how many times longer it may take."""
    expected: str | None = None
    """A script that prints the right result."""
    servers: Cluster | None = None
    """Whose processor time is taken too."""
    is_for_memory_only: bool = False
    memory: MemoryGauge | None = None
    """Used in one more run, since watching takes time."""


type Row = dict[str, Callable[[], Entry]]


def beside_hadoop(
    rig: Rig, entry: Callable[[Cluster], Entry], target: float | None = None, datanodes: int = 1
) -> Row:
    """The same work on a cluster of each kind."""

    def on(kind: type[Cluster]) -> Entry:
        layout = (f"{kind.__name__.lower()}-{datanodes}", datanodes) if datanodes > 1 else ()
        return entry(rig.once(kind, *layout))

    return {"dassie": lambda: on(Dassie), "hadoop": lambda: replace(on(Apache), target=target)}


def named(name: str, description: str, row: Callable[[Rig], Row]) -> Callable[[Rig], Row]:
    """For a row that is not written as a function of its own."""
    row.__name__, row.__doc__ = name, description
    return row
