// WebHDFS through curl and plain sockets. clients_test.cc compares its answers with Apache's.
#include "common/bytes.h"
#include "tests/web/web_test.h"

namespace dassie::test {
namespace {

class WebHdfs : public WebTest {
 protected:
  /// Begins to replace /d/f, and returns when part of the new content is stored.
  net::Socket begin_upload(const std::string& framing) {
    net::Socket socket = send(
        "PUT /webhdfs/v1/d/f?op=CREATE&data=true&overwrite=true"
        "&blocksize=1048576 HTTP/1.1\r\n" +
        framing);
    socket.write({seeded_bytes(3 * kMiB)});
    EXPECT_TRUE(eventually([&] { return cluster.fs().summarize("/d").length > kMiB; }));
    return socket;
  }
};

TEST_F(WebHdfs, DecodesOddNamesJustOnce) {
  for (const auto& [name, encoded] : {std::pair{"a+b", "a+b"},
                                      {"c+d", "c%2Bd"},
                                      {"50%", "50%25"},
                                      {"t=10%3A30", "t=10%253A30"},
                                      {"a b", "a%20b"},
                                      {"数据", "%E6%95%B0%E6%8D%AE"},
                                      {"q?#&;|", "q%3F%23&;|"}}) {
    EXPECT_EQ(sh(fmt::format(R"(call -X PUT -d one "$API/{0}?op=CREATE"
                                call -d two "$API/{0}?op=APPEND"
                                call "$API/{0}?op=OPEN")",
                             encoded)),
              " 201 200onetwo 200");
    EXPECT_TRUE(cluster.fs().status(std::string("/") + name)) << name;
  }
  sh(R"(call -X PUT "$API/a+b?op=RENAME&destination=/x%2By+z%253A")");
  EXPECT_TRUE(cluster.fs().status("/x+y z%3A"));
  for (const char* invalid : {"a%3Ab", "a%FF", "a/%2E%2E/b"}) {
    EXPECT_THAT(sh(fmt::format("call -X PUT $API/{}?op=MKDIRS", invalid)),
                AllOf(HasSubstr("InvalidPathException"), Not(HasSubstr("\xff")), EndsWith(" 400")));
  }
}

TEST_F(WebHdfs, RedirectsToTheAddressByWhichTheClientCame) {
  EXPECT_THAT(
      sh("curl -si -X PUT -H 'Host: 10.9.8.7:1234' $API/a%0D%0Ab?op=CREATE"),
      AllOf(StartsWith("HTTP/1.1 307"),
            HasSubstr("Location: http://10.9.8.7:1234/webhdfs/v1/a%0D%0Ab?op=CREATE&data")));
  EXPECT_EQ(sh("call -X PUT -H 'Host: localhost:5' $API/f'?op=CREATE&noredirect=true'"),
            R"({"Location":"http://localhost:5/webhdfs/v1/f?op=CREATE&data=true"} 200)");
  EXPECT_FALSE(cluster.fs().status("/f"));
}

TEST_F(WebHdfs, StreamsInBoundedMemory) {
  const std::string sums = sh(R"sh(
    content() { head -c 300M < <(yes 0123456789abcdefghijklmnopqrstuvwxyz); }
    content | cksum
    url=$(curl -s -X PUT -w '%{redirect_url}' $API/big?op=CREATE)
    content | curl -sSf -T - "$url"
    curl -sSfL $API/big?op=OPEN | cksum)sh");
  EXPECT_EQ(sums, sums.substr(0, sums.size() / 2) + sums.substr(0, sums.size() / 2));
  // A sanitizer's own memory would count.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  EXPECT_LT(std::stoi(sh(R"sh(pid=$(dassie status | awk '$1 == "web" { print $3 }')
                              awk '/VmHWM/ { print $2 }' /proc/$pid/status)sh")),
            64 * kKiB);
#endif
}

TEST_F(WebHdfs, ListsADirectoryOfManyPages) {
  EXPECT_EQ(sh(R"sh(dfs -mkdir /d; mkdir tree; (cd tree; seq 1000 2100 | xargs mkdir)
                    dfs -put tree /d
                    call $API/d/tree?op=LISTSTATUS | grep -o 'pathSuffix":"[0-9]*' | uniq | wc -l)sh"),
            "1101\n");
  EXPECT_THAT(sh("call $API/d/tree?op=LISTSTATUS_BATCH"), Not(HasSubstr("remainingEntries\":0")));
  EXPECT_THAT(sh("call $API/d/tree'?op=LISTSTATUS_BATCH&startAfter=2099'"),
              AllOf(HasSubstr("\"2100\""), Not(HasSubstr("\"2099\"")), HasSubstr("Entries\":0")));
}

TEST_F(WebHdfs, AnInterruptedUploadLeavesOnlyTheOldFile) {
  sh("dfs -mkdir /d; echo old | dfs -put - /d/f");
  for (const char* framing :
       {"Content-Length: 9000000\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n300000\r\n"}) {
    {
      const net::Socket upload = begin_upload(framing);
      EXPECT_EQ(sh("dfs -cat /d/f"), "old\n");
    }
    EXPECT_TRUE(eventually([&] { return sh("dfs -ls -C /d") == "/d/f\n"; }));
    EXPECT_EQ(sh("dfs -cat /d/f"), "old\n");
  }
}

TEST_F(WebHdfs, ACrashDuringAnUploadLeavesTheOldFile) {
  sh("dfs -mkdir /d; echo old | dfs -put - /d/f");
  const net::Socket upload = begin_upload("Content-Length: 9000000\r\n\r\n");
  cluster.restart("web");
  EXPECT_EQ(sh("call $API/d/f?op=OPEN"), "old\n 200");
  EXPECT_EQ(sh("call -X PUT -d new $API/d/f'?op=CREATE&overwrite=true'; dfs -cat /d/f"), " 201new");
}

TEST_F(WebHdfs, AnInterruptedAppendFreesTheFile) {
  sh("echo old | dfs -put - /f");
  {
    net::Socket append = send(
        "POST /webhdfs/v1/f?op=APPEND&data=true HTTP/1.1\r\n"
        "Content-Length: 99\r\n\r\npart");
    ASSERT_TRUE(eventually([&] { return !cluster.fs().is_closed("/f"); }));
  }
  ASSERT_TRUE(eventually([&] { return cluster.fs().is_closed("/f"); }));
  EXPECT_EQ(sh("call -d more $API/f?op=APPEND; dfs -cat /f"), " 200old\npartmore");
}

TEST_F(WebHdfs, ADownloadThatFailsDoesNotPassAsWhole) {
  write_file(cluster.work() / "f", seeded_bytes(2 * kMiB));
  sh(R"sh(dfs -D dfs.blocksize=1m -put f /f
          last=$(find $DASSIE_HOME/datanode-1 -name 'blk_*[0-9]' -printf '%f %p\n' | sort | tail -1)
          echo damage | dd of=${last#* } bs=1 seek=5000 conv=notrunc 2>/dev/null)sh");
  constexpr const char* kCurlsPartialFile = "18\n";
  EXPECT_EQ(sh("curl -sL -o got $API/f?op=OPEN || echo $?"), kCurlsPartialFile);
  EXPECT_THAT(sh("call $API/f'?op=OPEN&offset=1053576'"),
              AllOf(HasSubstr("RemoteException"), EndsWith(" 403")));
}

}  // namespace
}  // namespace dassie::test
