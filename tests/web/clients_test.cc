// Programs that people point at the web role. Those in clients/ check what they see themselves.
#include "tests/web/web_test.h"

namespace dassie::test {
namespace {

class WebClients : public WebTest {
 protected:
  explicit WebClients(const ClusterOptions& options = {}) : WebTest(options) {}

  std::string with_clients(const std::string& script) const {
    return sh(R"sh(
      source "$SOURCE/scripts/lib/packages.sh"
      export HADOOP_OPTS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
      clients=$SOURCE/tests/web/clients
      python() { "$cache/web/bin/python" -B "$clients/$1" "${@:2}"; }
      hadoop() { "$SOURCE/scripts/hadoop" "$@"; }
      )sh" + script);
  }
};

TEST_F(WebClients, AnswersAsApacheDoes) {
  const std::string ours = with_clients("python transcript.py $WEB");
  EXPECT_THAT(ours, HasSubstr("GET /one?op=OPEN => 200 onetwo\n"));
  EXPECT_EQ(ours, with_clients(R"sh(
    trap 'hadoop stop apache' EXIT
    hadoop start apache >/dev/null
    port=$(grep -oP 'Jetty bound to port \K\d+' apache/namenode.log)
    python transcript.py http://127.0.0.1:$port)sh"));
}

TEST_F(WebClients, Hadoop) {
  EXPECT_EQ(with_clients("hadoop java $clients/OverWebHdfs.java ${WEB#http://}"), "done\n");
  EXPECT_EQ(sh("dfs -ls -C /odd"),
            "/odd/50%\n/odd/a b\n/odd/a+b\n/odd/k=v;&\n/odd/t=10%3A30\n/odd/数据\n");
}

TEST_F(WebClients, PythonsHdfs) { with_clients("python libraries.py Hdfs"); }
TEST_F(WebClients, FsspecAndPandas) { with_clients("python libraries.py Fsspec"); }
TEST_F(WebClients, Prometheus) { with_clients("python libraries.py Prometheus"); }

class Browser : public WebClients {
 protected:
  Browser() : WebClients({.datanodes = 2}) {}
};

TEST_F(Browser, Files) { with_clients("python browser.py Files"); }
TEST_F(Browser, Jobs) { with_clients("python browser.py Jobs"); }
TEST_F(Browser, Safety) { with_clients("python browser.py Safety"); }

}  // namespace
}  // namespace dassie::test
