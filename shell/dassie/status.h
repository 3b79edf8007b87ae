// What `dassie status` and `dassie env` print.
#pragma once

#include "common/home.h"

namespace dassie::shell {

enum class StatusStyle { kTable, kJson };

/// Throws after printing, unless every member is running.
void print_status(const Home& home, StatusStyle style);

/// Whether Dassie's `hadoop` and `hdfs` come after real ones in the PATH, or before.
enum class Aliases { kYieldToHadoop, kReplaceHadoop };

void print_environment(const Home& home, Aliases aliases);

}  // namespace dassie::shell
