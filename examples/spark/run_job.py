"""Runs a built Dassie job on Spark: spark-submit run_job.py PROGRAM IN OUT"""

import os
import sys

from pyspark import SparkContext  # type: ignore[import-not-found]
from pyspark.core.rdd import portable_hash  # type: ignore[import-not-found]

program, source, target = sys.argv[1:]
spark = SparkContext(appName=os.path.basename(program))
spark.setLogLevel("INFO")
spark.addFile(program)
command = "./" + os.path.basename(program)

# A pair is a line. Its first field chooses the reducer, and whole lines sort as the keys do.
(
    spark.textFile(source)
    .pipe(command + " --mapper", checkCode=True)
    .map(lambda line: (line, None))
    .repartitionAndSortWithinPartitions(
        partitionFunc=lambda line: portable_hash(line.split("\t")[0])
    )
    .keys()
    .pipe(command + " --reducer", checkCode=True)
    .saveAsTextFile(target)
)
