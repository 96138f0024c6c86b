#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <string>

#include "model/model.h"
#include "symbols/elf/elf_file.h"
#include "symbols/symbol_store.h"

namespace tracemill {

inline std::string SymbolFixture(const std::string& name) {
  std::ostringstream content;
  content << std::ifstream(TRACEMILL_FIXTURES_DIR "/symbols/" + name, std::ios::binary).rdbuf();
  EXPECT_FALSE(content.str().empty()) << name;
  return content.str();
}

inline ElfFile ElfOf(std::string_view content) {
  return ElfFile::Open(std::make_shared<MemorySource>(AsBytes(content))).value();
}

struct GivenFiles {
  std::string_view Add(const std::string& name, std::string_view content) {
    return store.Add({name, std::make_shared<MemorySource>(AsBytes(content))}, diagnostics);
  }

  std::unique_ptr<BinaryImage> Find(const BinaryQuery& query) {
    return store.FindBinary(query, report, diagnostics);
  }

  Scratch scratch;
  SymbolStore store{scratch};
  Diagnostics diagnostics;
  BinaryReport report;
};

}  // namespace tracemill
