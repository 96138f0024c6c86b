#pragma once

#include <gtest/gtest.h>

#include <string>

#include "symbols/symbol_store.h"
#include "tests/core/support/made_input.h"
#include "writers/writer.h"

namespace tracemill {

struct StringOutput final : Output {
  void Write(Bytes chunk) override { text += AsText(chunk); }
  void BeginPart(std::string_view /*name*/) override { ADD_FAILURE(); }

  std::string text;
};

// Made streams, into one writer.
struct Written : MadeInput {
  explicit Written(WriterFactory create, Options options = {})
      : MadeInput(std::move(options)), writer(*create({context, symbols, output})) {
    Connect(writer->streams());
  }

  Result<std::string> Finish() {
    TM_TRY(Close());
    while (TM_TRY(writer->Finish()) == Work::kMore) {
    }
    return output.text;
  }

  SymbolStore symbols{scratch};
  StringOutput output;
  std::unique_ptr<Writer> writer;
  ThreadId ui = ThreadNamed(7);
};

}  // namespace tracemill
