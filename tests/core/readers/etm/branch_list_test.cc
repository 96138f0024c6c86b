#include "model/branches/branch_list.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "readers/branch_list/list_reader.h"
#include "symbols/symbol_store.h"
#include "writers/branch_list/list_writer.h"

namespace tracemill {
namespace {

class StringOutput final : public Output {
 public:
  void Write(Bytes chunk) override { text += AsText(chunk); }
  void BeginPart(std::string_view /*name*/) override {}

  std::string text;
};

// A job from lists, or from data that the test gives, to a list.
class Merger {
 public:
  explicit Merger(Options options = {}, size_t chunk_size = 1 << 20)
      : context{.scratch = scratch_, .options = std::move(options)},
        writer_(CreateChunkingListWriter({context, symbols_, output_}, chunk_size)) {}

  BranchSink& sink() { return *writer_->streams().branches; }

  BinaryId BinaryOf(std::string_view path, std::string_view build_id = "") {
    return context.model.binaries.Intern(
        {context.model.strings.Intern(path), BuildId::FromHex(build_id)});
  }

  ListedFileId FileOf(std::string_view path) { return sink().IdOf({BinaryOf(path)}); }

  Status Read(std::string_view list) {
    Summary summary;
    const auto reader =
        TM_TRY(kBranchListFormat.open({std::make_shared<MemorySource>(AsBytes(list)), context,
                                       symbols_, summary, writer_->streams()}));
    while (TM_TRY(reader->Step()) == Work::kMore) {
    }
    return Ok();
  }

  Result<std::string> Finish() {
    while (TM_TRY(writer_->Finish()) == Work::kMore) {
    }
    return output_.text;
  }

 private:
  Scratch scratch_;
  SymbolStore symbols_{scratch_};
  StringOutput output_;

 public:
  Context context;

 private:
  std::unique_ptr<Writer> writer_;
};

std::string Merge(const std::vector<std::string>& lists, const Options& options = {},
                  size_t chunk_size = 1 << 20) {
  Merger merger(options, chunk_size);
  for (const std::string& list : lists) EXPECT_TRUE(merger.Read(list));
  return merger.Finish().value();
}

// Few distinct keys, so that lists overlap, and some counts that saturate when they do.
std::string RandomList(std::mt19937& random, bool is_lbr) {
  Merger merger;
  const auto binary = [&] {
    return merger.BinaryOf(random() % 2 == 0 ? "/b" : "/a", random() % 2 == 0 ? "" : "12");
  };
  for (int item = 0; item < 40; ++item) {
    const auto place = [&] {
      const BinaryId file = binary();
      return LbrPlace{file, merger.sink().IdOf({file}), ElfAddress{random() % 3}};
    };
    const std::array bits = {static_cast<std::byte>(random() % 4), std::byte{1}};
    const uint32_t length = random() % 2 == 0 ? 2 : 9;
    const Sequence sequence{random() % 4, Bytes(bits).first((length + 7) / 8), length,
                            random() % 9 == 0 ? kMaxBranchCount - 1 : 1 + random() % 5};
    if (is_lbr) {
      merger.sink().OnLbrSample(place(), std::vector<LbrEntry>(random() % 3, {place(), place()}));
    } else {
      merger.sink().OnSequences(merger.sink().IdOf({binary(), CodeKind::kKernel, random() % 2}),
                                {&sequence, 1});
    }
  }
  return merger.Finish().value();
}

TEST(BranchList, MergesToTheSameBytesInAnyOrderAndGrouping) {
  std::mt19937 random(3);
  for (int round = 0; round < 12; ++round) {
    const Options options{.allow_mismatched_build_id = round % 3 == 0};
    std::vector<std::string> lists;
    while (lists.size() < 6) lists.push_back(RandomList(random, round % 2 == 1));
    const std::string at_once = Merge(lists, options);
    while (lists.size() > 1) {
      std::ranges::shuffle(lists, random);
      lists.front() = Merge({lists.front(), lists.back()}, options);
      lists.pop_back();
    }
    EXPECT_EQ(lists.front(), at_once);
  }
}

TEST(BranchList, KeepsItsContentInEachLayoutAndChunkSize) {
  std::mt19937 random(4);
  for (const bool is_lbr : {false, true}) {
    const std::string list = RandomList(random, is_lbr);
    for (const std::string& other : {Merge({list}, {.old_layout = true}), Merge({list}, {}, 3),
                                     Merge({list}, {.compress = true}, 3)}) {
      EXPECT_NE(other, list);
      EXPECT_EQ(Merge({other}), list);
    }
  }
}

TEST(BranchList, IsSortedAndSaturates) {
  Scratch scratch;
  Context context{.scratch = scratch};
  BranchList list(context);
  const std::array bits = {std::byte{1}};
  list.OnSequences(
      list.IdOf({}),
      {{{8, bits, 1, 2}, {4, bits, 3, kMaxBranchCount - 1}, {4, bits, 2, 1}, {4, bits, 3, 5}}});
  ASSERT_TRUE(list.Close());
  const auto is = [](uint64_t address, uint32_t length, uint64_t count) {
    return testing::FieldsAre(address, testing::_, length, count);
  };
  SequenceTable& table = list.files().at(0).sequences;
  EXPECT_THAT(table.SortedAddresses(), testing::ElementsAre(4, 8));
  std::vector<Sequence> sequences;
  table.SequencesAt(4, sequences);
  EXPECT_THAT(sequences, testing::ElementsAre(is(4, 2, 1), is(4, 3, kMaxBranchCount)));
  list.WarnOfSaturation();
  EXPECT_TRUE(context.diagnostics.Has("branches.saturated"));
}

TEST(SequenceTable, AddsUpSequencesOfAnyLengthAsAMapDoes) {
  std::mt19937 random(8);
  SequenceTable table;
  std::map<std::pair<uint32_t, std::string>, uint64_t> expected;
  for (int item = 0; item < 3000; ++item) {
    const uint32_t length = std::array{3U, 9U, 63U, 64U, 65U, 72U, 131U}[random() % 7];
    std::string bits((length + 7) / 8, '\0');
    bits.front() = static_cast<char>(random() % 3 * 127);
    bits.back() = static_cast<char>(random());
    table.Add({{{4, AsBytes(bits), length, 2}}});
    if (length % 8 != 0) bits.back() = static_cast<char>(bits.back() & ((1 << length % 8) - 1));
    expected[{length, bits}] += 2;
  }
  std::vector<Sequence> sequences;
  table.SequencesAt(4, sequences);
  std::vector<decltype(expected)::value_type> found;
  for (const Sequence& each : sequences) {
    found.emplace_back(std::pair(each.bit_count, std::string(AsText(each.bits))), each.count);
  }
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected));
}

