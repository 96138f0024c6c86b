#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <string>

#include "absl/strings/str_cat.h"
#include "readers/hitrace/event_output.h"
#include "readers/hitrace/print/expression_parser.h"
#include "readers/hitrace/print/print_compiler.h"
#include "readers/hitrace/record_printer.h"
#include "readers/hitrace/text/text_line.h"

namespace tracemill::hitrace {
namespace {

struct Record {
  uint32_t common = 0;
  int32_t negative = -7;
  uint32_t large = 0xfffffff0;
  int16_t small = -2;
  uint8_t byte = 0x85;
  uint64_t address = 0xffffffc010081410;
  char comm[4] = {'f', 'u', 'l', 'l'};
  uint16_t words[2] = {0x1234, 0xbeef};
  uint32_t name = 4 << 16 | 36;
  char tail[4] = "dyn";
};

constexpr std::string_view kLayout = R"(name: made
ID: 5
format:
	field:unsigned int common_type;	offset:0;	size:4;	signed:0;

	field:int negative;	offset:4;	size:4;	signed:1;
	field:block_t large;	offset:8;	size:4;	signed:0;
	field:short small;	offset:12;	size:2;	signed:1;
	field:u8 byte;	offset:14;	size:1;	signed:0;
	field:void * address;	offset:16;	size:8;	signed:0;
	field:char comm[2 + 2];	offset:24;	size:4;	signed:0;
	field:u16 words[2];	offset:28;	size:4;	signed:0;
	field:__data_loc char[] name;	offset:32;	size:4;	signed:0;

print fmt: )";

constexpr std::string_view kFieldList =
    "negative=-7 large=4294967280 small=-2 byte=133 address=0xffffffc010081410 comm=full "
    "words={0x1234,0xbeef} name=dyn";

std::string Print(std::string_view print_format, uint8_t long_size = 8,
                  size_t record_size = sizeof(Record)) {
  KernelTables kernel;
  kernel.thread_names[133] = "worker";
  kernel.strings[0xffffffc010081410] = "kernel text";
  kernel.symbols.Add(0xffffffc010081400, 0, "schedule");
  kernel.symbols.Seal();
  Interpreter interpreter(kernel);
  EventBatch batch(nullptr);
  const Record record;
  // A copy of the exact size, so that the sanitizer sees a read past it.
  const Bytes bytes = std::as_bytes(std::span(&record, 1)).first(record_size);
  TraceEvent event{.cpu = 3};
  RecordPrinter(ParseEventFormats(absl::StrCat(kLayout, print_format, "\n")).at(0), long_size)
      .Print(std::vector(bytes.begin(), bytes.end()), interpreter, batch, event);
  return std::string(event.body);
}

std::string Repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

// The C++ compiler and the C library are the reference: both get the very same text.
#pragma clang diagnostic ignored "-Wformat"
#pragma clang diagnostic ignored "-Wparentheses"
#pragma clang diagnostic ignored "-Wsign-compare"
#define REC (&kRecord)
#define EXPECT_AS_IN_C(...)                               \
  do {                                                    \
    std::array<char, 256> text{};                         \
    std::snprintf(text.data(), text.size(), __VA_ARGS__); \
    EXPECT_EQ(Print(#__VA_ARGS__), text.data());          \
  } while (false)
constexpr Record kRecord;

// NOLINTBEGIN(google-readability-casting)
TEST(PrintFormat, CalculatesAsCDoes) {
  EXPECT_AS_IN_C("%d %d %d", REC->negative / 2, REC->negative % 4, REC->negative >> 1);
  EXPECT_AS_IN_C("%u %u", REC->negative / 2U, REC->large + 0x20);
  EXPECT_AS_IN_C("%d %d %d", REC->negative < REC->large, REC->negative < 1L, REC->small < 1U);
  EXPECT_AS_IN_C("%d %d %d", REC->negative >= -7, REC->byte <= 132, REC->large > 0xffffffef);
  EXPECT_AS_IN_C("%ld %lu", (long)REC->large, (unsigned long)REC->negative);
  EXPECT_AS_IN_C("%d %d %d", (signed char)REC->byte, (unsigned short)REC->small, (bool)REC->byte);
  EXPECT_AS_IN_C("%d %d %u %d", ~REC->byte, -REC->byte, -REC->large, !REC->byte);
  EXPECT_AS_IN_C("%d", 1 + 2 * REC->byte << 1 | 3 & 6 ^ 9 - 4 - 1);
  EXPECT_AS_IN_C("%d %d", REC->byte && REC->small + 2 || REC->large == 1,
                 REC->byte != 4 && REC->small);
  EXPECT_AS_IN_C("%ld", (long)(REC->byte ? REC->negative : 1U));
  EXPECT_AS_IN_C("%ld %ld %ld %d", (long)-0x80000000, -2147483648, 1L << 40, 017 + 'a');
  EXPECT_AS_IN_C("%s", REC->byte < 5 ? "low" : (REC)->byte < 200 ? "middle" : "high");
  EXPECT_AS_IN_C("%c %x %zu %zu", "EB"[REC->byte & 1], REC->words[1], sizeof(REC->words),
                 sizeof(int));
  EXPECT_AS_IN_C("%x %d", ((const uint8_t*)REC->words)[1], *(REC->words + 1));
}
// NOLINTEND(google-readability-casting)

TEST(PrintFormat, ConvertsAsPrintfDoes) {
  EXPECT_AS_IN_C(
      "a\"b\\"
      "%%"
      "%i",
      1);
  EXPECT_AS_IN_C("[%5d] [%-5d] [%05d] [%+d] [% d] [%6.3d]", -7, -7, -7, 7, 7, -7);
  EXPECT_AS_IN_C("%x %X %#x %#08X %o %#o", 255, 255, 255, 255, 8, 8);
  EXPECT_AS_IN_C("%hx %hhd %hhu %llx", REC->small, REC->byte, REC->negative, REC->address);
  EXPECT_AS_IN_C("[%6s] [%-6s] [%.2s] [%*d] [%*d] [%.*s]", "abc", "abc", "abc", 4, 1, -4, 1, 3,
                 REC->comm);
}
#undef REC

TEST(PrintFormat, CutsALongToTheKernelsSize) {
  EXPECT_EQ(Print(R"("%lu %lx %llu", REC->negative, ~0UL, REC->negative)", 4),
            "4294967289 ffffffff 18446744073709551609");
}

TEST(PrintFormat, KnowsTheKernelsHelpers) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"("%s|%s|%d", REC->comm, __get_str(name), __get_dynamic_array_len(name))", "full|dyn|4"},
      {R"("%s", ((void *)((char *)REC + (REC->__data_loc_name & 0xffff))))", "dyn"},
      {R"("%s", __print_symbolic(REC->negative, {1, "a"}, {-7, "b"}, {-7, "c"}))", "b"},
      {R"("%s", __print_symbolic(REC->byte, {UNKNOWN, "a"}, {1, "b"}, {0, ((void *)0)}))", "0x85"},
      {R"("%s", __print_flags(REC->byte, "|", {3, "x"}, {4, "b"}, {(( gfp_t)1), "a"}))",
       "b|a|0x80"},
      {R"("%s %s", __print_hex(REC->words, 3), __print_hex_str(REC->words, 2))", "34 12 ef 3412"},
      {R"("%s %s", __print_array(REC->words, 2, 2), __get_bitmask(name))",
       "{0x1234,0xbeef} 006e7964"},
      {R"("%*phD %2phN", 3, REC->words, REC->words)", "34-12-ef 3412"},
      {R"("%p %ps %pS %ps", REC->large, REC->address, (void *)REC->address, 1)",
       "0xfffffff0 schedule schedule+0x10 0x1"},
      {R"("%s %s %d", REC->address, 0, (block_t)-1 > 0)", "kernel text (null) 1"},
      {R"("%s %s", hm_trace_tcb_state2str(0x100), hm_trace_tcb_state2str(REC->byte))", "R+ ?"},
      {R"("%s %s %s", trace_cmdline_of(REC->byte, a), trace_cmdline_of(0, a), trace_cmdline_of(1, a))",
       "worker tppmgr-idle-3 <...>"},
      {R"("%s", hm_trace_tcb_unpack_schedinfo(REC->comm, 8))", "6c6c7566,1128,0,1,0,15,119"},
      {R"("%s", hm_trace_sched_blocked_reason_of(REC->byte, REC->large))",
       "0xfffffff0 cnode_idx=133"},
      {R"("%d %d %lld", 1 / 0, REC->byte % 0, (1LL << 63) / -1)", "0 0 -9223372036854775808"},
  };
  for (const auto& [format, text] : cases) EXPECT_EQ(Print(format), text) << format;
}

