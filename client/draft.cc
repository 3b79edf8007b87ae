#include "client/draft.h"

#include <boost/algorithm/string/replace.hpp>

#include "common/crypto.h"
#include "common/error.h"
#include "common/text.h"

namespace dassie {

// Jobs skip names that start with a dot, and Spark those that end like this.
Draft::Draft(Path target)
    : target_(std::move(target)),
      hidden_(target_.parent() / fmt::format(".{}._COPYING_", to_hex(random_bytes(8)))) {}

void Draft::write(const CreateOptions& options, const WriteSteps& steps) const {
  try {
    CreateOptions fresh = options;
    fresh.overwrite = false;
    const auto writer = hidden_.fs().create(hidden_.absolute(), fresh);
    steps.write(*writer);
    writer->close();
    if (steps.finish) steps.finish(hidden_);
    hidden_.fs().rename(hidden_.absolute(), target_.absolute(),
                        options.overwrite ? Existing::kReplace : Existing::kRefuse);
  } catch (const std::exception& error) {
    discard();
    throw Error(kind_of(error),
                boost::replace_all_copy(std::string(error.what()), hidden_.name(), target_.name()));
  }
}

void Draft::discard() const {
  try {
    hidden_.fs().remove(hidden_.absolute(), Recursion::kNone);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report.
  }
}

}  // namespace dassie
