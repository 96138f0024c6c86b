#include "convert/option_table.h"

#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "convert/formats.h"

namespace tracemill {
namespace {

Status Set(Options& options, std::string_view name, const std::vector<std::string>& values) {
  return SetOption(options, name, values);
}

TEST(Options, AnAliasAddsToTheSameList) {
  Options options;
  ASSERT_TRUE(Set(options, "pid", {"1", "2"}));
  ASSERT_TRUE(Set(options, "include-pid", {"3"}));
  EXPECT_THAT(options.include_pids, testing::ElementsAre("1", "2", "3"));
}

TEST(Options, ANumberKeepsAllSixtyFourBits) {
  Options options;
  ASSERT_TRUE(Set(options, "begin-ns", {"18446744073709551615"}));
  EXPECT_EQ(options.begin_ns, ~uint64_t{0});
}

TEST(Options, WrongValuesAreWrongUsage) {
  Options options;
  EXPECT_EQ(Set(options, "max-depth", {"-1"}).error().message, "--max-depth cannot be \"-1\"");
  EXPECT_EQ(Set(options, "tagroot", {"pid"}).error().remedy, "Choose from: comm, thread_comm.");
  EXPECT_EQ(Set(options, "split", {"yes"}).error().kind, ErrorKind::kUsage);
  EXPECT_EQ(Set(options, "nonesuch", {}).error().kind, ErrorKind::kUsage);
}

TEST(Options, NamesAreUniqueAndOutputsExist) {
  std::set<std::string_view> names;
  for (const OptionSpec& spec : OptionSpecs()) {
    EXPECT_TRUE(names.insert(spec.name).second) << spec.name;
    for (const std::string_view alias : absl::StrSplit(spec.aliases, ' ', absl::SkipEmpty())) {
      EXPECT_TRUE(names.insert(alias).second) << alias;
    }
    for (const std::string_view output : absl::StrSplit(spec.outputs, ' ', absl::SkipEmpty())) {
      EXPECT_NE(FindOutputFormat(output), nullptr) << output;
    }
  }
}

}  // namespace
}  // namespace tracemill
