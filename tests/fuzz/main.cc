// One libFuzzer program for all targets. scripts/fuzz.mjs runs it, from the checkout.
//
//   fuzzer --list                        the targets' names
//   fuzzer --target=NAME --seeds=FOLDER  writes the target's seeds there
//   fuzzer --target=NAME ...             libFuzzer's own flags, folders and files follow
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tests/fuzz/targets.h"

namespace tracemill::fuzz {
namespace {

namespace fs = std::filesystem;

// Larger files would take most of a run's time, and reach no more code.
constexpr size_t kMaxSeedSize = 64 << 10;

const Target* chosen = nullptr;

std::vector<const Target*> AllTargets() {
  std::vector<const Target*> all;
  for (const auto group : {RecordingTargets(), SymbolTargets(), ContainerTargets()}) {
    for (const Target& target : group) all.push_back(&target);
  }
  return all;
}

[[noreturn]] void List(FILE* stream, int status) {
  for (const Target* target : AllTargets()) {
    (void)std::fputs((std::string(target->name) + "\n").c_str(), stream);
  }
  std::exit(status);
}

[[noreturn]] void WriteSeeds(const fs::path& folder) {
  for (const PackedFile& file : Fixtures(chosen->folder)) {
    const std::vector<std::byte> bytes = file.source->ReadBytes({}, file.source->size());
    if (bytes.size() > kMaxSeedSize || !chosen->run(bytes)) continue;
    std::ofstream(folder / absl::StrReplaceAll(file.name, {{"/", "-"}}), std::ios::binary)
        << AsText(bytes);
  }
  std::exit(EXIT_SUCCESS);
}

void ReadFlags(std::span<char*> arguments) {
  std::string_view seeds;
  for (std::string_view argument : arguments) {
    if (argument == "--list") List(stdout, EXIT_SUCCESS);
    if (absl::ConsumePrefix(&argument, "--seeds=")) seeds = argument;
    if (!absl::ConsumePrefix(&argument, "--target=")) continue;
    for (const Target* target : AllTargets()) {
      if (target->name == argument) chosen = target;
    }
  }
  if (chosen == nullptr) {
    (void)std::fputs("Give --target=NAME, with one of:\n", stderr);
    List(stderr, EXIT_FAILURE);
  }
  if (!seeds.empty()) WriteSeeds(seeds);
}

}  // namespace

PackedFile FileOf(std::string name, Bytes content) {
  return {std::move(name), std::make_shared<MemorySource>(content)};
}

std::vector<PackedFile> Fixtures(std::string_view folder) {
  const fs::path root = TRACEMILL_FIXTURES_DIR;
  std::vector<PackedFile> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream stream(entry.path(), std::ios::binary);
    const std::string bytes(std::istreambuf_iterator(stream), {});
    files.push_back(FileOf(entry.path().lexically_relative(root), AsBytes(bytes)));
  }
  std::ranges::sort(files, {}, &PackedFile::name);
  return files;
}

void CheckError(const Error& error) { TM_CHECK(!error.message.empty() && !error.remedy.empty()); }

void Use(std::string_view text) {
  static std::string copy;
  copy = text;
}

}  // namespace tracemill::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  tracemill::fuzz::ReadFlags({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return tracemill::fuzz::chosen->run(std::as_bytes(std::span(data, size))) ? 0 : -1;
}
