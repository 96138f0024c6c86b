#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/string_table.h"
#include "readers/hitrace/print/operand.h"

namespace tracemill::hitrace {

// Parts a print format at its keys, as a reader of its text would, so that a record can give its
// fields without being printed and parsed again.
class FieldCompiler {
 public:
  // The pieces of the format, in order.
  void AddText(std::string_view text);
  void AddConversion(const Operand& conversion);

  // Adds the field code, unless a key is not constant or there are too many.
  void Compile(std::string_view event_name, StringTable& strings, Program& program) const;

 private:
  std::string outline_;  // The text, with a placeholder for each conversion.
  std::vector<Code> conversions_;
  bool is_ambiguous_ = false;
};

}  // namespace tracemill::hitrace
