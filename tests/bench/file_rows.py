"""Benchmarks of reading and writing files."""

from collections.abc import Callable
from dataclasses import replace

from clusters import HADOOP, Cluster, Dassie, java
from entry import Entry, Row, beside_hadoop, named
from memory import shell_memory
from peers import local, start_seaweed, start_spark
from rig import GIB, HERE, MIB, Rig

SMALL_FILES = 10_000
PARALLEL_CURL = "curl -fsS --fail-early -H Expect: --parallel --parallel-max 16"


def by_shell(cluster: Cluster, arguments: str, result: str, **more: object) -> Entry:
    memory = shell_memory(cluster) if isinstance(cluster, Dassie) else None
    return Entry(f"{cluster.shell} {arguments}", result, memory=memory, **more)


def writing(cluster: Cluster, arguments: str, source: str) -> Entry:
    """A command that leaves a local file's bytes in /written."""
    shell = f"dfs -fs {cluster.uri}"
    reset = f"{shell} -rm /written"
    return by_shell(
        cluster, arguments, f"{shell} -cat /written", reset=reset, expected=f"cat {source}"
    )


def putting(rig: Rig, target: float | None, datanodes: int) -> Row:
    source = rig.generate("words", GIB)
    return beside_hadoop(
        rig, lambda cluster: writing(cluster, f"-put {source} /written", source), target, datanodes
    )


def put(rig: Rig) -> Row:
    """-put of 1 GiB; either target will do"""
    floor = f"dd if={rig.generate('words', GIB)} of=out bs=1M conv=fsync"
    return putting(rig, 5, 1) | {"dd": lambda: local(floor, 1 / 1.5)}


def put3(rig: Rig) -> Row:
    """-put of 1 GiB, with three replicas"""
    return putting(rig, None, 3)


def cat(rig: Rig) -> Row:
    """-cat of 1 GiB"""

    def entry(cluster: Cluster) -> Entry:
        arguments = f"-cat {cluster.put(rig.generate('words', GIB))}"
        return by_shell(cluster, f"{arguments} >/dev/null", f"{cluster.shell} {arguments}")

    return beside_hadoop(rig, entry, 6)


def small_files(rig: Rig) -> str:
    source = rig.generate("records", SMALL_FILES * 4096)
    count = rig.scaled(SMALL_FILES)
    rig.prepare(f"mkdir small; head -c {count * 4096} {source} | split -b 4096 -a 7 -d - small/")
    return "small"


def store_small_files(rig: Rig, cluster: Cluster) -> None:
    source = small_files(rig)
    rig.prepare(f"dfs -fs {cluster.uri} -put -t 64 {source} /{source}")


def threads_for(cluster: Cluster) -> str:
    return "" if isinstance(cluster, Dassie) else "-t 8"


def small_names(rig: Rig) -> str:
    """As a pattern for curl."""
    return f"[0000000-{rig.scaled(SMALL_FILES) - 1:07}]"


def upload_small_files(rig: Rig, url: str) -> str:
    """Not with `weed filer.copy`, which leaves a few files out."""
    return f"{PARALLEL_CURL} -T '{small_files(rig)}/{small_names(rig)}' {url}/ >/dev/null"


def smallput(rig: Rig) -> Row:
    """-put of 10,000 files of 4 KiB"""
    source = small_files(rig)

    def entry(cluster: Cluster) -> Entry:
        shell = f"dfs -fs {cluster.uri}"
        arguments = f"-put {threads_for(cluster)} {source} /tree"
        return by_shell(
            cluster, arguments, f"{shell} -cat '/tree/*'", reset=f"{shell} -rm -r /tree"
        )

    def seaweed() -> Entry:
        tree = f"{rig.once(start_seaweed)}/tree"
        result = f"curl -fsS --fail-early '{tree}/{small_names(rig)}'"
        reset = f"curl -fsS -X DELETE '{tree}?recursive=true'"
        return Entry(upload_small_files(rig, tree), result, reset=reset, target=2)

    return beside_hadoop(rig, entry, 10) | {"seaweed": seaweed}


def smallget(rig: Rig) -> Row:
    """-get of 10,000 files of 4 KiB"""
    source = small_files(rig)
    result = "find got -type f | sort | xargs cat"
    # On ext4, creating files is slow for a while after as many were deleted.
    reset = "mv got $(mktemp -d -p .)"

    def entry(cluster: Cluster) -> Entry:
        store_small_files(rig, cluster)
        return by_shell(cluster, f"-get {threads_for(cluster)} /{source} got", result, reset=reset)

    def seaweed() -> Entry:
        tree = f"{rig.once(start_seaweed)}/{source}"
        rig.prepare(upload_small_files(rig, tree))
        fetch = f"{PARALLEL_CURL} '{tree}/{small_names(rig)}' -o 'got/#1'"
        return Entry(f"mkdir got; {fetch}", result, reset=reset, target=2)

    return beside_hadoop(rig, entry, 10) | {"seaweed": seaweed}


