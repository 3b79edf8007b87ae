// What `cmake --install` leaves. scripts/try-package tries the .deb.
#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

class Installed : public testing::Test {
 protected:
  Installed() {
    sandbox.output_of("cmake --install '" DASSIE_BUILD
                      "' --prefix \"$PWD/first\"; mv first 'a prefix'");
  }

  /// The script has no built program on its PATH.
  std::string sh(const std::string& script) const {
    return sandbox.output_of(R"sh(prefix="$PWD/a prefix"; PATH=$prefix/bin:${PATH#*/tests/bin:}
      examples=$prefix/share/doc/dassie/examples
      )sh" + script);
  }

  Sandbox sandbox;
};

TEST_F(Installed, RunsJobsWithNothingFromTheCheckout) {
  EXPECT_EQ(sh(R"sh(dassie start --port 0 >&2; echo ab a b | dfs -put - /in; eval "$(dassie env)"
    hadoop jar hadoop-examples.jar wordcount /in out; dassie run "$examples/cpp/longest.cc" /in own
    hdfs dfs -cat 'out/*' 'own/*'
    grep -rlIF -e "$SOURCE/" -e ')sh" DASSIE_BUILD R"sh(/' "$prefix" || true
    find "$prefix" -xtype l)sh"),
            "a\t1\nab\t1\nb\t1\na\tab\nb\tb\n");
}

TEST_F(Installed, IsFoundByCMake) {
  write_file(sandbox.work() / "CMakeLists.txt", R"(cmake_minimum_required(VERSION 4.4)
    project(Own CXX)
    find_package(Dassie 0.1 REQUIRED)
    add_executable(job job.cc)
    target_link_libraries(job PRIVATE Dassie::mapred))");
  EXPECT_EQ(sh(R"sh(cp "$examples/cpp/longest.cc" job.cc; echo a ab >in
    cmake -G Ninja -B built -DCMAKE_PREFIX_PATH="$prefix" >&2; cmake --build built >&2
    built/job --local in out; cat out/*)sh"),
            "a\tab\n");
}

TEST_F(Installed, CompletesCommandsAndHasAUnitForEachRole) {
  EXPECT_EQ(sh(R"sh(source "$prefix/share/bash-completion/completions/dassie"
    for line in 'sta' 'example tera' 'dfsadmin -set' 'start --d' 'stop w'; do
      read -ra COMP_WORDS <<<"dassie $line"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
      _dassie_complete dassie; echo "${COMPREPLY[*]}"
    done
    sed -n "s|^ExecStart=$PWD/first/bin/dassie ||p" "$prefix"/lib/systemd/system/* | xargs)sh"),
            "start status\nteragen terasort teravalidate\n-setQuota -setSpaceQuota\n--datanodes\n"
            "worker web\ndatanode namenode scheduler web worker\n");
}

}  // namespace
}  // namespace dassie::test
