"""Writes partitioned Parquet and text below the URI in argv[1], and prints what it reads back."""

import sys

from pyspark.sql import SparkSession, functions

base = sys.argv[1]
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.hadoop.dfs.blocksize", "1m")
    .getOrCreate()
)
rows = spark.range(0, 300_000, numPartitions=2).selectExpr(
    "id", "md5(string(id)) as value", "array('a b', '50%', '北京')[id % 3] as place"
)

rows.limit(10).write.partitionBy("place").parquet(f"{base}/parquet")
rows.write.mode("overwrite").partitionBy("place").parquet(f"{base}/parquet")
stored = spark.read.parquet(f"{base}/parquet")
for place, total in sorted(stored.groupBy("place").agg(functions.sum("id")).collect()):
    print(place, total)
print("damaged rows", stored.where("value != md5(string(id))").count())

rows.select("value", "place").write.partitionBy("place").text(f"{base}/text")
lines = spark.read.text(f"{base}/text")
print("lines", lines.count())
print("lost lines", rows.select("value", "place").exceptAll(lines).count())
spark.stop()
