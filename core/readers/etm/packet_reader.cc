#include "readers/etm/packet_reader.h"

#include <bit>

namespace tracemill::etm {
namespace {

constexpr unsigned kMostAtomsInAPacket = 24;
constexpr size_t kZerosInSync = 11;
constexpr uint8_t kEndOfSync = 0x80;
constexpr uint8_t kIgnore = 0x70;

// By header: the atoms in the low 24 bits, and their number above. 0 for any other packet.
constexpr std::array<uint32_t, 256> kAtoms = [] {
  std::array<uint32_t, 256> table{};
  const auto set = [&table](unsigned header, uint32_t atoms, uint32_t count) {
    table[header] = atoms | count << kMostAtomsInAPacket;
  };
  for (unsigned atoms = 0; atoms < 2; ++atoms) set(0xf6 | atoms, atoms, 1);
  for (unsigned atoms = 0; atoms < 4; ++atoms) set(0xd8 | atoms, atoms, 2);
  for (unsigned atoms = 0; atoms < 8; ++atoms) set(0xf8 | atoms, atoms, 3);
  set(0xdc, 0b1110, 4);
  set(0xdd, 0b0000, 4);
  set(0xde, 0b1010, 4);
  set(0xdf, 0b0101, 4);
  set(0xf5, 0b11110, 5);
  set(0xd5, 0b00000, 5);
  set(0xd6, 0b01010, 5);
  set(0xd7, 0b10101, 5);
  for (unsigned count = 4; count <= kMostAtomsInAPacket; ++count) {
    set(0xc0 + count - 4, (1U << count) - 1, count);
    set(0xe0 + count - 4, (1U << (count - 1)) - 1, count);
  }
  return table;
}();

// The low four bits of an address packet's header. 0 to 2 repeat an earlier address.
enum AddressForm : uint8_t {
  kShort = 5,
  kShortThumb = 6,
  kLong32 = 10,
  kLong32Thumb = 11,
  kLong64 = 13,
  kLong64Thumb = 14,
};

constexpr bool IsAddress(uint8_t header) {
  return header >> 4 == 9 && (0b0110'1100'0110'0111 >> (header & 15) & 1) != 0;
}

// By the low four bits of the header.
constexpr std::array<uint8_t, 10> kSourceAddressForms = {
    0, 1, 2, 0, kShort, kShortThumb, kLong32, kLong32Thumb, kLong64, kLong64Thumb};

constexpr uint64_t ReplaceLow(uint64_t old, uint64_t low, unsigned bits) {
  return old >> bits << bits | low;
}

// False if the field is longer than any that a trace unit writes.
bool SkipField(ByteReader& in) {
  for (int size = 0; size < 5; ++size) {
    if (in.Read<uint8_t>() < 0x80) return true;
  }
  return false;
}

uint32_t ReadId(ByteReader& in, size_t size) {
  uint32_t id = 0;
  for (size_t index = 0; index < size; ++index) id |= uint32_t{in.Read<uint8_t>()} << 8 * index;
  return id;
}

}  // namespace

std::span<const Packet> PacketReader::Read(Bytes bytes, std::vector<Packet>& room) {
  if (!unread_.empty()) {
    unread_.insert(unread_.end(), bytes.begin(), bytes.end());
    bytes = unread_;
  }
  // No byte gives more than one packet.
  if (room.size() < bytes.size()) room.resize(bytes.size());
  room_ = room;
  count_ = 0;
  do {
    if (!is_synced_) bytes = FindSync(bytes);
    if (is_synced_) bytes = ReadSynced(bytes);
  } while (!is_synced_ && !bytes.empty());
  if (!unread_.empty() || !bytes.empty()) unread_ = std::vector(bytes.begin(), bytes.end());
  return room_.first(count_);
}

[[gnu::always_inline]] inline uint64_t PacketReader::ReadAddress(unsigned form,
                                                                 ByteReader& in) const {
  if (form < addresses_.size()) return addresses_[form];
  const uint64_t last = addresses_[0];
  const bool is_thumb = form == kShortThumb || form == kLong32Thumb || form == kLong64Thumb;
  const unsigned shift = is_thumb ? 1 : 2;
  if (form <= kShortThumb) {
    const uint32_t first = in.Read<uint8_t>();
    const uint32_t low = (first & 0x7f) << shift | uint32_t{is_thumb};
    if (first < 0x80) return ReplaceLow(last, low, shift + 7);
    return ReplaceLow(last, uint32_t{in.Read<uint8_t>()} << (shift + 7) | low, shift + 15);
  }
  const auto word = in.Read<uint32_t>();
  const uint32_t middle = is_thumb ? word & 0xff00 : (word & 0x7f00) << 1;
  const uint32_t low = (word & 0xffff'0000) | middle | (word & 0x7f) << shift | uint32_t{is_thumb};
  if (form >= kLong64) return uint64_t{in.Read<uint32_t>()} << 32 | low;
  return is_64_bit_ ? ReplaceLow(last, low, 32) : low;
}

// Returns what follows the last whole packet, or the point where sync was given up.
Bytes PacketReader::ReadSynced(Bytes bytes) {
  ByteReader in(bytes);
  uint64_t atoms = 0;
  uint8_t count = 0;
  const auto add = [&](PacketKind kind, uint64_t value) {
    Add({.atoms = atoms, .value = value, .atom_count = count, .kind = kind});
    atoms = 0;
    count = 0;
  };
  while (!(bytes = in.rest()).empty()) {
    const auto header = in.Read<uint8_t>();
    if (const uint32_t entry = kAtoms[header]; entry != 0) {
      atoms |= uint64_t{entry & ((1U << kMostAtomsInAPacket) - 1)} << count;
      count += entry >> kMostAtomsInAPacket;
      if (count > Packet::kMaxAtoms - kMostAtomsInAPacket) add(PacketKind::kAtomsOnly, 0);
    } else if (IsAddress(header) && !exception_) [[likely]] {
      const uint64_t address = ReadAddress(header & 15, in);
      if (!in.ok()) break;
      Remember(address);
      add(PacketKind::kAddress, address);
    } else {
      if (count > 0) add(PacketKind::kAtomsOnly, 0);
      ByteReader other = in;  // Lets `in` stay in registers.
      const bool is_valid = ReadOther(header, other);
      if (!other.ok()) break;
      if (!is_valid) {
        ++tally_.bad_packets;
        Lose();
      }
      if (!is_synced_) return other.rest();
      in = other;
    }
  }
  if (count > 0) add(PacketKind::kAtomsOnly, 0);
  return bytes;
}

Bytes PacketReader::FindSync(Bytes bytes) {
  ByteReader in(bytes);
  while (!in.empty()) {
    const auto byte = in.Read<uint8_t>();
    if (byte == 0) {
      ++zeros_;
    } else if (std::exchange(zeros_, 0) >= kZerosInSync && byte == kEndOfSync) {
      is_synced_ = true;
      has_told_loss_ = false;
      break;
    } else if (byte != kIgnore) {
      ++tally_.unsynced_bytes;
      Lose();
    }
  }
  return in.rest();
}

// False for a packet that cannot be. One that is not whole changes nothing, and leaves `in` not ok.
bool PacketReader::ReadOther(uint8_t header, ByteReader& in) {
  if (IsAddress(header)) {
    if (const uint64_t address = ReadAddress(header & 15, in); in.ok()) AddAddress(address);
    return true;
  }
  if (header >= 0xb0 && header <= 0xb9 && header != 0xb3 && unit_.is_ete()) {
    if (const uint64_t address = ReadAddress(kSourceAddressForms[header & 15], in); in.ok()) {
      Remember(address);
      Add({.value = address, .kind = PacketKind::kSourceAddress});
    }
    return true;
  }
  if (header >= 0x2d && header <= 0x3f) return ReadResolution(header, in);
  switch (header) {
    case 0x00:
      return ReadExtension(in);
    case 0x01:
      return ReadTraceInfo(in);
    case 0x02:
    case 0x03:
      return ReadTimestamp(header, in);
    case 0x04:
      Add({.kind = PacketKind::kTraceOn});
      return true;
    case 0x06:
      ReadException(in);
      return true;
    case 0x07:  // Exception return.
      return !unit_.is_ete();
    case 0x09:  // Instrumentation.
      if (unit_.is_ete()) in.Skip(9);
      return unit_.is_ete();
    case 0x0a:  // Start and commit of a transaction.
    case 0x0b:
      return unit_.is_ete();
    case 0x0c:  // Cycle counts.
    case 0x0d:
      in.Skip(1);
      return true;
    case 0x0e:
    case 0x0f:
      return (!unit_.cycle_counts_commit() || SkipField(in)) && (header == 0x0f || SkipField(in));
    case 0x81:
      if (const Packet context = ReadContext(in); in.ok()) AddContext(context);
      return true;
    case 0x82:
    case 0x83:
    case 0x85:
    case 0x86:
      ReadAddressWithContext(header, in);
      return true;
    default:  // Cycle counts, events, an unchanged context, or a timestamp marker.
      return header >> 4 == 1 || header >> 4 == 7 || header == 0x80 || header == 0x88;
  }
}

// Commit, cancel and mispredict.
bool PacketReader::ReadResolution(uint8_t header, ByteReader& in) {
  if (!unit_.speculates()) return false;
  Packet packet{.kind = header == 0x2e ? PacketKind::kCancel : PacketKind::kMispredict};
  if (header <= 0x2f) {
    ByteReader count = in;
    if (!SkipField(in)) return false;
    packet.value = count.ReadUleb();
  } else {
    const bool is_deep = header >= 0x38;
    const unsigned atoms = header & (is_deep ? 1 : 3);  // None, E, EE or N.
    packet.atoms = std::array{0U, 0b1U, 0b11U, 0b0U}[atoms];
    packet.atom_count = std::array<uint8_t, 4>{0, 1, 2, 1}[atoms];
    packet.value = is_deep ? (header >> 1 & 3) + 2 : header >> 2 & 1;
  }
  if (in.ok() && header != 0x2d) Add(packet);
  return true;
}

bool PacketReader::ReadExtension(ByteReader& in) {
  constexpr uint8_t kDiscard = 3;
  constexpr uint8_t kOverflow = 5;
  const auto kind = in.Read<uint8_t>();
  if (!in.ok()) return true;
  if (kind == 0) {
    is_synced_ = false;
    zeros_ = 2;
  } else if (kind == kDiscard || kind == kOverflow) {
    tally_.overflows += kind == kOverflow;
    Lose();
  }
  return !is_synced_;
}

bool PacketReader::ReadTraceInfo(ByteReader& in) {
  const auto sections = in.Read<uint8_t>();
  // Bit 7 continues the flags, which then end as a section does.
  for (int left = std::popcount(sections & 0x9fU); left > 0; --left) {
    if (!SkipField(in)) return false;
  }
  if (!in.ok()) return true;
  addresses_ = {};
  timestamp_ = 0;
  Add({.kind = PacketKind::kTraceInfo});
  return true;
}

bool PacketReader::ReadTimestamp(uint8_t header, ByteReader& in) {
  uint64_t low = 0;
  unsigned bits = 0;
  bool goes_on = true;
  for (; goes_on && bits < 56; bits += 7) {
    const auto byte = in.Read<uint8_t>();
    low |= uint64_t{byte & 0x7fU} << bits;
    goes_on = byte >= 0x80;
  }
  const uint64_t timestamp =
      goes_on ? uint64_t{in.Read<uint8_t>()} << bits | low : ReplaceLow(timestamp_, low, bits);
  if (header == 0x03 && !SkipField(in)) return false;
  if (!in.ok()) return true;
  timestamp_ = timestamp;
  // A counter that was never started reads 0.
  if (timestamp != 0) Add({.value = timestamp, .kind = PacketKind::kTimestamp});
  return true;
}

void PacketReader::ReadException(ByteReader& in) {
  constexpr uint16_t kReset = 0;
  constexpr uint16_t kTransactionFailure = 0x18;
  const auto info = in.Read<uint8_t>();
  const uint16_t number = info >> 1 & 0x1f;
  const bool has_no_address = unit_.is_ete() && (number == kReset || number == kTransactionFailure);
  if (info >= 0x80 || has_no_address) in.Skip(1);
  if (!in.ok()) return;
  if (has_no_address) {
    Remember(0);
    Add({.kind = PacketKind::kLoss});
  } else {
    exception_ = {.kind = PacketKind::kException,
                  .exception_number = number,
                  .is_branch_target = (info & 0x41) == 0x40};
  }
}

void PacketReader::ReadAddressWithContext(uint8_t header, ByteReader& in) {
  const unsigned form = header < 0x85 ? kLong32 + (header - 0x82U) : kLong64 + (header - 0x85U);
  const uint64_t address = ReadAddress(form, in);
  if (const Packet context = ReadContext(in); in.ok()) {
    AddContext(context);
    AddAddress(address);
  }
}

Packet PacketReader::ReadContext(ByteReader& in) const {
  const auto info = in.Read<uint8_t>();
  const size_t vmid_size = (info & 0x40) != 0 ? unit_.vmid_size() : 0;
  const size_t context_id_size = (info & 0x80) != 0 ? unit_.context_id_size() : 0;
  const uint32_t vmid = ReadId(in, vmid_size);
  const uint32_t context_id = ReadId(in, context_id_size);
  const bool is_vmid = unit_.has_tid_in_vmid();
  return {.value = is_vmid ? vmid : context_id,
          .kind = PacketKind::kContext,
          .has_tid = unit_.has_tids() && (is_vmid ? vmid_size : context_id_size) > 0,
          .is_64_bit = (info & 0x10) != 0};
}

void PacketReader::AddContext(const Packet& context) {
  is_64_bit_ = context.is_64_bit;
  Add(context);
}

void PacketReader::AddAddress(uint64_t address) {
  Remember(address);
  Packet packet = std::exchange(exception_, {}).value_or(Packet{.kind = PacketKind::kAddress});
  packet.value = address;
  Add(packet);
}

void PacketReader::Lose() {
  is_synced_ = false;
  exception_.reset();
  if (!std::exchange(has_told_loss_, true)) Add({.kind = PacketKind::kLoss});
}

}  // namespace tracemill::etm
