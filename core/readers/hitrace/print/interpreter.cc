#include "readers/hitrace/print/interpreter.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "readers/hitrace/print/line_buffer.h"

namespace tracemill::hitrace {
namespace {

uint32_t BeginOf(uint64_t range) { return static_cast<uint32_t>(range); }
uint32_t EndOf(uint64_t range) { return static_cast<uint32_t>(range >> 32); }

uint64_t LoadFromShort(Bytes record, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, &record[offset], record.size() - offset);
  return word;
}

// It takes a whole word that holds the integer, so as not to branch on the size.
[[gnu::always_inline]] inline uint64_t Load(Bytes record, uint64_t offset, IntType type) {
  if (offset > record.size() || record.size() - offset < type.size) [[unlikely]]
    return 0;
  const auto at = static_cast<size_t>(offset);
  if (record.size() < sizeof(uint64_t)) [[unlikely]]
    return type.Wrap(LoadFromShort(record, at));
  const size_t word_at = std::min(at, record.size() - sizeof(uint64_t));
  return type.Wrap(LoadUnchecked<uint64_t>(record.data() + word_at) >> (8 * (at - word_at)));
}

// From the range's begin to the end of the record, as a C pointer would reach.
Bytes From(Bytes record, uint64_t range) {
  return record.subspan(std::min<size_t>(BeginOf(range), record.size()));
}

Bytes Within(Bytes record, uint64_t range) {
  return From(record.first(std::min<size_t>(EndOf(range), record.size())), range);
}

// Returns whether it is printable ASCII.
[[gnu::always_inline]] inline bool PrintString(std::string_view text, LineBuffer& out) {
  size_t size = scan::FindUnusual(text);
  const bool is_plain = size == text.size() || text[size] == '\0';
  if (!is_plain) [[unlikely]]
    size = text.substr(0, text.find('\0')).size();
  out.Add({text.data(), size});
  return is_plain;
}

void PrintAddress(uint64_t address, LineBuffer& out) {
  out.Add("0x");
  out.AddHex(address);
}

void PrintSymbolic(std::span<const NamedValue> table, uint64_t value, LineBuffer& out) {
  const auto found = std::ranges::find(table, value, &NamedValue::value);
  if (found == table.end()) return PrintAddress(value, out);
  out.Add(found->name);
}

void PrintFlags(std::span<const NamedValue> table, std::string_view separator, uint64_t value,
                LineBuffer& out) {
  std::string_view before;
  for (const auto& [mask, name] : table) {
    if (value == 0) return;
    if ((value & mask) != mask) continue;
    value &= ~mask;
    out.Add(std::exchange(before, separator));
    out.Add(name);
  }
  if (value == 0) return;
  out.Add(before);
  PrintAddress(value, out);
}

void PrintBytes(Bytes bytes, uint64_t count, char separator, LineBuffer& out) {
  if (static_cast<int64_t>(count) < 0) return;
  for (size_t index = 0; index < std::min<uint64_t>(count, bytes.size()) && out.room() > 0;
       ++index) {
    if (index > 0 && separator != 0) out.Add(separator);
    out.AddInteger(Raw(bytes[index]), false, 16, {.precision = 2});
  }
}

void PrintArray(Bytes bytes, uint64_t count, uint64_t size, LineBuffer& out) {
  const IntType type{.size = static_cast<uint8_t>(IsIntSize(size) ? size : 1), .is_signed = false};
  count = static_cast<int64_t>(count) < 0 ? 0 : std::min<uint64_t>(count, bytes.size() / type.size);
  out.Add('{');
  for (uint64_t index = 0; index < count && out.room() > 0; ++index) {
    if (index > 0) out.Add(',');
    PrintAddress(Load(bytes, index * type.size, type), out);
  }
  out.Add('}');
}

void PrintBitmask(Bytes bytes, LineBuffer& out) {
  for (size_t word = bytes.size() / 4; word > 0 && out.room() > 0; --word) {
    out.AddInteger(ReadField<uint32_t>(bytes, 4 * (word - 1)), false, 16, {.precision = 8});
    if (word > 1) out.Add(',');
  }
}

// HongMeng's next_info: the affinity, then the load, group, restriction, expel mask and two more.
void PrintSchedInfo(Bytes bytes, bool has_all, LineBuffer& out) {
  out.AddHex(ReadField<uint32_t>(bytes, 0));
  auto packed = ReadField<uint32_t>(bytes, 4);
  constexpr int kWidths[] = {10, 2, 1, 3, 5, 7};
  uint64_t scale = 2;
  for (const int width : std::span(kWidths).first(has_all ? 6 : 4)) {
    out.Add(',');
    out.AddDecimal((packed & ((1U << width) - 1)) * std::exchange(scale, 1));
    packed >>= width;
  }
}

void PrintSymbol(const KernelTables& kernel, uint64_t address, bool with_offset, LineBuffer& out) {
  const std::optional<Symbol> symbol = kernel.symbols.Find(address);
  if (!symbol) return PrintAddress(address, out);
  out.Add(symbol->name);
  if (!with_offset) return;
  out.Add('+');
  PrintAddress(address - symbol->start, out);
}

void PrintKernelString(const KernelTables& kernel, uint64_t address, LineBuffer& out) {
  if (address == 0) return out.Add("(null)");
  const auto found = kernel.strings.find(address);
  if (found == kernel.strings.end()) return PrintAddress(address, out);
  out.Add(found->second);
}

void PrintThreadName(const KernelTables& kernel, uint64_t tid, uint32_t cpu, LineBuffer& out) {
  if (tid == 0) {
    out.Add("tppmgr-idle-");
    return out.AddDecimal(cpu);
  }
  const auto found = kernel.thread_names.find(static_cast<int32_t>(tid));
  out.Add(found == kernel.thread_names.end() ? kUnknownThreadName : found->second);
}

LineBuffer::Column ColumnOf(const uint64_t* width_and_precision, uint32_t style) {
  return {.width = static_cast<int32_t>(width_and_precision[0]),
          .precision = static_cast<int32_t>(width_and_precision[1]),
          .style = style};
}

}  // namespace

