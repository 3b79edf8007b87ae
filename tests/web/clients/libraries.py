"""Python's libraries against the web role at $WEB."""

import os
import random
import subprocess
import unittest
from urllib.parse import urlsplit

import fsspec
import hdfs
import pandas
import requests
from prometheus_client.parser import text_string_to_metric_families

WEB = os.environ["WEB"]
ODD_NAMES = sorted(["a+b", "50%", "t=10%3A30", "k=v", "a b", "数据"])
CONTENT = random.Random(1).randbytes(9_000_000)


def dfs(*arguments):
    return subprocess.check_output(["dfs", *arguments])


class Hdfs(unittest.TestCase):
    client = hdfs.InsecureClient(WEB, user="ada")

    def test_odd_names(self):
        for name in ODD_NAMES:
            path = f"odd/{name}"
            self.client.write(path, "one")
            self.client.write(path, "two", append=True)
            with self.client.read(path, offset=2, length=3) as reader:
                self.assertEqual(reader.read(), b"etw")
            self.assertEqual(dfs("-cat", f"/user/ada/odd/{name}"), b"onetwo")
        self.assertEqual(self.client.list("odd"), ODD_NAMES)

    def test_trees(self):
        os.makedirs("tree/below")
        with open("tree/below/big", "wb") as file:
            file.write(CONTENT)
        self.client.upload("tree", "tree")
        self.client.rename("tree", "moved")
        self.assertEqual(self.client.content("moved")["length"], len(CONTENT))
        self.assertEqual(self.client.status("moved/below/big")["owner"], "ada")
        self.client.download("moved", "back")
        with open("back/below/big", "rb") as file:
            self.assertEqual(file.read(), CONTENT)
        self.assertTrue(self.client.delete("moved", recursive=True))
        self.assertIsNone(self.client.status("moved", strict=False))

    def test_errors(self):
        self.client.write("taken", "old")
        with self.assertRaisesRegex(hdfs.HdfsError, "already exists"):
            self.client.write("taken", CONTENT)
        with self.assertRaisesRegex(hdfs.HdfsError, "Permission denied"):
            self.client.makedirs("/top")


class Fsspec(unittest.TestCase):
    url = WEB.replace("http", "webhdfs")
    fs = fsspec.filesystem("webhdfs", host="localhost", port=urlsplit(WEB).port)

    def test_odd_names(self):
        for name in ODD_NAMES:
            self.fs.pipe_file(f"/odd/{name}", name.encode())
            self.assertEqual(self.fs.cat_file(f"/odd/{name}"), name.encode())
            self.assertEqual(dfs("-cat", f"/odd/{name}"), name.encode())
        self.assertEqual(self.fs.ls("/odd"), [f"/odd/{name}" for name in ODD_NAMES])

    def test_large_file(self):
        with self.fs.open("/big", "wb") as file:
            for start in range(0, len(CONTENT), 1_000_000):
                file.write(CONTENT[start : start + 1_000_000])
        self.assertEqual(dfs("-cat", "/big"), CONTENT)
        self.assertEqual(self.fs.cat_file("/big", 5_000_000, 5_000_009), CONTENT[5_000_000:][:9])
        with self.assertRaises(FileNotFoundError):
            self.fs.info("/absent")

    def test_transaction(self):
        with self.fs.transaction:
            self.fs.pipe_file("/whole", b"content")
            self.assertFalse(self.fs.exists("/whole"))
        self.assertEqual(dfs("-cat", "/whole"), b"content")

    def test_pandas(self):
        frame = pandas.DataFrame({"place": ["北京", "a b", "10:30"] * 1000, "n": range(3000)})
        frame.to_csv(f"{self.url}/table.csv", index=False)
        pandas.testing.assert_frame_equal(pandas.read_csv(f"{self.url}/table.csv"), frame)
        frame.to_parquet("/parts", filesystem=self.fs, partition_cols=["place"])
        self.assertIn(b"/parts/place=10%3A30\n", dfs("-ls", "-C", "/parts"))
        back = pandas.read_parquet("/parts", filesystem=self.fs).sort_values("n")
        self.assertEqual(list(back["place"]), list(frame["place"]))


class Prometheus(unittest.TestCase):
    def test_figures(self):
        dfs("-put", __file__, "/in")
        subprocess.check_call(["dassie", "example", "wordcount", "/in", "/out"])
        families = text_string_to_metric_families(requests.get(f"{WEB}/metrics").text)
        figures = {
            (sample.name, *sample.labels.values()): sample.value
            for family in families
            for sample in family.samples
        }
        self.assertEqual(figures["dassie_healthy",], 1)
        self.assertEqual(figures["dassie_files",], 3)
        self.assertEqual(figures["dassie_workers",], 1)
        self.assertEqual(figures["dassie_datanodes", "up"], 1)
        self.assertEqual(figures["dassie_jobs", "succeeded"], 1)
        self.assertGreater(figures["dassie_capacity_bytes",], figures["dassie_remaining_bytes",])


unittest.main()