TEST(LbrTable, HoldsEqualSamplesOnce) {
  LbrTable table;
  const auto place = [](uint64_t address) {
    return LbrPlace{.file = ListedFileId{1}, .address = ElfAddress{address}};
  };
  for (const uint64_t to : {9, 8, 9, 9})
    table.Add(place(1), std::vector<LbrEntry>{{place(2), place(to)}});
  table.Add(place(1), {});
  table.Sort(std::array{ListedFileId::kNone, ListedFileId{1}});
  ASSERT_EQ(table.size(), 3);
  EXPECT_THAT((std::array{table.CountAt(0), table.CountAt(1), table.CountAt(2)}),
              testing::ElementsAre(1, 1, 3));
}

TEST(BranchList, RefusesToMixEtmAndLbr) {
  std::mt19937 random(5);
  Merger merger;
  ASSERT_TRUE(merger.Read(RandomList(random, false)));
  ASSERT_TRUE(merger.Read(RandomList(random, true)));
  EXPECT_THAT(merger.Finish().error().message, testing::HasSubstr("both ETM and LBR"));
}

TEST(BranchList, GivesTheWholeMessagesOfACutFile) {
  std::mt19937 random(6);
  const std::string list = Merge({RandomList(random, false)}, {}, 100);
  Merger merger;
  ASSERT_TRUE(merger.Read(std::string_view(list).substr(0, list.size() - 5)));
  EXPECT_EQ(merger.context.diagnostics.Count("list.damaged-messages"), 1U);
  EXPECT_TRUE(merger.Finish());
  EXPECT_THAT(Merger().Read(std::string_view(list).substr(0, 40)).error().message,
              testing::HasSubstr("cannot be read"));
}

TEST(BranchList, SkipsASequenceWithFewerBitsThanItClaims) {
  const std::array bits = {std::byte{1}};
  Merger maker;
  maker.sink().OnSequences(maker.FileOf("/a"), {{{4, bits, 1, 1}, {8, bits, 7, 1}}});
  std::string list = maker.Finish().value();
  list.at(list.rfind('\7')) = 9;
  Merger merger;
  ASSERT_TRUE(merger.Read(list));
  EXPECT_EQ(merger.context.diagnostics.Count("list.damaged-messages"), 1U);
}

}  // namespace
}  // namespace tracemill