size_t Interpreter::Run(const Program& program, Bytes record, uint32_t cpu, std::span<char> room,
                        std::span<EventField> fields) {
  LineBuffer out(room);
  bool is_plain = program.is_plain;
  EventField* field = fields.data();
  size_t given = 0;  // Of the text.
  // A blank follows each, so that no character can span two.
  const auto give_text = [&] [[gnu::always_inline]] (uint32_t key) {
    *field++ = {.key = StringId{key}, .text = {room.data() + given, out.size() - given}};
    out.Add(' ');
    given = out.size();
  };
  const auto give_number = [&] [[gnu::always_inline]] (uint32_t key, uint64_t number,
                                                       bool is_signed) {
    if (is_signed || number <= INT64_MAX) [[likely]] {
      *field++ = {.key = StringId{key}, .is_number = true, .number = static_cast<int64_t>(number)};
    } else {
      out.AddDecimal(number);
      give_text(key);
    }
  };
  uint64_t* top = stack_.data();  // The first free place.
  const Code& code = fields.empty() ? program.code : program.field_code;
  const Instruction* const end = code.data() + code.size();
  for (const Instruction* at = code.data(); at != end; ++at) {
    const auto& [op, type, size, value] = *at;
    switch (op) {
      case Op::kConstant:
        *top++ = value;
        break;
      case Op::kField:
        *top++ = Load(record, value, type);
        break;
      case Op::kDynamicRange: {
        const uint64_t location = Load(record, value, {.size = 4, .is_signed = false});
        const uint64_t begin = (location & 0xffff) + size;
        *top++ = (begin + (location >> 16)) << 32 | begin;
        break;
      }
      case Op::kElement:
        --top;
        top[-1] = Load(record, BeginOf(top[-1]) + (top[0] * type.size), type);
        break;
      case Op::kCharacter:
        top[-1] = top[-1] < size
                      ? static_cast<uint8_t>(program.text[static_cast<size_t>(value + top[-1])])
                      : 0;
        break;
      case Op::kAdvance:
        --top;
        top[-1] = uint64_t{EndOf(top[-1])} << 32 | BeginOf(top[-1] + (top[0] * type.size));
        break;
      case Op::kConvert:
        top[-1] = type.Wrap(top[-1]);
        break;
      case Op::kJump:
        at += size;
        break;
      case Op::kJumpIfZero:
        if (*--top == 0) at += size;
        break;
      case Op::kPrintText:
        out.Add({program.text.data() + value, size});
        break;
      case Op::kPrintString:
        is_plain &= PrintString(AsText(Within(record, *--top)), out);
        break;
      case Op::kPrintFixedString:
        is_plain &= PrintString(AsText(Within(record, value)), out);
        break;
      case Op::kPrintStringAt:
        is_plain &= PrintString(AsText(From(record, Load(record, value, type))), out);
        break;
      case Op::kPrintKernelString:
        PrintKernelString(kernel_, *--top, out);
        is_plain = false;
        break;
      case Op::kPrintCharacter:
        out.Add(static_cast<char>(*--top));
        is_plain = false;
        break;
      case Op::kPrintDecimal:
        out.AddDecimal(type.Wrap(*--top), type.is_signed);
        break;
      case Op::kPrintHex:
        out.AddHex(type.Wrap(*--top));
        break;
      case Op::kPrintInteger:
        top -= 3;
        out.AddInteger(type.Wrap(top[2]), type.is_signed, static_cast<int>(value),
                       ColumnOf(top, size));
        break;
      case Op::kPrintSymbol:
        PrintSymbol(kernel_, *--top, value == 1, out);
        is_plain = false;
        break;
      case Op::kPrintSymbolic:
        PrintSymbolic({program.names.data() + value, size}, *--top, out);
        break;
      case Op::kPrintFlags:
        PrintFlags({program.names.data() + value, size},
                   program.names[static_cast<size_t>(value - 1)].name, *--top, out);
        break;
      case Op::kPrintBytes:
        top -= 2;
        PrintBytes(From(record, top[0]), top[1], static_cast<char>(value), out);
        break;
      case Op::kPrintArray:
        top -= 3;
        PrintArray(From(record, top[0]), top[1], top[2], out);
        break;
      case Op::kPrintBitmask:
        PrintBitmask(Within(record, *--top), out);
        break;
      case Op::kPrintThreadName:
        PrintThreadName(kernel_, *--top, cpu, out);
        is_plain = false;
        break;
      case Op::kPrintSchedInfo:
        PrintSchedInfo(From(record, *--top), value == 1, out);
        break;
      case Op::kStartColumn:
        *top++ = out.size();
        break;
      case Op::kEndColumn:
        top -= 3;
        out.FitSince(static_cast<size_t>(top[2]), ColumnOf(top, size));
        break;
      case Op::kGiveText:
        give_text(size);
        break;
      case Op::kGiveNumber:
        give_number(size, type.Wrap(*--top), type.is_signed);
        break;
      case Op::kGiveField:
        give_number(size, Load(record, value, type), type.is_signed);
        break;
      case Op::kEqual:
        --top;
        top[-1] = type.Wrap(top[-1] ^ top[0]) == 0 ? 1 : 0;
        break;
      default:
        --top;
        top[-1] = Calculate(op, type, top[-1], top[0]);
        break;
    }
  }
  was_plain_ = is_plain;
  return out.size();
}

}  // namespace tracemill::hitrace
