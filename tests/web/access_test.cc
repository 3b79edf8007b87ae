#include <unistd.h>

#include "tests/access/hosts.h"
#include "tests/web/web_test.h"

namespace dassie::test {
namespace {

class WebSites : public WebTest {
 protected:
  WebSites() : WebTest({.settings = {{"dassie.web.host-names", "one.test, 10.0.0.2.Two.test"}}}) {}
};

TEST_F(WebSites, RefusesAnUnknownHost) {
  EXPECT_THAT(sh("call -H 'Host: other.test:80' $WEB/files"),
              AllOf(HasSubstr("dassie.web.host-names"), EndsWith(" 403")));
  for (const char* host :
       {"localhost.other.test", "127.0.0.1.other.test", "localhost:1@other.test"})
    EXPECT_THAT(sh(fmt::format("call -H 'Host: {}' $API?op=LISTSTATUS", host)), EndsWith(" 403"));
  for (const char* host :
       {"LOCALHOST", "10.1.2.3:8080", "[::1]:1", "one.test", "10.0.0.2.two.test:9870"})
    EXPECT_THAT(sh(fmt::format("call -H 'Host: {}' $WEB/files", host)), EndsWith(" 200")) << host;
}

TEST_F(WebSites, RefusesAForeignOrigin) {
  for (const char* origin :
       {"http://other.test", "null", "http://localhost:1", "http://one.test"}) {
    EXPECT_THAT(sh(fmt::format("call -X PUT -H 'Origin: {}' $API/d?op=MKDIRS", origin)),
                AllOf(HasSubstr(origin), EndsWith(" 403")));
  }
  EXPECT_FALSE(cluster.fs().status("/d"));
  EXPECT_EQ(sh(R"(call -X PUT -H "Origin: $WEB" $API/d?op=MKDIRS)"), R"({"boolean":true} 200)");
}

TEST_F(WebSites, MayBeLinkedToButNotEmbedded) {
  const std::string call = "call $WEB/files -H 'Sec-Fetch-Site: cross-site' -H Sec-Fetch-Dest:";
  EXPECT_THAT(sh(call + "script"), EndsWith(" 403"));
  EXPECT_THAT(sh(call + "document"), EndsWith(" 200"));
  EXPECT_THAT(sh(call + "document -G -d user.name=ada"), EndsWith(" 403"));
}

TEST(WebHosts, BelievesTrustedHostsAndRefusesOthers) {
  const Switch network;
  const Host server(network, "0.1");
  const Host trusted(network, "0.2");
  const Host stranger(network, "1.1");
  EXPECT_THAT(server.sh("dassie start --listen 0.0.0.0 --trust 10.0.0.0/24"),
              HasSubstr("http://10.0.0.1:9870"));
  const std::string call = "curl -sL --noproxy '*' -w ' %{http_code}' http://10.0.0.1:9870";
  const std::string file = call + "/webhdfs/v1/user/ada/f'?user.name=ada&op='";
  EXPECT_EQ(trusted.sh(file + "CREATE -X PUT -d hello; " + file + "OPEN"), " 201hello 200");
  EXPECT_THAT(trusted.sh(call + "/jobs"), AllOf(HasSubstr("dr.who"), EndsWith(" 403")));
  EXPECT_THAT(stranger.sh(file + "OPEN"),
              AllOf(HasSubstr("not among the hosts"), EndsWith(" 403")));
}

class WebUsers : public WebTest {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "only root can act as a second user";
    sh("echo open | dfs -put - /open; echo hidden | dfs -put - /private; dfs -chmod 600 /private");
  }

  std::string as_nobody(const std::string& script) const {
    return sh("AS='setpriv --reuid=nobody --regid=nogroup --clear-groups'\n" + script);
  }
};

TEST_F(WebUsers, OthersActAsTheirLoginWhateverTheyClaim) {
  for (const char* claim : {"", "&user.name=root", "&doas=root"}) {
    EXPECT_THAT(as_nobody(fmt::format("call $API/private'?op=OPEN{}'", claim)),
                AllOf(HasSubstr("AccessControlException"), EndsWith(" 403")));
    EXPECT_THAT(as_nobody(fmt::format("call -X DELETE $API/open'?op=DELETE{}'", claim)),
                EndsWith(" 403"));
    EXPECT_THAT(as_nobody(fmt::format("call $WEB/files/private'?{}'", claim)),
                AllOf(HasSubstr("Acting as <b>nobody"), Not(HasSubstr("hidden"))));
  }
  EXPECT_EQ(as_nobody("call $API/open?op=OPEN"), "open\n 200");
  EXPECT_EQ(as_nobody(R"(call -X PUT -d x "$API/user/nobody/f?op=CREATE&user.name=root")"), " 201");
  EXPECT_EQ(cluster.fs().status("/user/nobody/f")->owner, "nobody");
}

TEST_F(WebUsers, TheOwnerMayActUnderAnyName) {
  EXPECT_EQ(sh("call $API/private?op=OPEN"), "hidden\n 200");
  EXPECT_THAT(sh("call $WEB/files/private"), HasSubstr("hidden"));
  EXPECT_THAT(sh("call $API/private'?op=OPEN&user.name=ada'"), EndsWith(" 403"));
  EXPECT_EQ(sh("call $API'?op=GETHOMEDIRECTORY&user.name=ada&doas=bob'"),
            R"({"Path":"/user/bob"} 200)");
}

TEST_F(WebUsers, OnlyTheOwnerMayRunTheRole) {
  cluster.kill("web");
  EXPECT_THAT(cluster.run("chown nobody $DASSIE_HOME/secret; dassie web"),
              exits_in_one_line(1, "must run as the owner"));
}

TEST_F(WebUsers, CannotBeChosenByALinkOnAnotherSite) {
  EXPECT_THAT(sh("call -e http://elsewhere.example/ $WEB/files?user.name=x"), EndsWith(" 403"));
  EXPECT_THAT(sh("call -e http://elsewhere.example/ $WEB/files"), EndsWith(" 200"));
  EXPECT_THAT(sh("call -e $WEB/files $WEB/files?user.name=x"), EndsWith(" 200"));
}

TEST_F(WebUsers, JobsAreForThoseWhoCanReadTheSecret) {
  const std::string job = sh(R"sh(
    dassie streaming -D mapreduce.job.name=hidden -input /private -output /out -mapper 'tee /dev/stderr'
    dassie job -list all | grep -o 'job_[0-9_]*' | tr -d '\n')sh");
  const std::string log = fmt::format("/jobs/{}/attempt{}_m_000000_0", job, job.substr(3));
  for (const std::string& page : {std::string("/jobs"), "/jobs/" + job, log}) {
    EXPECT_THAT(sh("call $WEB" + page), HasSubstr("hidden")) << page;
    EXPECT_THAT(as_nobody("call $WEB" + page + "?user.name=root"),
                AllOf(Not(HasSubstr("hidden")), HasSubstr("secret"), EndsWith(" 403")));
  }
  EXPECT_THAT(as_nobody("call $WEB $WEB/metrics $WEB/health"),
              AllOf(HasSubstr("dassie_healthy 1"), Not(HasSubstr("hidden")), Not(HasSubstr(job))));
  sh("chgrp nogroup $DASSIE_HOME/secret; chmod g+r $DASSIE_HOME/secret");
  EXPECT_THAT(as_nobody("call $WEB" + log), HasSubstr("hidden"));
}

}  // namespace
}  // namespace dassie::test
