"""Benchmarks of jobs."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import replace

from clusters import Apache, Dassie
from entry import Entry, Row, named
from memory import job_memory
from peers import duckdb, local, start_spark, table
from rig import CORES, GIB, MIB, ROOT, Rig

WIDE_BYTES = 256 * MIB


def on_dassie(rig: Rig, command: str, source: str, expected: str | None = None) -> Entry:
    """`command` names its input as {}, and its output as /out."""
    cluster = rig.once(Dassie)
    return Entry(
        f"{cluster.env} {command.format(cluster.put(source))}",
        f"{cluster.shell} -cat '/out/part-*'",
        reset=f"{cluster.shell} -rm -r /out",
        expected=expected,
        memory=job_memory(cluster),
    )


def writing_to_apache(rig: Rig, timed: Callable[[], object] | str, target: float) -> Entry:
    shell = f"dfs -fs {rig.once(Apache).uri}"
    return Entry(timed, f"{shell} -cat '/out/part-*'", reset=f"{shell} -rm -r /out", target=target)


def on_hadoop(rig: Rig, main_class: str, arguments: str, source: str, target: float) -> Entry:
    cluster = rig.once(Apache)
    command = f"{cluster.job(main_class)} {arguments.format(cluster.put(source))}"
    return writing_to_apache(rig, command, target)


def on_spark(rig: Rig, select: str, source: str, target: float) -> Entry:
    """`select` makes lines from the table {lines}, whose one column is `value`."""
    cluster = rig.once(Apache)
    spark = rig.once(start_spark)
    lines = spark.read.text(cluster.uri + cluster.put(source))
    output = f"{cluster.uri}/out"
    return writing_to_apache(rig, lambda: spark.sql(select, lines=lines).write.text(output), target)


def counted_words(source: str) -> str:
    words = f"SELECT unnest(string_split(line, ' ')) AS word FROM {table(source, 'line')}"
    return f"SELECT word, count(*) FROM ({words}) GROUP BY word ORDER BY word"


def sorted_records(source: str) -> str:
    return f"SELECT * FROM {table(source, 'key', 'value')} ORDER BY key"


def counting(rig: Rig, source: str) -> Row:
    return {
        "dassie": lambda: on_dassie(rig, "dassie example wordcount {} /out", source),
        "hadoop": lambda: on_hadoop(rig, "examples.WordCount", "{} /out", source, 30),
    }


def wordcount(rig: Rig) -> Row:
    """Word count of 1 GiB, with a million distinct words"""
    source = rig.generate("words", GIB)
    words = "SELECT explode(split(value, ' ')) AS word FROM {lines}"
    select = f"SELECT concat_ws('\t', word, count(*)) FROM ({words}) GROUP BY word ORDER BY word"
    return counting(rig, source) | {
        "spark": lambda: on_spark(rig, select, source, 10),
        "duckdb": lambda: duckdb(counted_words(source), 2),
    }


def tiny(rig: Rig) -> Row:
    """Word count of three lines"""
    rig.prepare(r"printf 'hello a hello win\nhello a to\nhello mark\n' >tiny")
    return counting(rig, "tiny")


def sort(rig: Rig) -> Row:
    """Sort of 1 GB in lines of 100 bytes"""
    source = rig.generate("records", 10**9)
    text = "org.apache.hadoop.io.Text"
    formats = "org.apache.hadoop.mapreduce.lib"
    arguments = (
        f"-r 1 -inFormat {formats}.input.KeyValueTextInputFormat -outKey {text} -outValue {text}"
        f" -outFormat {formats}.output.TextOutputFormat {{}} /out"
    )
    return {
        "dassie": lambda: on_dassie(rig, "dassie example sort {} /out", source),
        "hadoop": lambda: on_hadoop(rig, "examples.Sort", arguments, source, 12),
        "spark": lambda: on_spark(rig, "SELECT value FROM {lines} ORDER BY value", source, 5),
        "duckdb": lambda: duckdb(sorted_records(source), 2),
        "sort": lambda: local(f"sort -S 4G --parallel={CORES} -o out {source}"),
    }


def streaming(rig: Rig, mapper: str, reducer: str) -> Row:
    source = rig.generate("words", 256 * MIB)
    arguments = "-input {} -output /out " + shlex.join(["-mapper", mapper, "-reducer", reducer])
    pipe = f"{mapper} <{source} | sort -S 4G --parallel={CORES} | {reducer} >out"
    return {
        "dassie": lambda: on_dassie(rig, f"dassie streaming {arguments}", source),
        "hadoop": lambda: on_hadoop(rig, "streaming.HadoopStreaming", arguments, source, 3),
        "pipe": lambda: local(pipe, 1),
    }


def awk(rig: Rig) -> Row:
    """Streaming word count of 256 MiB, in awk"""
    mapper = '{ for (i = 1; i <= NF; i++) print $i "\\t1" }'
    reducer = (
        '$1 "" != word { if (n) print word "\\t" n; word = $1 ""; n = 0 } { n += $2 }'
        ' END { if (n) print word "\\t" n }'
    )
    rig.prepare(f"echo {shlex.quote(mapper)} >map.awk; echo {shlex.quote(reducer)} >reduce.awk")
    return streaming(rig, *(f"mawk -f {rig.folder}/{name}.awk" for name in ("map", "reduce")))


def python(rig: Rig) -> Row:
    """Streaming word count of 256 MiB, in Python"""
    names = ("mapper", "reducer")
    return streaming(rig, *(f"{sys.executable} {ROOT}/examples/python/{name}.py" for name in names))


def terasort(rig: Rig) -> Row:
    """Terasort of 10 GB, with two reducers"""

    def entry() -> Entry:
        cluster = rig.once(Dassie)
        example = f"{cluster.env} dassie example"
        rig.prepare(f"{example} teragen {rig.scaled(10**8)} /rows")
        validate = f"{example} teravalidate {{}} /report; {cluster.shell} -cat '/report/*' {{}}"
        validate += f"; {cluster.shell} -rm -r /report >&2"
        return Entry(
            f"{example} terasort -D mapreduce.job.reduces=2 /rows /out",
            validate.format("/out", ""),
            reset=f"{cluster.shell} -rm -r /out",
            expected=validate.format("/rows", "| grep ^checksum"),
            memory=job_memory(cluster),
        )

    return {"dassie": entry}


def wide(
    name: str,
    description: str,
    kind: str,
    command: str,
    select: Callable[[str], str] | None = None,
    convert: str | None = None,
) -> Callable[[Rig], Row]:
    """A job on 256 MiB of a generated kind. `convert` is a filter that makes Dassie's input."""

    def row(rig: Rig) -> Row:
        source = given = rig.generate(kind, WIDE_BYTES)
        if convert:
            given = f"{name}.gz" if convert.startswith("gzip") else name
            rig.prepare(f"{convert} <{source} >{given}")

        def entry() -> Entry:
            job = on_dassie(rig, command, given)
            return replace(job, result=f"{job.result} | sort") if "reduces" in command else job

        return {"dassie": entry} | ({"duckdb": lambda: duckdb(select(source))} if select else {})

    return named(name, f"{description}, 256 MiB", row)


