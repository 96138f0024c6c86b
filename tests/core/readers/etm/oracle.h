// The ranges that OpenCSD's whole decoder finds in a capture.
#pragma once

#include <common/trc_frame_deformatter.h>

#include <algorithm>
#include <optional>

#include "readers/etm/opencsd.h"
#include "tests/core/readers/etm/capture.h"

namespace tracemill::etm {

// Where the trace does not say what ran, OpenCSD carries on from a stale address, and the walker
// waits for the next one. This tells those stretches from OpenCSD's own packets and elements. They
// start at an unconditional branch that was not taken, and at an indirect branch whose target is
// neither given nor on the return stack. Calls in unreadable code put that stack out of step.
class Guesswork {
 public:
  explicit Guesswork(const Unit& unit) : unit_(unit) {}

  void Take(const EtmV4ITrcPacket& packet) {
    const ocsd_etmv4_i_pkt_type type = packet.getType();
    if (type == ETM4_PKT_I_TRACE_INFO || type == ETM4_PKT_I_TRACE_ON) calls_ = 0;
    if (type == ETM4_PKT_I_EXCEPT) is_exception_address_ = packet.exception_info.addr_interp != 2;
    const bool is_address =
        (type >= ETM4_PKT_I_ADDR_CTXT_L_32IS0 && type <= ETM4_PKT_I_ADDR_L_64IS1 &&
         type != ETE_PKT_I_TS_MARKER) ||
        (type >= ETE_PKT_I_SRC_ADDR_MATCH && type <= ETE_PKT_I_SRC_ADDR_L_64IS1);
    if (is_address && !std::exchange(is_exception_address_, false))
      is_guess_ = needs_target_ = false;
  }

  enum class Verdict : uint8_t { kKnown, kContradiction, kGuess };

  // Takes each element. With speculation they come long after their packets, and all count.
  Verdict Judge(const OcsdTraceElement& element) {
    if (unit_.needs_full_decoder()) return Verdict::kKnown;
    if (element.getType() == OCSD_GEN_TRC_ELEM_ADDR_NACC) calls_ = 0;
    if (element.getType() != OCSD_GEN_TRC_ELEM_INSTR_RANGE) return Verdict::kKnown;
    if (std::exchange(needs_target_, false)) is_guess_ |= --calls_ < 0;
    Verdict verdict = is_guess_ ? Verdict::kGuess : Verdict::kKnown;
    const bool is_indirect = element.last_i_type == OCSD_INSTR_BR_INDIRECT;
    if (element.last_instr_exec != 0) {
      needs_target_ = is_indirect;
      calls_ += unit_.has_return_stack() && element.last_i_subtype == OCSD_S_INSTR_BR_LINK;
    } else if (!is_guess_ && (is_indirect || element.last_i_type == OCSD_INSTR_BR) &&
               element.last_instr_cond == 0 && element.isa != ocsd_isa_thumb2) {
      verdict = Verdict::kContradiction;
      is_guess_ = true;
    }
    if (is_guess_) calls_ = 0;
    return verdict;
  }

 private:
  const Unit& unit_;
  bool is_guess_ = false;
  bool needs_target_ = false;
  bool is_exception_address_ = false;
  int calls_ = 0;
};

class Oracle final : ITrcGenElemIn, ITargetMemAccess, IPktDataIn<EtmV4ITrcPacket> {
 public:
  explicit Oracle(const Capture& capture) : capture_(capture), guesswork_(capture.unit) {
    const EtmV4Config config = OpenCsdConfig(capture.unit);
    decoder_.setComponentOpMode(ETE_OPFLG_PKTDEC_SRCADDR_N_ATOMS);
    packets_.setProtocolConfig(&config);
    decoder_.setProtocolConfig(&config);
    packets_.getPacketOutAttachPt()->attach(this);
    decoder_.getInstrDecodeAttachPt()->attach(&instructions_);
    decoder_.getMemoryAccessAttachPt()->attach(this);
    decoder_.getTraceElemOutAttachPt()->attach(this);
  }

  Ranges Decode() {
    for (Bytes bytes = capture_.bytes; !bytes.empty();) {
      uint32_t taken = 0;
      const auto response =
          packets_.TraceDataIn(OCSD_OP_DATA, 0, static_cast<uint32_t>(bytes.size()),
                               reinterpret_cast<const uint8_t*>(bytes.data()), &taken);
      if (!OCSD_DATA_RESP_IS_CONT(response))
        packets_.TraceDataIn(OCSD_OP_RESET, 0, 0, nullptr, nullptr);
      bytes = bytes.subspan(taken);
    }
    return ranges_;
  }

 private:
  ocsd_datapath_resp_t PacketDataIn(ocsd_datapath_op_t operation, ocsd_trc_index_t index,
                                    const EtmV4ITrcPacket* packet) override {
    if (packet != nullptr) guesswork_.Take(*packet);
    return decoder_.PacketDataIn(operation, index, packet);
  }

  ocsd_datapath_resp_t TraceElemIn(ocsd_trc_index_t /*index*/, uint8_t /*trace_id*/,
                                   const OcsdTraceElement& element) override {
    const auto cut = std::exchange(cut_, {});
    const Guesswork::Verdict verdict = guesswork_.Judge(element);
    // The walker arrives there, but does not count it.
    if (verdict == Guesswork::Verdict::kContradiction)
      ranges_.Note(element.st_addr, element.en_addr);
    if (verdict != Guesswork::Verdict::kKnown) return OCSD_RESP_CONT;
    if (element.getType() == OCSD_GEN_TRC_ELEM_EXCEPTION) {
      if (cut) Add(cut->first, cut->second, false);
      ranges_.Note(0, element.exception_number);
    } else if (element.getType() == OCSD_GEN_TRC_ELEM_INSTR_RANGE) {
      // If no exception ended it, it ran off the code, which the block cache does not count.
      if (element.last_i_type == OCSD_INSTR_OTHER) {
        cut_ = {element.st_addr, element.en_addr};
      } else {
        Add(element.st_addr, element.en_addr, element.last_instr_exec != 0);
      }
    }
    return OCSD_RESP_CONT;
  }

  void Add(uint64_t start, uint64_t end, bool atom) {
    ranges_.Note(start, end);
    ++ranges_.counts[{start, end, atom}];
  }

  ocsd_err_t ReadTargetMemory(ocsd_vaddr_t address, uint8_t /*trace_id*/,
                              ocsd_mem_space_acc_t /*space*/, uint32_t* size,
                              uint8_t* into) override {
    const Code code = capture_.memory(address);
    const Bytes rest = code.bytes.empty() ? Bytes() : code.bytes.subspan(address - Raw(code.start));
    // It asks for four bytes even for the last Thumb instruction.
    if (rest.size() < 2) *size = 0;
    std::fill_n(into, *size, 0);
    std::ranges::copy(rest.first(std::min<size_t>(*size, rest.size())),
                      reinterpret_cast<std::byte*>(into));
    return OCSD_OK;
  }
  void InvalidateMemAccCache(uint8_t /*trace_id*/) override {}

  const Capture& capture_;
  Guesswork guesswork_;
  TrcIDecode instructions_;
  TrcPktDecodeEtmV4I decoder_;
  TrcPktProcEtmV4I packets_;
  std::optional<std::pair<uint64_t, uint64_t>> cut_;
  Ranges ranges_;
};

}  // namespace tracemill::etm
