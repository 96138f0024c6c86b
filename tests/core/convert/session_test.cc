#include "convert/session.h"

#include <gmock/gmock.h>

#include <string>

namespace tracemill {
namespace {

using std::string_view_literals::operator""sv;
using testing::HasSubstr;

Error Refusal(std::string_view content) {
  Session session;
  const auto added = session.Add({"x.trace", std::make_shared<MemorySource>(AsBytes(content))},
                                 FileRole::kRecording);
  EXPECT_FALSE(added);
  return added ? Error{} : added.error();
}

TEST(Session, SaysThatAFileIsEmpty) {
  EXPECT_EQ(Refusal("").message, "x.trace: the file is empty");
  EXPECT_THAT(Refusal(std::string(5000, '\0')).message, HasSubstr("nothing but zeros"));
}

TEST(Session, NamesAPerfettoTraceAndItsViewer) {
  const Error error =
      Refusal("\x0a\x04\x40\x01\x50\x01\x0a\x04\x40\x02\x50\x01\x0a\x04\x40\x03\x50\x01"sv);
  EXPECT_THAT(error.message, HasSubstr("Perfetto protobuf trace"));
  EXPECT_THAT(error.remedy, HasSubstr("ui.perfetto.dev"));
}

TEST(Session, NamesChromeJson) {
  EXPECT_THAT(Refusal(R"({"traceEvents": []})").message, HasSubstr("Chrome JSON"));
  EXPECT_THAT(Refusal("\n[{\"name\":\"a\",\"ph\":\"B\"}]").message, HasSubstr("Chrome JSON"));
}

TEST(Session, NamesPerfScriptTextWithAndWithoutStacks) {
  for (const std::string_view text :
       {"mill 2379 [001] 81.123456:   250000 cpu-clock:u: \n\t    55d0c1 main+0x11 (/bin/mill)\n\n",
        "   mill 2379/2380 81.123456: cycles:  ffffffff81000c1 schedule ([kernel.kallsyms])\n"}) {
    EXPECT_THAT(Refusal(text).message, HasSubstr("perf script")) << text;
  }
}

TEST(Session, SaysWhatItTakesWhenItCannotTell) {
  const Error error = Refusal("\nDear diary,\n");
  EXPECT_EQ(error.message, "x.trace: this is no recording that Tracemill knows");
  EXPECT_THAT(error.remedy, HasSubstr("perf.data"));
}

TEST(Session, SendsASymbolFileGivenAsInputToTheRightFlag) {
  EXPECT_THAT(Refusal("com.example.Mill -> a.a:\n    void grind() -> a\n").remedy,
              HasSubstr("--symbols"));
}

}  // namespace
}  // namespace tracemill