def onevalue(rig: Rig) -> Row:
    """A job in which one key holds all of 256 MiB"""
    source = rig.generate("records", WIDE_BYTES)
    expected = f"wc -lc <{source} | awk '{{ printf \"%d\\t%.0f\\n\", $1, $2 - $1 }}'"
    return {"dassie": lambda: on_dassie(rig, "features onekey {} /out", source, expected)}


def manyfiles(rig: Rig) -> Row:
    """Word count of 5,000 files of one line"""
    rig.prepare(f"mkdir lines; seq {rig.scaled(5000)} | split -l 1 -a 7 -d - lines/")
    expected = "find lines -type f -exec cat {} + | sort | sed 's/$/\\t1/'"
    return {"dassie": lambda: on_dassie(rig, COUNT, "lines", expected)}


def counted_urls(source: str) -> str:
    urls = f"SELECT split_part(line, ' ', 7) AS url FROM {table(source, 'line')}"
    return f"SELECT url, count(*) FROM ({urls}) GROUP BY url ORDER BY url"


def counted_matches(source: str) -> str:
    found = f"SELECT unnest(regexp_extract_all(line, 'qu[a-z]+')) m FROM {table(source, 'line')}"
    return f"SELECT count(*) AS n, m FROM ({found}) GROUP BY m ORDER BY n DESC, m"


def highest_readings(source: str) -> str:
    readings = table(source, "year", "reading")
    return f"SELECT year, max(reading::BIGINT) FROM {readings} GROUP BY year ORDER BY year"


def joined_records(source: str) -> str:
    records = table(source, "key", "value")
    return f"SELECT key, a.value, b.value FROM {records} a JOIN {records} b USING (key) ORDER BY 1"


def example(name: str, options: str = "") -> str:
    return f"dassie example {name} {options} {{}} /out"


COUNT = example("wordcount")
SORT = example("sort")
PLAIN = "plain_count {} /out"
JOIN = "dassie example join {0} {0} /out"
HUNDRED = example("wordcount", "-D mapreduce.job.reduces=100")

TARGETS = (wordcount, sort, tiny, awk, python, terasort)
WIDE = (
    wide("urls", "Word count of long keys with a shared prefix", "urls", COUNT, counted_words),
    wide("sorturls", "Sort of long keys with a shared prefix", "urls", SORT),
    wide("chinese", "Word count of Chinese text", "chinese", COUNT, counted_words),
    wide("distinct", "Word count with all keys distinct", "keys", COUNT, counted_words),
    wide("hotkey", "Word count without a combiner, one hot key", "skewed", PLAIN, counted_words),
    wide("sorted", "Sort of sorted input", "records", SORT, sorted_records, convert="sort"),
    wide("nocombiner", "Word count without a combiner", "words", PLAIN, counted_words),
    wide("gzip", "Word count of one gzip file", "words", COUNT, counted_words, convert="gzip -1"),
    wide("reducers", "Word count with 100 reducers", "words", HUNDRED, counted_words),
    onevalue,
    manyfiles,
    wide("average", "The example", "readings", example("average")),
    wide("friends", "The example", "friendships", example("friends")),
    wide("grep", "The example", "words", "dassie example grep {} /out 'qu[a-z]+'", counted_matches),
    wide("hits", "The example", "requests", example("hits"), counted_urls),
    wide("identity", "The example", "words", example("identity")),
    wide("invertedindex", "The example", "words", example("invertedindex")),
    wide("join", "The example, of a table with itself", "records", JOIN, joined_records),
    wide("maxperyear", "The example", "readings", example("maxperyear"), highest_readings),
)
