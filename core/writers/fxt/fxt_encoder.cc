#include "writers/fxt/fxt_encoder.h"

#include "base/scan.h"
#include "base/text.h"

namespace tracemill {
namespace {

constexpr uint64_t kMagic = 0x0016547846040010;
constexpr size_t kMaxRecordWords = 4095;
constexpr uint64_t kInlineText = 0x8000;

enum RecordType : uint8_t {
  kMetadataRecord = 0,
  kInitializationRecord = 1,
  kStringRecord = 2,
  kThreadRecord = 3,
  kKernelObjectRecord = 7,
  kSchedulingRecord = 8,
};

enum ArgumentType : uint8_t {
  kInt32 = 1,
  kUint32 = 2,
  kInt64 = 3,
  kUint64 = 4,
  kString = 6,
  kKoid = 8,
};

uint64_t Koid(int32_t id) { return static_cast<uint32_t>(id); }
uint64_t KeyOf(FxtThread thread) { return Koid(thread.pid) << 32 | Koid(thread.tid); }
size_t WordsFor(size_t bytes) { return (bytes + 7) / 8; }

bool HasLastWord(FxtEventKind kind) {
  return kind != FxtEventKind::kInstant && kind != FxtEventKind::kBegin &&
         kind != FxtEventKind::kEnd;
}

// Whether `name` is worth writing, in which case it replaces `known`.
bool IsNewName(std::string& known, std::string_view name) {
  if (name.empty() || name == known) return false;
  known = name;
  return true;
}

}  // namespace

// Gathers a record aside, since the strings that it refers to must be written before it.
class FxtEncoder::Record {
 public:
  explicit Record(FxtEncoder& encoder) : encoder_(encoder), words_(encoder.record_.data()) {
    encoder.MakeRoomForStrings();
  }

  void AddWord(uint64_t word) { words_[size_++] = word; }

  // Returns its reference.
  [[gnu::always_inline]] uint64_t AddText(const FxtText& text) {
    const auto* const id = std::get_if<StringId>(&text);
    return id != nullptr ? encoder_.Reference(*id) : AddInline(std::get<std::string_view>(text));
  }

  // Returns their count.
  [[gnu::always_inline]] uint64_t AddArguments(Arguments arguments) {
    arguments = arguments.first(std::min(arguments.size(), kMaxArguments));
    for (const FxtArgument& argument : arguments) {
      const size_t start = size_++;
      const uint64_t name = AddText(argument.name);
      // A visit is an indirect call, and most values are of this type.
      const auto* const number = std::get_if<int64_t>(&argument.value);
      const uint64_t value =
          number != nullptr
              ? AddValue(*number)
              : std::visit([this](auto held) { return AddValue(held); }, argument.value);
      words_[start] = value | (size_ - start) << 4 | name << 16;
    }
    return arguments.size();
  }

  [[gnu::always_inline]] void Write(uint64_t header) {
    words_[0] = header | size_ << 4;
    const std::string_view bytes = AsText(std::as_bytes(std::span(words_, size_)));
    encoder_.out_.Commit(scan::Copy(encoder_.out_.Reserve(bytes.size()), bytes));
  }

 private:
  // What a record can need besides its text.
  static constexpr size_t kSpareWords = 8 + 2 * kMaxArguments;

  uint64_t AddInline(std::string_view text) {
    if (scan::FindUnusual(text) < text.size() && !IsValidUtf8(text)) [[unlikely]]
      return AddValidText(ValidUtf8(text));
    return AddValidText(text);
  }

  uint64_t AddValidText(std::string_view text) {
    const size_t room = std::min(kMaxTextSize, 8 * text_words_left_);
    if (text.size() > room) text = CutUtf8(text, room);
    if (text.empty()) return 0;
    const size_t words = WordsFor(text.size());
    words_[size_ + words - 1] = 0;
    scan::Copy(reinterpret_cast<char*>(words_ + size_), text);
    size_ += words;
    text_words_left_ -= words;
    return kInlineText | text.size();
  }

