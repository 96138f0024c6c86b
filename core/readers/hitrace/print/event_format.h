// The layout of an event's records, as the kernel describes it in a tracefs `format` file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "readers/hitrace/print/c_types.h"

namespace tracemill::hitrace {

struct Field {
  enum class Shape : uint8_t {
    kScalar,
    kArray,     // A size of 0 runs to the end of the record.
    kDynamic,   // Holds length << 16 | offset, counted from the start of the record.
    kRelative,  // The same, counted from the end of the field.
  };

  std::string name;
  std::string type_name;  // Of a scalar, or of an array's elements.
  Shape shape = Shape::kScalar;
  IntType type;  // Likewise.
  uint16_t offset = 0;
  uint16_t size = 0;
};

struct EventFormat {
  static constexpr size_t kMaxFields = 256;  // Further ones are not read.

  std::string name;
  uint16_t id = 0;
  std::vector<Field> fields;
  std::string print_format;  // The arguments of a printf, in C.

  // Null if there is none.
  const Field* Find(std::string_view field_name) const;
};

// Reads `format` files that follow one another. Those with no name or id are passed over.
std::vector<EventFormat> ParseEventFormats(std::string_view text);

// Reads only the "field:" lines, which the description of a page's header has too.
std::vector<Field> ParseFields(std::string_view text);

}  // namespace tracemill::hitrace