TEST(PrintFormat, ListsTheFieldsWhereItCannotBeEvaluated) {
  for (const std::string_view format :
       {R"("%d", jiffies)", R"("%d", REC->missing)", R"("%s", blk_op_str(REC->byte))",
        R"("%d %d", 1)", R"("%p", (struct page *)REC->address + 1)", R"("%pI4", REC->comm)",
        R"("%d", (1)", R"("%d" 1)", R"("%)", R"("%s", __print_symbolic(REC->byte, {A, "a"}))",
        R"("%d", "text")", R"("open)", ""}) {
    EXPECT_EQ(Print(format), kFieldList) << format;
  }
}

TEST(PrintFormat, ListsTheFieldsPastALimit) {
  const auto nested = [](size_t depth) {
    return absl::StrCat(R"("%d", )", Repeated("(", depth), 1, Repeated(")", depth));
  };
  EXPECT_EQ(Print(nested(ExpressionParser::kMaxNesting - 1)), "1");
  EXPECT_EQ(Print(R"("%1024d", 1)").size(), 1024U);
  for (const std::string& format :
       {nested(ExpressionParser::kMaxNesting), nested(100'000), std::string(R"("%1025d", 1)"),
        R"("%d", )" + Repeated("-", 100'000) + "1", R"("%d", )" + Repeated("1?1:", 50'000) + "1",
        R"("%d", )" + Repeated("f(", 50'000),
        R"("%d", 1)" + Repeated("+REC->byte", Program::kMaxSize),
        R"("a")" + Repeated(" ", kMaxPrintFormatSize)}) {
    EXPECT_EQ(Print(format), kFieldList) << format.substr(0, 20);
  }
}

TEST(PrintFormat, BoundsWhatARecordAsksFor) {
  EXPECT_EQ(Print(R"("%*d", 2000000000, 1)").size(), 1024U);
  EXPECT_EQ(Print(absl::StrCat("\"", Repeated("%01000d", 20), "\"", Repeated(", 1", 20))).size(),
            kMaxBodySize);
  EXPECT_EQ(Print(R"("%s %d %d", __print_hex(__get_str(name), 9999), REC->words[9999], "EB"[-1])"),
            "64 79 6e 00 0 0");
  EXPECT_EQ(Print(R"("%s|%s|%x", REC->comm, __get_str(name), REC->words[0])", 8, 26), "fu||0");
  for (size_t size = 0; size < sizeof(Record); ++size)
    EXPECT_TRUE(Print("", 8, size).starts_with("negative="));
}

TEST(CleanText, LeavesOneValidLine) {
  std::string text = "a\nb\x1b 相机\xe9\xa2|\xc2\x85é \n";
  text.resize(CleanText(text));
  EXPECT_EQ(text, "a b  相机| é");
}

// "name/tid/pid cpu flags ns event|body", with a "!" if the prefix has to be written anew.
std::string Parsed(std::string_view line) {
  Model model;
  TraceEvent event;
  if (!LineParser(model).Parse(line, event)) return "no event";
  const Thread& thread = model.threads[event.thread];
  return absl::StrCat(model.strings[thread.name], "/", thread.tid, "/", thread.pid, " ", event.cpu,
                      " ", std::string_view(event.flags), " ", Raw(event.time), " ", event.name,
                      "|", event.body, event.prefix.empty() ? "!" : "");
}

TEST(LineParser, ReadsEveryLayout) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"  a b-1-12  (  7) [004] d.h1  2.000003: irq: x=1", "a b-1/12/7 4 d.h1 2000003000 irq|x=1"},
      {"<...>-12 (-------) [000] d..1. 2.123456789: e:", "/12/0 0 d..1 2123456789 e|"},
      {"a[1](2)-12 [001] 2.5:   e:    x", "a[1](2)/12/0 1 .... 2500000000 e|x"},
      {"a-123456(  7) [000] .... 2.5: e: x", "a/123456/7 0 .... 2500000000 e|x!"},
      {"a-1 [000] .... .400093: e: x", "a/1/0 0 .... 400093000 e|x!"},
      {"a-1 [000] 0.0: print: 0xffffffc0101f: B|1|x", "a/1/0 0 .... 0 tracing_mark_write|B|1|x"},
      {"a-1 [000] 0.0: print: tracing_mark_write: E", "a/1/0 0 .... 0 tracing_mark_write|E"},
      {"a-1 [000] 0.0: 0: E", "a/1/0 0 .... 0 tracing_mark_write|E"},
      {"app 55 [001] 9.718807: cpu-clock: 1", "no event"},
      {"a-1 [000] .... 2.5: schedule <-worker", "no event"},
      {"a-1 [000] .... 99999999999.5: e: x", "no event"},
      {"a-1 [000]", "no event"},
      {"[", "no event"},
  };
  for (const auto& [line, parsed] : cases) EXPECT_EQ(Parsed(line), parsed) << line;
}

}  // namespace
}  // namespace tracemill::hitrace