  // Each returns the bits that it adds to the argument's first word.
  uint64_t AddValue(int64_t value) {
    const auto bits = static_cast<uint64_t>(value);
    return value == static_cast<int32_t>(value) ? kInt32 | bits << 32 : AddWide(kInt64, bits);
  }
  uint64_t AddValue(uint64_t value) {
    return value >> 32 == 0 ? kUint32 | value << 32 : AddWide(kUint64, value);
  }
  uint64_t AddValue(const FxtText& text) { return kString | AddText(text) << 32; }

  uint64_t AddWide(ArgumentType type, uint64_t bits) {
    AddWord(bits);
    return type;
  }

  FxtEncoder& encoder_;
  uint64_t* words_;
  size_t size_ = 1;
  size_t text_words_left_ = kMaxRecordWords - kSpareWords;
};

FxtEncoder::FxtEncoder(Sink& sink, Model& model)
    : model_(model),
      out_(sink),
      incoming_weight_(model.strings.Intern("incoming_weight")),
      outgoing_weight_(model.strings.Intern("outgoing_weight")),
      waker_(model.strings.Intern("waker")),
      tracks_(model),
      record_(kMaxRecordWords) {
  constexpr std::string_view kProviderName = "tracemill";
  constexpr uint64_t kProviderInfo = 1;
  constexpr uint64_t kProviderId = 1;
  constexpr uint64_t kTicksPerSecond = 1'000'000'000;

  out_.Put(kMagic);
  Record provider(*this);
  provider.AddText(kProviderName);
  provider.Write(kMetadataRecord | kProviderInfo << 16 | kProviderId << 20 |
                 uint64_t{kProviderName.size()} << 52);
  Put(std::array<uint64_t, 2>{kInitializationRecord | 2U << 4, kTicksPerSecond});
}

FxtThread FxtEncoder::Introduce(ThreadId thread) {
  if (Raw(thread) >= shown_.size()) shown_.resize(model_.threads.size());
  Shown& shown = shown_[Raw(thread)];
  if (!shown.is_named) {
    shown = {.thread = {model_.threads[thread].pid, tracks_.ShownTid(thread)}, .is_named = true};
    NameProcess(shown.thread.pid, model_.strings[model_.threads[thread].process_name]);
    NameThread(shown.thread, tracks_.ShownName(thread));
  }
  return shown.thread;
}

void FxtEncoder::NameProcess(int32_t pid, std::string_view name) {
  constexpr uint64_t kProcessObject = 1;
  if (!IsNewName(process_names_[pid], name)) return;
  Record record(*this);
  record.AddWord(Koid(pid));
  const uint64_t reference = record.AddText(name);
  record.Write(kKernelObjectRecord | kProcessObject << 16 | reference << 24);
}

void FxtEncoder::NameThread(FxtThread thread, std::string_view name) {
  constexpr uint64_t kThreadObject = 2;
  if (!IsNewName(thread_names_[KeyOf(thread)], name)) return;
  Record record(*this);
  record.AddWord(Koid(thread.tid));
  const uint64_t reference = record.AddText(name);
  const uint64_t process = Reference(model_.strings.Intern("process"));
  record.AddWord(kKoid | 2U << 4 | process << 16);
  record.AddWord(Koid(thread.pid));
  record.Write(kKernelObjectRecord | kThreadObject << 16 | reference << 24 | uint64_t{1} << 40);
}

void FxtEncoder::Write(const FxtEvent& event, Arguments arguments) {
  UseThread(event.thread);
  Record record(*this);
  record.AddWord(Ticks(event.time));
  const uint64_t category = record.AddText(event.category);
  const uint64_t name = record.AddText(event.name);
  const uint64_t count = record.AddArguments(arguments);
  if (HasLastWord(event.kind)) record.AddWord(event.id);
  record.Write(SliceHeader(event.kind, 0) | count << 20 | category << 32 | name << 48);
}

void FxtEncoder::Write(const FxtContextSwitch& change) {
  constexpr uint64_t kContextSwitch = 1;
  constexpr int32_t kIdleWeight = INT32_MIN;
  const auto weight = [this](StringId name, int32_t tid, int32_t priority) {
    const auto bits = static_cast<uint32_t>(tid == 0 ? kIdleWeight : priority);
    return kInt32 | 1U << 4 | uint64_t{Reference(name)} << 16 | uint64_t{bits} << 32;
  };
  has_events_ = true;
  MakeRoomForStrings();
  Put(std::array{kSchedulingRecord | 6U << 4 | 2U << 16 | uint64_t{change.cpu & 0xffff} << 20 |
                     uint64_t{Raw(change.outgoing_state)} << 36 | kContextSwitch << 60,
                 Ticks(change.time), Koid(change.outgoing_tid), Koid(change.incoming_tid),
                 weight(incoming_weight_, change.incoming_tid, change.incoming_priority),
                 weight(outgoing_weight_, change.outgoing_tid, change.outgoing_priority)});
}

void FxtEncoder::WriteWakeup(Nanoseconds time, uint32_t cpu, int32_t tid, int32_t waker) {
  constexpr uint64_t kWakeup = 2;
  has_events_ = true;
  const uint64_t header = kSchedulingRecord | uint64_t{cpu & 0xffff} << 20 | kWakeup << 60;
  // The format has no waker where that is the idle thread.
  if (waker == 0) return Put(std::array{header | 3U << 4, Ticks(time), Koid(tid)});
  Put(std::array{header | 5U << 4 | 1U << 16, Ticks(time), Koid(tid),
                 kKoid | 2U << 4 | uint64_t{LoneReference(waker_)} << 16, Koid(waker)});
}

void FxtEncoder::WriteCounter(const FxtEvent& event, StringId argument, int64_t value) {
  const auto* const name = std::get_if<StringId>(&event.name);
  if (name == nullptr || value != static_cast<int32_t>(value)) [[unlikely]] {
    const FxtArgument wide{argument, value};
    return Write(event, {&wide, 1});
  }
  UseThread(event.thread);
  MakeRoomForStrings();
  Put(std::array{
      SliceHeader(event.kind, 4) | 1U << 20 | uint64_t{Reference(*name)} << 48, Ticks(event.time),
      kInt32 | 1U << 4 | uint64_t{Reference(argument)} << 16 | static_cast<uint64_t>(value) << 32,
      event.id});
}

uint8_t FxtEncoder::AddThread(FxtThread thread) {
  has_events_ = true;
  const uint64_t reference = 1 + (threads_added_++ % kMaxThreadReference);
  referenced_threads_[static_cast<size_t>(reference)] = thread;
  Put(std::array{kThreadRecord | 3U << 4 | reference << 16, Koid(thread.pid), Koid(thread.tid)});
  return static_cast<uint8_t>(reference);
}

void FxtEncoder::ForgetStrings() {
  for (const StringId text : referenced_strings_) string_references_[Raw(text)] = 0;
  referenced_strings_.clear();
}

uint16_t FxtEncoder::AddString(StringId text) {
  if (Raw(text) >= string_references_.size()) string_references_.resize(model_.strings.size());
  referenced_strings_.push_back(text);
  const auto reference = static_cast<uint16_t>(referenced_strings_.size());

  constexpr std::string_view kPadding("\0\0\0\0\0\0\0", 7);
  const std::string printable = Printable(model_.strings[text]);
  const std::string_view kept = CutUtf8(printable, kMaxTextSize);
  const uint64_t words = WordsFor(kept.size());
  out_.Put(kStringRecord | (1 + words) << 4 | uint64_t{reference} << 16 |
           uint64_t{kept.size()} << 32);
  out_.Append(kept);
  out_.Append(kPadding.substr(0, 8 * WordsFor(kept.size()) - kept.size()));
  return string_references_[Raw(text)] = reference;
}

}  // namespace tracemill
