#include "symbols/dex.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/byte_reader.h"
#include "base/bytes.h"

namespace tracemill {
namespace {

constexpr uint32_t kHeaderSize = 0x70;
constexpr uint32_t kEndianTag = 0x12345678;
constexpr size_t kMaxNameSize = 4096;
// Methods share the names of their classes, and each has a copy.
constexpr uint64_t kMaxNameBytesPerByte = 16;

enum Field : uint8_t {
  kFileSizeField = 0x20,
  kEndianField = 0x28,
  kStringsField = 0x38,
  kTypesField = 0x40,
  kMethodsField = 0x58,
  kClassesField = 0x60,
  kDataOffsetField = 0x6c,
  kHeaderOffsetField = 0x74,  // From version 41.
};

class DexFile {
 public:
  DexFile(Bytes container, uint64_t start)
      : header_(BytesFrom(container, start)), is_compact_(AsText(header_).starts_with("cdex")) {
    // From version 41 files are joined, and offsets count from the first.
    const bool is_joined = !is_compact_ && AsText(header_).substr(4, 3) >= "041";
    if (is_joined) start -= ReadField<uint32_t>(header_, kHeaderOffsetField);
    file_ = BytesFrom(container, start);
    data_start_ = start + (is_compact_ ? ReadField<uint32_t>(header_, kDataOffsetField) : 0);
    data_ = BytesFrom(container, data_start_);
    name_room_ = std::min<uint64_t>(kMaxNameBytesPerByte * container.size(), 256 << 20);
  }

  bool AddMethods(uint64_t base, SymbolTable& table) {
    constexpr size_t kClassSize = 32;
    constexpr size_t kMembersField = 24;
    const auto count = ReadField<uint32_t>(header_, kClassesField);
    ByteReader classes(Entry(kClassesField, 0, kClassSize));
    for (uint32_t i = 0; i < count; ++i) {
      const auto members = ReadField<uint32_t>(classes.Take(kClassSize), kMembersField);
      if (!classes.ok()) return false;
      if (members != 0 && !AddClass(ByteReader(BytesFrom(data_, members)), base, table))
        return false;
    }
    return true;
  }

 private:
  // A header has the count and then the offset of each table.
  Bytes Entry(Field table, uint64_t index, size_t size) const {
    if (index >= ReadField<uint32_t>(header_, table)) return {};
    return BytesFrom(file_, ReadField<uint32_t>(header_, table + 4) + (index * size));
  }

  std::string_view String(uint64_t index) const {
    const Bytes entry = Entry(kStringsField, index, 4);
    if (entry.empty()) return {};
    const Bytes text = BytesFrom(data_, ReadField<uint32_t>(entry, 0));
    ByteReader in(text.first(std::min(text.size(), kMaxNameSize)));
    in.ReadUleb();  // Its length in UTF-16.
    return in.ReadCString();
  }

  // Empty if the tables are damaged.
  std::string MethodName(uint64_t index) const {
    const Bytes method = Entry(kMethodsField, index, 8);
    const Bytes type = Entry(kTypesField, ReadField<uint16_t>(method, 0), 4);
    std::string_view descriptor = String(ReadField<uint32_t>(type, 0));
    const std::string_view name = String(ReadField<uint32_t>(method, 4));
    if (method.empty() || type.empty() || name.empty() || !absl::ConsumePrefix(&descriptor, "L") ||
        !absl::ConsumeSuffix(&descriptor, ";")) {
      return {};
    }
    std::string qualified = absl::StrCat(descriptor, ".", name);
    std::ranges::replace(qualified, '/', '.');
    return qualified;
  }

  // Where the instructions of the code item at `offset` are in the data.
  Symbol Instructions(uint64_t offset) const {
    if (!is_compact_) return {offset + 16, 2 * uint64_t{ReadField<uint32_t>(data_, offset + 12)}};
    // The count has 11 bits. A flag says that more of it stands before the item.
    const auto count_and_flags = ReadField<uint16_t>(data_, offset + 2);
    uint64_t units = count_and_flags >> 5;
    if ((count_and_flags & 0x10) != 0) {
      units += ReadField<uint16_t>(data_, offset - 2);
      units += uint64_t{ReadField<uint16_t>(data_, offset - 4)} << 16;
    }
    return {offset + 4, 2 * units};
  }

  bool AddClass(ByteReader in, uint64_t base, SymbolTable& table) {
    uint64_t fields = in.ReadUleb();
    fields += in.ReadUleb();
    const uint64_t direct_methods = in.ReadUleb();
    const uint64_t virtual_methods = in.ReadUleb();
    for (; fields > 0 && Spend(in, 1); --fields) {
      in.ReadUleb();
      in.ReadUleb();
    }
    for (uint64_t left : {direct_methods, virtual_methods}) {
      for (uint64_t index = 0; left > 0 && Spend(in, 1); --left) {
        index += in.ReadUleb();
        in.ReadUleb();  // Access flags.
        const uint64_t item = in.ReadUleb();
        if (item == 0) continue;
        const Symbol code = Instructions(item);
        const std::string name = MethodName(index);
        if (name.empty() || BytesFrom(data_, code.start).size() < code.size) in.Invalidate();
        if (Spend(in, name.size()) && code.size != 0) {
          table.Add(base + data_start_ + code.start, code.size, name);
        }
      }
    }
    return in.ok();
  }

  // Bounds the work, as classes could all point at one long list of members.
  bool Spend(ByteReader& in, uint64_t bytes) {
    if (bytes > name_room_) in.Invalidate();
    if (in.ok()) name_room_ -= bytes;
    return in.ok();
  }

  Bytes header_;
  bool is_compact_;
  Bytes file_;  // What the offsets of tables count from.
  Bytes data_;  // What all other offsets count from.
  uint64_t data_start_;
  uint64_t name_room_;
};

}  // namespace

bool IsDex(Bytes head) {
  return (AsText(head).starts_with("dex\n0") || AsText(head).starts_with("cdex0")) &&
         head.size() >= kHeaderSize && ReadField<uint32_t>(head, kEndianField) == kEndianTag;
}

bool IsVdex(Bytes head) { return AsText(head).starts_with("vdex0"); }

// The header of a .vdex changes with most releases of Android, but the files within are aligned.
std::vector<uint64_t> FindDexFiles(Bytes container) {
  std::vector<uint64_t> starts;
  for (uint64_t at = 0; at < container.size(); at += 4) {
    const Bytes rest = BytesFrom(container, at);
    if (!IsDex(rest)) continue;
    starts.push_back(at);
    at += (std::max(ReadField<uint32_t>(rest, kFileSizeField), kHeaderSize) & ~3U) - 4;
  }
  return starts;
}

Status AddDexMethods(Bytes container, uint64_t start, uint64_t base, SymbolTable& table) {
  if (IsDex(BytesFrom(container, start)) && DexFile(container, start).AddMethods(base, table))
    return Ok();
  return Fail("its DEX tables are damaged or cut short", "");
}

}  // namespace tracemill
