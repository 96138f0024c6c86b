// The packet reader and the block cache against OpenCSD's whole decoder.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "readers/etm/deformatter.h"
#include "readers/etm/recorded_target.h"
#include "readers/etm/trace_pass.h"
#include "readers/perf/record_stream.h"
#include "symbols/symbol_store.h"
#include "tests/core/readers/etm/oracle.h"

namespace tracemill::etm {
namespace {

namespace fs = std::filesystem;

// One capture is far longer than the others, and would take most of the time.
constexpr size_t kMaxCaptureSize = 100 << 10;

std::vector<std::byte> ReadFile(const fs::path& path) {
  std::vector<std::byte> bytes(fs::file_size(path));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

void Append(std::vector<std::byte>& to, Bytes bytes) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

void ExpectSame(const Ranges& expected, const Ranges& actual) {
  const auto [wanted, got] = std::ranges::mismatch(expected.order, actual.order);
  const auto around = [](const auto& all, auto at) {
    std::string text;
    for (auto it = at - std::min<ptrdiff_t>(3, at - all.begin()); it != all.end() && it - at < 4;
         ++it) {
      absl::StrAppend(&text, it == at ? " >" : " ", absl::Hex(it->first), "-",
                      absl::Hex(it->second));
    }
    return text;
  };
  ASSERT_TRUE(wanted == expected.order.end() && got == actual.order.end())
      << "at " << wanted - expected.order.begin() << " of " << expected.order.size()
      << "\nOpenCSD:" << around(expected.order, wanted)
      << "\nours:   " << around(actual.order, got);
  EXPECT_TRUE(expected.counts == actual.counts);
}

// Returns how many ranges it compared.
size_t Compare(const Capture& capture) {
  const Ranges expected = Oracle(capture).Decode();
  FlatTarget target(capture.memory);
  TraceTally tally;
  const Route route =
      capture.unit.needs_full_decoder() ? Route::kFullDecoder : Route::kPacketReader;
  ExpectSame(expected, WalkCapture(capture, target, tally, route, 61));
  return expected.order.size();
}

// By section and key. A register's key is without what follows its name in brackets.
// A core can have several trace sources, so that section is turned round.
using Ini = std::map<std::string, std::map<std::string, std::string>>;

Ini ReadIni(const fs::path& path) {
  Ini ini;
  std::string section;
  const std::vector<std::byte> bytes = ReadFile(path);
  for (std::string_view line : absl::StrSplit(AsText(bytes), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.starts_with('[')) section = line.substr(1, line.size() - 2);
    const size_t at = line.find('=');
    if (at == std::string_view::npos) continue;
    std::string key(line.substr(0, line.find_first_of("(=")));
    std::string value(line.substr(at + 1));
    if (section == "core_trace_sources") std::swap(key, value);
    ini[section][key] = value;
  }
  return ini;
}

uint64_t NumberOf(const std::string& text) {
  return text.empty() ? 0 : std::stoull(text, nullptr, 0);
}

Memory MemoryOf(const fs::path& folder, Ini core) {
  auto dumps = std::make_shared<std::vector<std::pair<uint64_t, std::vector<std::byte>>>>();
  for (auto& [section, keys] : core) {
    if (!section.starts_with("dump") || !fs::exists(folder / keys["file"])) continue;
    MemorySource file(ReadFile(folder / keys["file"]));
    const uint64_t length = keys.contains("length") ? NumberOf(keys["length"]) : file.size();
    dumps->emplace_back(NumberOf(keys["address"]),
                        file.ReadBytes(FileOffset{NumberOf(keys["offset"])}, length));
  }
  return [dumps](uint64_t address) -> Code {
    for (const auto& [start, bytes] : *dumps) {
      if (address - start < bytes.size()) return {ElfAddress{start}, bytes};
    }
    return {};
  };
}

class Collector final : public Deformatter::Receiver {
 public:
  void OnBytes(uint8_t trace_id, Bytes bytes) override { Append(by_id[trace_id], bytes); }
  void OnBarrier() override {}

  std::map<uint8_t, std::vector<std::byte>> by_id;
};

std::vector<Capture> ReadSnapshot(const fs::path& folder) {
  Ini snapshot = ReadIni(folder / "snapshot.ini");
  Ini trace = ReadIni(folder / snapshot["trace"]["metadata"]);
  std::map<std::string, Ini> devices;
  for (const auto& [key, file] : snapshot["device_list"]) {
    Ini device = ReadIni(folder / file);
    devices[device["device"]["name"]] = device;
  }
  std::vector<Capture> captures;
  for (const auto& [source, core] : trace["core_trace_sources"]) {
    if (!devices.contains(core) || !devices.contains(source)) continue;
    const auto value = [&](const char* name) {
      return static_cast<uint32_t>(NumberOf(devices[source]["regs"][name]));
    };
    const Unit unit{.configr = value("TRCCONFIGR"),
                    .idr0 = value("TRCIDR0"),
                    .idr1 = value("TRCIDR1"),
                    .idr2 = value("TRCIDR2"),
                    .idr8 = value("TRCIDR8"),
                    .devarch = value("TRCDEVARCH")};
    for (auto [section, buffer] : trace) {
      if (!buffer.contains("file") || buffer["name"] != trace["source_buffers"][source]) continue;
      std::vector<std::byte> bytes = ReadFile(folder / buffer["file"]);
      if (buffer["format"] == "coresight") {
        Collector collector;
        Deformatter().Unpack(bytes, collector);
        bytes = collector.by_id[value("TRCTRACEIDR") & 0x7f];
      }
      bytes.resize(std::min(bytes.size(), kMaxCaptureSize));
      captures.push_back({unit, std::move(bytes), MemoryOf(folder, devices[core])});
    }
  }
  return captures;
}

class Snapshot : public testing::TestWithParam<std::string_view> {};

TEST_P(Snapshot, GivesTheRangesOfOpenCsd) {
  size_t ranges = 0;
  for (const Capture& capture :
       ReadSnapshot(fs::path(TRACEMILL_OPENCSD_DIR) / "decoder/tests" / GetParam())) {
    ranges += Compare(capture);
  }
  RecordProperty("ranges", static_cast<int>(ranges));
  EXPECT_GT(ranges, 0U);
}

// All of ETMv4 and ETE, but for four that have no code or no branch.
constexpr auto kSnapshots = std::to_array<std::string_view>({
    "snapshots-ete/001-ack_test",
    "snapshots-ete/002-ack_test_scr",
    "snapshots-ete/ete-bc-instr",
    "snapshots-ete/ete-ite-instr",
    "snapshots-ete/ete-wfet",
    "snapshots-ete/ete_ip",
    "snapshots-ete/ete_mem",
    "snapshots-ete/ete_spec_1",
    "snapshots-ete/ete_spec_2",
    "snapshots-ete/ete_spec_3",
    "snapshots-ete/infrastructure",
    "snapshots-ete/pauth_lr",
    "snapshots-ete/pauth_lr_Rm",
    "snapshots-ete/q_elem",
    "snapshots-ete/rme_test",
    "snapshots-ete/s_9001",
    "snapshots-ete/src_addr",
    "snapshots-ete/ss_ib_el1ns",
    "snapshots-ete/tme_simple",
    "snapshots-ete/tme_test",
    "snapshots-ete/trace_file_cid_vmid",
    "snapshots-ete/trace_file_vmid",
    "snapshots-ete/ts_bit64_set",
    "snapshots-ete/ts_marker",
    "snapshots/a57_single_step",
    "snapshots/bugfix-exact-match",
    "snapshots/juno-ret-stck",
    "snapshots/juno-uname-001",
    "snapshots/juno-uname-002",
    "snapshots/juno_r1_1",
    "snapshots/test-file-mem-offsets",
});

INSTANTIATE_TEST_SUITE_P(Hardware, Snapshot, testing::ValuesIn(kSnapshots), [](const auto& info) {
  std::string name(info.param.substr(info.param.find('/') + 1));
  std::ranges::replace(name, '-', '_');
  return name;
});

class CaptureLane final : public Lane {
 public:
  CaptureLane(Capture capture, size_t& ranges) : capture_(std::move(capture)), ranges_(ranges) {}
  void Feed(Bytes bytes) override { Append(capture_.bytes, bytes); }
  void End(LaneEnd /*end*/) override { ranges_ += Compare(capture_); }

 private:
  Capture capture_;
  size_t& ranges_;
};

// Its threads are all of one process.
size_t CompareRecording(const fs::path& path, Scratch& scratch, SymbolStore& symbols) {
  Context context{.scratch = scratch};
  const auto source = std::make_shared<MemorySource>(ReadFile(path));
  const auto recording = perf::Recording::Open(source, context.diagnostics).value();
  perf::TaskTable tasks(context.model, context.diagnostics);
  perf::BinaryTable binaries(*recording, tasks, context, symbols);
  ThreadHistory history(tasks);
  TraceIndex index(recording->attrs(), history);
  perf::RecordStream records(*recording, perf::NaturalOrder(*recording), scratch,
                             context.diagnostics);
  while (!records.done()) {
    while (const perf::Record* record = records.Next()) EXPECT_TRUE(index.Apply(*record));
  }
  index.Close();
  TraceInput input{index, AuxBytes(source, index)};
  size_t ranges = 0;
  PassInOrder pass(input, [&](const Unit& unit, const AuxBlock& block) {
    const perf::MapTable* maps = history.Find(block.tid, block.moment)->maps;
    const Memory memory = [&, maps, last = Code()](uint64_t address) mutable -> Code {
      if (address - Raw(last.start) < last.bytes.size()) return last;
      const perf::Map* map = FindMap(maps, tasks, RuntimeAddress{address});
      if (map == nullptr) return {};
      const perf::CodePlace place = binaries.Locate(*map, RuntimeAddress{address});
      if (!place.file->image || !place.address) return {};
      const Code code = place.file->image->CodeAt(*place.address);
      return last = {ElfAddress{address - (*place.address - code.start)}, code.bytes};
    };
    return std::make_unique<CaptureLane>(Capture{unit, {}, memory}, ranges);
  });
  while (!pass.done()) pass.Advance();
  return ranges;
}

// TRACEMILL_ETM_RECORDINGS names another folder of recordings, with their binaries in folders of
// it.
TEST(MadeRecordings, GiveTheRangesOfOpenCsd) {
  const char* const other = std::getenv("TRACEMILL_ETM_RECORDINGS");
  const fs::path folder = other != nullptr ? other : TRACEMILL_FIXTURES_DIR "/etm";
  Scratch scratch;
  SymbolStore symbols(scratch);
  Diagnostics diagnostics;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    symbols.Add({entry.path().string(), std::make_shared<MemorySource>(ReadFile(entry.path()))},
                diagnostics);
  }
  size_t ranges = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    SCOPED_TRACE(entry.path());
    if (entry.path().string().ends_with(".perf.data"))
      ranges += CompareRecording(entry.path(), scratch, symbols);
  }
  RecordProperty("ranges", static_cast<int>(ranges));
  EXPECT_GT(ranges, 20'000U);
}

class OpenCsdStream final : public ITrcDataIn {
 public:
  ocsd_datapath_resp_t TraceDataIn(ocsd_datapath_op_t /*operation*/, ocsd_trc_index_t /*index*/,
                                   uint32_t size, const uint8_t* data, uint32_t* taken) override {
    Append(bytes, std::as_bytes(std::span(data, size)));
    if (taken != nullptr) *taken = size;
    return OCSD_RESP_CONT;
  }

