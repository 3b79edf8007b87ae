#include "common/net/listener.h"
#include "tests/web/web_test.h"

namespace dassie::test {
namespace {

using WebRole = WebTest;

TEST_F(WebRole, KeepsItsPortAndShowsItInTheStatus) {
  const std::string url = fmt::format("http://localhost:{}", port());
  EXPECT_NE(port(), web::kDefaultPort);
  EXPECT_THAT(sh("dassie stop; dassie start"), HasSubstr(url));
  EXPECT_THAT(sh("dassie status --json"),
              AllOf(HasSubstr(R"("web":")" + url + '"'), HasSubstr(R"("role":"web")")));
  EXPECT_THAT(sh("call " + url), AllOf(HasSubstr("Overview"), EndsWith(" 200")));
}

TEST_F(WebRole, MovesIfItsPortIsTaken) {
  sh("dassie stop");
  const auto taken = net::Listener::on_loopback(port());
  sh("dassie start");
  EXPECT_NE(port(), taken.port());
  EXPECT_THAT(sh("call $WEB/health"), EndsWith(" 200"));
}

TEST_F(WebRole, NamesTheRightPortToAnHdfsClient) {
  const std::string right = cluster.uri().substr(cluster.uri().rfind(':') + 1);
  EXPECT_THAT(cluster.run(fmt::format("dfs -ls hdfs://localhost:{}/", port())),
              exits_in_one_line(1, "hdfs:// needs port " + right));
}

TEST_F(WebRole, AnswersRequestsInTurnOnOneConnection) {
  const std::string answers =
      rest_of(send("PUT /webhdfs/v1/f?op=CREATE&data=true HTTP/1.1\r\n"
                   "Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
                   "HEAD /health HTTP/1.1\r\n\r\n"
                   "GET /webhdfs/v1/f?op=OPEN&data=true HTTP/1.0\r\n\r\n"));
  EXPECT_THAT(answers, AllOf(StartsWith("HTTP/1.1 201"), HasSubstr("application/json"),
                             Not(HasSubstr("healthy")), EndsWith("\r\n\r\nabc")));
}

TEST_F(WebRole, NeverTakesAnUnreadBodyForARequest) {
  const std::string body = "PUT /webhdfs/v1/made?op=MKDIRS HTTP/1.1\r\n\r\n";
  EXPECT_THAT(rest_of(send(fmt::format("POST /health HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}",
                                       body.size(), body))),
              AllOf(StartsWith("HTTP/1.1 405"), HasSubstr("Connection: close")));
  EXPECT_FALSE(cluster.fs().status("/made"));
}

TEST_F(WebRole, SaysWhatIsWrongWithARequest) {
  EXPECT_THAT(rest_of(send("hello\r\n\r\n")),
              AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("not an HTTP request")));
  EXPECT_THAT(rest_of(send("GET / HTTP/1.1\r\nLong: " + std::string(70'000, 'x') + "\r\n\r\n")),
              StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(sh("call $WEB/files/50%"), AllOf(HasSubstr("written %25"), EndsWith(" 400")));
  EXPECT_THAT(sh("call $WEB/nothing"), AllOf(HasSubstr("no page /nothing"), EndsWith(" 404")));
  EXPECT_THAT(sh("call $WEB/jobs/job_1_2"), AllOf(HasSubstr("no job"), EndsWith(" 404")));
}

class CrowdedWeb : public WebTest {
 protected:
  CrowdedWeb() : WebTest({.settings = {{"dassie.web.max-connections", "2"}}}) {}
};

TEST_F(CrowdedWeb, TurnsAwayConnectionsPastTheLimit) {
  const net::Socket first = send("");
  std::optional second = send("");
  EXPECT_THAT(rest_of(send("")), AllOf(StartsWith("HTTP/1.1 503"), HasSubstr("at most 2")));
  second.reset();
  EXPECT_TRUE(comes_to_print("call $WEB/health || true", "healthy"));
}

class ImpatientWeb : public WebTest {
 protected:
  ImpatientWeb()
      : WebTest({.settings = {{"dassie.web.request-timeout", "200ms"},
                              {"dassie.web.stall-timeout", "200ms"}}}) {}
};

TEST_F(ImpatientWeb, DropsClientsThatStall) {
  EXPECT_EQ(rest_of(send("")), "");
  EXPECT_EQ(rest_of(send("GET / HTTP/1.1\r\nHost: loc")), "");
  EXPECT_THAT(
      rest_of(
          send("PUT /webhdfs/v1/d/f?op=CREATE&data=true HTTP/1.1\r\nContent-Length: 9\r\n\r\nx")),
      AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("broke off")));
  EXPECT_EQ(sh("dfs -ls -C /d"), "");
}

}  // namespace
}  // namespace dassie::test
