#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "containers/packed_file.h"

namespace tracemill::fuzz {

struct Target {
  std::string_view name;
  std::string_view
      folder;  // Of tests/fixtures. The files in it that the target takes are its seeds.
  // False if the input is not of the target's kind, so that the fuzzer does not pursue it.
  bool (*run)(Bytes input);
};

std::span<const Target> RecordingTargets();
std::span<const Target> SymbolTargets();
std::span<const Target> ContainerTargets();

PackedFile FileOf(std::string name, Bytes content);

// In order of path.
std::vector<PackedFile> Fixtures(std::string_view folder);

// A refusal must name its cause and a remedy.
void CheckError(const Error& error);

// Touches every byte, so that a view of freed or foreign memory is caught.
void Use(std::string_view text);

}  // namespace tracemill::fuzz
