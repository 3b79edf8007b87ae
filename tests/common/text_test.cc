#include "common/text.h"

#include <gtest/gtest.h>

#include "common/crypto.h"

namespace dassie::test {
namespace {

TEST(Text, PrintsDoublesAsJavaDoes) {
  EXPECT_EQ(java_number_text(1.0), "1.0");
  EXPECT_EQ(java_number_text(-0.0), "-0.0");
  EXPECT_EQ(java_number_text(0.001), "0.001");
  EXPECT_EQ(java_number_text(0.00012), "1.2E-4");
  EXPECT_EQ(java_number_text(9999999.5), "9999999.5");
  EXPECT_EQ(java_number_text(1e7), "1.0E7");
}

TEST(Text, EscapesWhatCouldForgeALineOrDriveATerminal) {
  EXPECT_EQ(escape_controls("a\nb\x1b[2J中"), "a\\x0ab\\x1b[2J中");
}

TEST(Base64, KeepsTheLengthWhateverThePadding) {
  for (const auto& [bytes, text] :
       {std::pair{"", ""}, {"r", "cg=="}, {"re", "cmU="}, {"red", "cmVk"}}) {
    EXPECT_EQ(to_base64(bytes), text);
    EXPECT_EQ(from_base64(text), bytes);
  }
  EXPECT_EQ(from_base64("c!Vk"), std::nullopt);
}

}  // namespace
}  // namespace dassie::test
