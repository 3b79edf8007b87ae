"""The pages at $WEB in headless Chromium. The cluster has two datanodes."""

import http.server
import os
import shutil
import subprocess
import threading
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support import expected_conditions
from selenium.webdriver.support.wait import WebDriverWait

WEB = os.environ["WEB"]
MARKUP = "<img src=x onerror=\"document.title='ran'\">"


def sh(script):
    return subprocess.check_output(["bash", "-ec", script], text=True)


class BrowserTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
        flags += " disable-component-update disable-sync disable-dev-shm-usage"
        # Chromium does not start as root with its sandbox.
        flags += " no-sandbox" if os.geteuid() == 0 else ""
        for flag in flags.split():
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": os.getcwd()})
        cls.browser = webdriver.Chrome(
            options, webdriver.ChromeService(shutil.which("chromedriver"))
        )
        cls.addClassCleanup(cls.browser.quit)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def until(self, condition):
        wait = WebDriverWait(self.browser, 60, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def focused(self):
        return self.browser.execute_script("return document.activeElement.textContent")

    def tab_to(self, text):
        for _ in range(200):
            ActionChains(self.browser).send_keys(Keys.TAB).perform()
            if self.focused() == text:
                return
        self.fail(f"the keyboard does not reach {text}")

    def follow(self, text):
        """Follows a link with the keyboard alone."""
        before = self.browser.current_url
        self.tab_to(text)
        ActionChains(self.browser).send_keys(Keys.ENTER).perform()
        self.until(lambda: self.browser.current_url != before and self.texts("main h1"))


class Files(BrowserTest):
    def upload(self, name, content):
        Path("local").mkdir(exist_ok=True)
        Path("local", name).write_text(content)
        self.browser.find_element(By.ID, "upload").send_keys(str(Path("local", name).resolve()))

    def test_browsing(self):
        sh("mkdir 'a+b 50%'; seq 9 | gzip >'a+b 50%/数据?.gz'; dfs -put a+b* /")
        self.browser.get(WEB)
        self.assertEqual(self.texts(".problem"), ["nothing is wrong"])
        for link in "Files", "a+b 50%", "数据?.gz":
            self.follow(link)
        self.assertEqual(self.texts("#preview"), [sh("seq 9")])
        self.assertEqual(len(self.texts("td .badge")), 2)

    def test_paging(self):
        sh("mkdir many; (cd many; seq 100 249 | xargs mkdir); dfs -put many /")
        self.browser.get(f"{WEB}/files/many")
        names = self.texts("td a")
        self.browser.find_element(By.LINK_TEXT, "Next page").click()
        self.assertEqual(self.texts(".pager a"), ["First page"])
        self.assertEqual(names + self.texts("td a"), [str(name) for name in range(100, 250)])

    def test_upload_and_download(self):
        name = "50% #1+数.txt"
        sh("dfs -mkdir /up")
        self.browser.get(f"{WEB}/files/up")
        self.upload(name, "first")
        self.until(lambda: self.texts("td a") == [name])
        self.upload(name, "the second")
        self.until(lambda: expected_conditions.alert_is_present()(self.browser)).accept()
        self.until(lambda: "10 B" in self.texts("td"))
        self.follow(name)
        self.browser.find_element(By.LINK_TEXT, "Download").click()
        self.until(lambda: Path(name).exists() and Path(name).read_text() == "the second")

    def test_refused_upload(self):
        self.browser.get(f"{WEB}/files")
        self.upload("a:b", "")
        self.until(lambda: "no colon" in self.texts("output")[0])

    def test_light_and_dark(self):
        self.browser.get(WEB)
        colours = set()
        for scheme in "light", "dark":
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            body = self.browser.find_element(By.TAG_NAME, "body")
            colours.add(body.value_of_css_property("background-color"))
        self.assertEqual(len(colours), 2)


class Jobs(BrowserTest):
    def test_a_job_from_start_to_end(self):
        # The first attempt fails, and the second waits for the test.
        Path("mapper").write_text(f"""
            cat "{os.getcwd()}/markup" >&2
            [[ $mapreduce_task_attempt_id == *_0 ]] && exit 3
            echo "reporter:counter:<i>group,<b>name,1234" >&2
            until [[ -e "{os.getcwd()}/go" ]]; do sleep 0.05; done
            cat""")
        Path("markup").write_text(MARKUP + "\n")
        sh("echo line | dfs -D dfs.replication=1 -put - /in")
        self.browser.get(f"{WEB}/jobs")
        job = subprocess.Popen(
            ["dassie", "streaming", "-D", f"mapreduce.job.name={MARKUP}", "-input", "/in"]
            + ["-output", "/out", "-mapper", f"bash {os.getcwd()}/mapper"]
        )
        self.addCleanup(job.wait)
        self.addCleanup(Path("go").touch)
        self.until(lambda: self.texts("td.name") == [MARKUP])
        self.follow(self.texts("td a")[0])
        self.until(lambda: self.texts("a.bar.running.retry"))
        self.tab_to("map 0")

        Path("go").touch()
        self.until(lambda: self.texts("h1 .badge") == ["succeeded"])
        self.assertEqual(self.focused(), "map 0")
        self.assertEqual(len(self.texts("a.bar.failed")), 1)
        # The retry has run on the other worker, away from the only replica.
        self.assertEqual(len(self.texts("a.bar.retry.remote")), 1)
        self.assertEqual(self.texts("tr:has(.name + .name)").count("<i>group<b>name1,234"), 1)
        self.browser.find_element(By.CSS_SELECTOR, "a.bar.failed").click()
        self.assertIn(MARKUP, self.until(lambda: self.texts("#log"))[0])
        self.assertEqual(self.texts("main img"), [])
        self.browser.back()
        self.follow("/out")
        self.assertIn("_SUCCESS", self.texts("td a"))


class Safety(BrowserTest):
    def test_names_and_contents_stay_text(self):
        page = f"</pre><script>document.title='ran'</script>{MARKUP}"
        Path("page.html").write_text(page)
        subprocess.check_call(["dfs", "-put", "page.html", f"/{MARKUP}"])
        self.browser.get(f"{WEB}/files")
        self.follow(MARKUP)
        self.assertEqual(self.texts("#preview"), [page])
        self.assertEqual(self.texts("main img, main script"), [])
        self.assertEqual(self.browser.title, f"/{MARKUP} · Dassie")

    def test_an_uploaded_page_is_saved_and_not_shown(self):
        sh("echo '<script>document.title=`ran`</script>' | dfs -put - /stored.html")
        self.browser.get(WEB)
        self.browser.get(f"{WEB}/webhdfs/v1/stored.html?op=OPEN")
        self.until(Path("stored.html").exists)
        self.assertEqual(self.browser.title, "Overview · Dassie")

    def test_another_site_cannot_use_the_cluster(self):
        sh("echo kept | dfs -put - /kept; mkdir site; echo site >site/index.html")
        site = http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler
        )
        threading.Thread(target=site.serve_forever, daemon=True).start()
        # A browser sends this without asking the server first.
        script = """fetch(arguments[0], {method: "POST", mode: "no-cors", body: "more"})
            .catch(() => {}).then(() => arguments[1]())"""
        url = f"{WEB}/webhdfs/v1/kept?op=APPEND&data=true"
        self.browser.get(f"http://localhost:{site.server_port}/site/")
        self.browser.execute_async_script(script, url)
        self.assertEqual(sh("dfs -cat /kept"), "kept\n")
        self.browser.get(WEB)
        self.browser.execute_async_script(script, url)
        self.assertEqual(sh("dfs -cat /kept"), "kept\nmore")


unittest.main()
