#include "readers/pprof/listing.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracemill::pprof {
namespace {

std::string_view Truth(bool value) { return value ? "True" : "False"; }

}  // namespace

template <typename... Parts>
void Listing::Print(size_t depth, const Parts&... parts) {
  line_.assign(2 * depth, ' ');
  absl::StrAppend(&line_, parts..., "\n");
  out_.Append(line_);
  size_ += line_.size();
}

Listing::Listing(const File& file, Sink& sink) : file_(file), out_(sink) {
  const Profile& tables = file.tables();
  Print(0, "Profile {");
  Print(0, tables.sample_types_size(), " sample_types");
  for (int index = 0; index < tables.sample_types_size(); ++index) {
    Print(0, "sample_type[", index, "] = ", Describe(tables.sample_types(index)));
  }
  Print(0, file.sample_count(), " samples");
}

bool Listing::Add(Bytes encoded) {
  Sample sample;
  if (!sample.ParseFromArray(encoded.data(), static_cast<int>(encoded.size()))) return false;
  Print(0, "sample[", sample_number_++, "]:");
  for (int index = 0; index < sample.location_ids_size(); ++index) {
    Print(1, "location_id[", index, "]: id ", sample.location_ids(index));
    PrintLocation(2, file_.FindLocation(sample.location_ids(index)));
  }
  for (int index = 0; index < sample.values_size(); ++index) {
    Print(1, "value[", index, "] = ", sample.values(index));
  }
  for (int index = 0; index < sample.labels_size(); ++index) {
    const Label& label = sample.labels(index);
    Print(1, "label[", index, "] = ", Text(label.key_text()), ":",
          label.value_text() != 0 ? Text(label.value_text()) : absl::StrCat(label.number()));
  }
  return true;
}

void Listing::Finish() {
  const Profile& tables = file_.tables();
  Print(0, tables.mappings_size(), " mappings");
  for (int index = 0; index < tables.mappings_size(); ++index) {
    Print(0, "mapping[", index, "]:");
    PrintMapping(1, &tables.mappings(index));
  }
  Print(0, tables.locations_size(), " locations");
  for (int index = 0; index < tables.locations_size(); ++index) {
    Print(0, "location[", index, "]:");
    PrintLocation(1, &tables.locations(index));
  }
  for (int index = 0; index < tables.functions_size(); ++index) {
    Print(0, "function[", index, "]:");
    PrintFunction(1, &tables.functions(index));
  }
  Print(0, tables.strings_size(), " strings");
  for (int index = 0; index < tables.strings_size(); ++index) {
    Print(0, "string[", index, "]: ", Printable(tables.strings(index)));
  }
  Print(0, "drop_frames: ", Text(tables.drop_frames_text()));
  Print(0, "keep_frames: ", Text(tables.keep_frames_text()));
  Print(0, "time_nanos: ", tables.time_nanos());
  Print(0, "duration_nanos: ", tables.duration_nanos());
  Print(0, "period_type: ", Describe(tables.period_type()));
  Print(0, "period: ", tables.period());
  for (int index = 0; index < tables.comments_text_size(); ++index) {
    Print(0, "comment[", index, "] = ", Text(tables.comments_text(index)));
  }
  Print(0, "default_sample_type: ", tables.default_sample_type_text());
  Print(0, "} // Profile\n");
  out_.Flush();
}

std::string Listing::Text(uint64_t index) const { return Printable(file_.Text(index)); }

std::string Listing::Describe(const ValueType& type) const {
  return absl::StrCat("ValueType(typeID=", type.type_text(), ", unitID=", type.unit_text(),
                      ", type=", Text(type.type_text()), ", unit=", Text(type.unit_text()), ")");
}

void Listing::PrintMapping(size_t depth, const Mapping* mapping) {
  if (mapping == nullptr) return;
  Print(depth, "id: ", mapping->id());
  Print(depth, "memory_start: ", absl::Hex(mapping->start()));
  Print(depth, "memory_limit: ", absl::Hex(mapping->limit()));
  Print(depth, "file_offset: ", absl::Hex(mapping->file_offset()));
  Print(depth, "filename: ", Text(mapping->file_text()), "(", mapping->file_text(), ")");
  Print(depth, "build_id: ", Text(mapping->build_id_text()), "(", mapping->build_id_text(), ")");
  Print(depth, "has_functions: ", Truth(mapping->has_functions()));
  Print(depth, "has_filenames: ", Truth(mapping->has_filenames()));
  Print(depth, "has_line_numbers: ", Truth(mapping->has_line_numbers()));
  Print(depth, "has_inline_frames: ", Truth(mapping->has_inline_frames()));
}

void Listing::PrintLocation(size_t depth, const Location* location) {
  if (location == nullptr) return;
  Print(depth, "id: ", location->id());
  Print(depth, "mapping_id: ", location->mapping_id());
  PrintMapping(depth + 1, file_.FindMapping(location->mapping_id()));
  Print(depth, "address: ", absl::Hex(location->address()));
  for (int index = 0; index < location->lines_size(); ++index) {
    const Line& line = location->lines(index);
    Print(depth, "line[", index, "]:");
    Print(depth + 1, "function_id: ", line.function_id());
    PrintFunction(depth + 2, file_.FindFunction(line.function_id()));
    Print(depth + 1, "line: ", line.number());
  }
}

void Listing::PrintFunction(size_t depth, const Function* function) {
  if (function == nullptr) return;
  Print(depth, "id: ", function->id());
  Print(depth, "name: ", Text(function->name_text()));
  Print(depth, "system_name: ", Text(function->system_name_text()));
  Print(depth, "filename: ", Text(function->file_text()));
  Print(depth, "start_line: ", function->start_line());
}

}  // namespace tracemill::pprof
