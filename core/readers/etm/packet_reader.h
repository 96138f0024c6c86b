#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/byte_reader.h"
#include "readers/etm/packet.h"
#include "readers/etm/unit.h"

namespace tracemill::etm {

// Turns the bytes of one trace unit into packets. It does the work of OpenCSD's packet processor,
// which alone takes longer than all of making a branch list (see docs/etm.md). It does not resolve
// speculation: FullDecoder and Speculation do.
class PacketReader {
 public:
  PacketReader(const Unit& unit, TraceTally& tally) : unit_(unit), tally_(tally) {}

  // The bytes may end anywhere. The packets lie in `room`, which readers can share.
  std::span<const Packet> Read(Bytes bytes, std::vector<Packet>& room);

 private:
  Bytes ReadSynced(Bytes bytes);
  Bytes FindSync(Bytes bytes);
  bool ReadOther(uint8_t header, ByteReader& in);
  bool ReadResolution(uint8_t header, ByteReader& in);
  bool ReadExtension(ByteReader& in);
  bool ReadTraceInfo(ByteReader& in);
  bool ReadTimestamp(uint8_t header, ByteReader& in);
  void ReadException(ByteReader& in);
  void ReadAddressWithContext(uint8_t header, ByteReader& in);
  Packet ReadContext(ByteReader& in) const;
  void AddContext(const Packet& context);
  void AddAddress(uint64_t address);
  uint64_t ReadAddress(unsigned form, ByteReader& in) const;
  void Remember(uint64_t address) { addresses_ = {address, addresses_[0], addresses_[1]}; }
  void Lose();
  void Add(const Packet& packet) { room_[count_++] = packet; }

  const Unit& unit_;
  TraceTally& tally_;
  std::vector<std::byte> unread_;  // The start of a packet.
  std::span<Packet> room_;
  size_t count_ = 0;

  bool is_synced_ = false;
  bool has_told_loss_ = false;
  size_t zeros_ = 0;
  std::array<uint64_t, 3> addresses_{};  // The latest comes first.
  uint64_t timestamp_ = 0;
  bool is_64_bit_ = false;
  std::optional<Packet> exception_;  // It waits for its address.
};

}  // namespace tracemill::etm