def streams_row(name: str, description: str, language: str, work: str) -> Callable[[Rig], Row]:
    """Runs streams.cc or Streams.java, which print their seconds and a digest of what they read."""

    def row(rig: Rig) -> Row:
        program = "streams"
        if language == "Java":
            rig.prepare(f'javac -proc:none -cp "$({HADOOP} classpath)" -d . {HERE}/Streams.java')
            program = f"{java(rig)} Streams"
        verb, size, count = work.split()
        has_targets = verb in ("read", "write")

        def entry(cluster: Cluster) -> Entry:
            writes = verb in ("write", "hflush")
            path = "/written" if writes else cluster.put(rig.generate("words", GIB))
            shell = f"dfs -fs {cluster.uri}"
            return Entry(
                f"{program} {verb} {cluster.uri}{path} {size} {rig.scaled(int(count))} digest",
                f"{shell} -cat {path}" if writes else "cat digest",
                reset=f"{shell} -rm {path}" if writes else "rm digest",
                is_self_timed=True,
                servers=cluster,
                cpu_target=2 if has_targets and not isinstance(cluster, Dassie) else None,
            )

        return beside_hadoop(rig, entry, 1 if has_targets else None)

    return named(name, f"{description}, in {language}", row)


def cp(rig: Rig) -> Row:
    """-cp of 1 GiB"""
    source = rig.generate("words", GIB)
    return beside_hadoop(rig, lambda on: writing(on, f"-cp {on.put(source)} /written", source))


def append(rig: Rig) -> Row:
    """-appendToFile of 1 GiB"""
    source = rig.generate("words", GIB)

    def entry(cluster: Cluster) -> Entry:
        return replace(
            writing(cluster, f"-appendToFile {source} /written", f"<(echo first) {source}"),
            before=f"echo first | dfs -fs {cluster.uri} -put - /written",
        )

    return beside_hadoop(rig, entry)


def getmerge(rig: Rig) -> Row:
    """-getmerge of 10,000 files of 4 KiB"""
    source = small_files(rig)

    def entry(cluster: Cluster) -> Entry:
        store_small_files(rig, cluster)
        expected = f"find {source} -type f | sort | xargs cat"
        arguments = f"-getmerge /{source} out"
        return by_shell(cluster, arguments, "cat out", reset="rm out", expected=expected)

    return beside_hadoop(rig, entry)


def text(rig: Rig) -> Row:
    """-text of 256 MiB in gzip"""
    source = rig.generate("words", 256 * MIB)
    rig.prepare(f"gzip -1 <{source} >text.gz")

    def entry(cluster: Cluster) -> Entry:
        arguments = f"-text {cluster.put('text.gz')}"
        result = f"{cluster.shell} {arguments}"
        return by_shell(cluster, f"{arguments} >/dev/null", result, expected=f"cat {source}")

    return beside_hadoop(rig, entry)


def replicate(rig: Rig) -> Row:
    """Copying each block of 1 GiB to two more datanodes"""
    source = rig.generate("words", GIB)

    def entry(cluster: Cluster) -> Entry:
        shell = f"dfs -fs {cluster.uri}"
        return replace(
            writing(cluster, "", source),
            before=f"{shell} -D dfs.replication=1 -put {source} /written",
            timed=f"{shell} -setrep -w 3 /written",
        )

    return beside_hadoop(rig, entry, datanodes=3)


def parquet(rig: Rig) -> Row:
    """Spark's scan of 1 GB of lines in Parquet"""

    def entry(cluster: Cluster) -> Entry:
        spark = rig.once(start_spark)
        lines = spark.read.text(cluster.uri + cluster.put(rig.generate("records", 10**9)))
        uri = f"{cluster.uri}/parquet"
        lines.write.parquet(uri)

        def scan() -> None:
            totals = spark.read.parquet(uri).selectExpr("count(value)", "sum(octet_length(value))")
            (rig.folder / "totals").write_text(str(totals.collect()))

        scan()  # Or else the first contender would pay for compiling it.
        return Entry(scan, "cat totals", servers=cluster)

    return beside_hadoop(rig, entry)


def webput(rig: Rig) -> Row:
    """Upload of 1 GiB by WebHDFS"""
    source = rig.generate("words", GIB)

    def entry(cluster: Cluster) -> Entry:
        url = f"{cluster.web}/webhdfs/v1/written?op=CREATE&replication=1&user.name=$(id -un)"
        timed = f'curl -fsSL -T {source} "{url}"'
        return replace(writing(cluster, "", source), timed=timed, servers=cluster, memory=None)

    return beside_hadoop(rig, entry)


def webget(rig: Rig) -> Row:
    """Download of 1 GiB by WebHDFS"""

    def entry(cluster: Cluster) -> Entry:
        path = cluster.put(rig.generate("words", GIB))
        fetch = f'curl -fsSL "{cluster.web}/webhdfs/v1{path}?op=OPEN&user.name=$(id -un)"'
        return Entry(f"{fetch} >/dev/null", fetch, servers=cluster)

    return beside_hadoop(rig, entry)


TARGETS = (
    *(put, cat, smallput, smallget),
    streams_row("javawrite", "Writing 1 GiB", "Java", f"write {MIB} 1024"),
    streams_row("javaread", "Reading 1 GiB", "Java", f"read {MIB} 1024"),
)
WIDE = (
    *(put3, replicate, cp, append, getmerge, text, parquet, webput, webget),
    *(
        streams_row(prefix + name, description, language, work)
        for prefix, language in (("", "C++"), ("java", "Java"))
        for name, description, work in (
            ("pread4k", "10,000 random reads of 4 KiB", "pread 4096 10000"),
            ("pread1m", "1,000 random reads of 1 MiB", f"pread {MIB} 1000"),
            ("hflush", "10,000 times 100 bytes and hflush", "hflush 100 10000"),
        )
    ),
)