  std::vector<std::byte> bytes;
};

TEST(Deformatter, GivesEachIdTheBytesThatOpenCsdDoes) {
  constexpr uint8_t kIds = 4;
  std::mt19937 random(1);
  std::vector<uint8_t> frames(500 * Deformatter::kFrameSize);
  for (size_t at = 0; at < frames.size(); ++at) {
    frames[at] = static_cast<uint8_t>(random());
    if (at % 2 == 0)
      frames[at] = random() % 12 == 0 ? (random() % kIds) << 1 | 1 : frames[at] & 0xfe;
  }
  std::array<OpenCsdStream, kIds> expected;
  TraceFormatterFrameDecoder oracle;
  oracle.Init();
  oracle.Configure(OCSD_DFRMTR_FRAME_MEM_ALIGN);
  for (uint8_t id = 1; id < kIds; ++id) oracle.getIDStreamAttachPt(id)->attach(&expected[id]);
  uint32_t taken = 0;
  oracle.TraceDataIn(OCSD_OP_DATA, 0, static_cast<uint32_t>(frames.size()), frames.data(), &taken);

  Collector actual;
  Deformatter().Unpack(std::as_bytes(std::span(frames)), actual);
  for (uint8_t id = 1; id < kIds; ++id) {
    EXPECT_GT(expected[id].bytes.size(), 1000U);
    EXPECT_TRUE(actual.by_id[id] == expected[id].bytes);
  }
}

}  // namespace
}  // namespace tracemill::etm
