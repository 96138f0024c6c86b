#include "readers/etm/full_decoder.h"

#include <algorithm>

#include "readers/etm/opencsd.h"

namespace tracemill::etm {
namespace {

class OpenCsdDecoder final : public FullDecoder, ITrcGenElemIn, ITargetMemAccess {
 public:
  OpenCsdDecoder(const Unit& unit, Walker& walker, TraceTally& tally)
      : unit_(unit), walker_(walker), tally_(tally) {
    const EtmV4Config config = OpenCsdConfig(unit);
    packets_.setProtocolConfig(&config);
    decoder_.setProtocolConfig(&config);
    packets_.getPacketOutAttachPt()->attach(&decoder_);
    decoder_.getInstrDecodeAttachPt()->attach(&instructions_);
    decoder_.getMemoryAccessAttachPt()->attach(this);
    decoder_.getTraceElemOutAttachPt()->attach(this);
  }

  void Feed(Bytes bytes) override {
    while (!bytes.empty()) {
      uint32_t taken = 0;
      const ocsd_datapath_resp_t response =
          packets_.TraceDataIn(OCSD_OP_DATA, 0, static_cast<uint32_t>(bytes.size()),
                               reinterpret_cast<const uint8_t*>(bytes.data()), &taken);
      if (!OCSD_DATA_RESP_IS_CONT(response)) {
        ++tally_.bad_packets;
        Tell({.kind = PacketKind::kLoss});
        packets_.TraceDataIn(OCSD_OP_RESET, 0, 0, nullptr, nullptr);
      }
      bytes = bytes.subspan(std::clamp<size_t>(taken, 1, bytes.size()));
    }
  }

  void End() override { packets_.TraceDataIn(OCSD_OP_EOT, 0, 0, nullptr, nullptr); }

 private:
  // It never asks to wait, so no flush is needed, and what does not continue is fatal.
  ocsd_datapath_resp_t TraceElemIn(ocsd_trc_index_t /*index*/, uint8_t /*trace_id*/,
                                   const OcsdTraceElement& element) override {
    reads_ = 0;
    const bool was_cut = std::exchange(is_cut_, false);
    switch (element.getType()) {
      case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
        TellRange(element);
        break;
      case OCSD_GEN_TRC_ELEM_EXCEPTION:
        Tell({.value = element.en_addr | thumb_bit_,
              .kind = PacketKind::kException,
              .exception_number = static_cast<uint16_t>(element.exception_number),
              .is_branch_target = !was_cut});
        break;
      case OCSD_GEN_TRC_ELEM_ADDR_NACC:
        Tell({.value = element.st_addr | thumb_bit_, .kind = PacketKind::kAddress});
        Tell({.atoms = 1, .atom_count = 1});
        break;
      case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
        TellContext(element.context);
        break;
      case OCSD_GEN_TRC_ELEM_TIMESTAMP:
        if (element.timestamp != 0)
          Tell({.value = element.timestamp, .kind = PacketKind::kTimestamp});
        break;
      case OCSD_GEN_TRC_ELEM_TRACE_ON:
        Tell({.kind = PacketKind::kTraceOn});
        break;
      case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
        Tell({.kind = PacketKind::kLoss});
        break;
      case OCSD_GEN_TRC_ELEM_NO_SYNC:
        tally_.overflows += element.unsync_eot_info == UNSYNC_OVERFLOW;
        tally_.bad_packets += element.unsync_eot_info == UNSYNC_BAD_PACKET;
        if (element.unsync_eot_info != UNSYNC_INIT_DECODER) Tell({.kind = PacketKind::kLoss});
        break;
      default:
        break;
    }
    return OCSD_RESP_CONT;
  }

  void TellRange(const OcsdTraceElement& range) {
    thumb_bit_ = range.isa == ocsd_isa_thumb2;
    Tell({.value = range.st_addr | thumb_bit_, .kind = PacketKind::kAddress});
    is_cut_ = range.last_i_type == OCSD_INSTR_OTHER;
    if (is_cut_) return;
    if (range.last_instr_exec == 0) return Tell({.atom_count = 1});
    Tell({.value = (range.en_addr - range.last_instr_sz) | thumb_bit_,
          .kind = PacketKind::kSourceAddress});
  }

  void TellContext(const ocsd_pe_context& context) {
    const bool is_vmid = unit_.has_tid_in_vmid();
    if (context.bits64 != 0) thumb_bit_ = 0;
    Tell(
        {.value = is_vmid ? context.vmid : context.context_id,
         .kind = PacketKind::kContext,
         .has_tid = unit_.has_tids() && (is_vmid ? context.vmid_valid : context.ctxt_id_valid) != 0,
         .is_64_bit = context.bits64 != 0});
  }

  void Tell(const Packet& packet) { walker_.Walk({&packet, 1}); }

  ocsd_err_t ReadTargetMemory(ocsd_vaddr_t address, uint8_t /*trace_id*/,
                              ocsd_mem_space_acc_t /*space*/, uint32_t* size,
                              uint8_t* into) override {
    const std::optional<Target::Place> place = walker_.Locate(address);
    Bytes bytes;
    if (place && place->address && ++reads_ <= BlockCache::kMaxInstructions) {
      if (std::exchange(last_binary_, place->code) != place->code) code_ = {};
      bytes = InstructionBytes(place->code->source(), *place->address, code_);
    }
    *size = std::min(*size, static_cast<uint32_t>(bytes.size()));
    std::ranges::copy(bytes.first(*size), reinterpret_cast<std::byte*>(into));
    return OCSD_OK;
  }

  void InvalidateMemAccCache(uint8_t /*trace_id*/) override {}

  const Unit& unit_;
  Walker& walker_;
  TraceTally& tally_;
  TrcIDecode instructions_;
  TrcPktDecodeEtmV4I decoder_;
  TrcPktProcEtmV4I packets_;

  const BlockCache* last_binary_ = nullptr;
  Code code_;
  uint32_t reads_ = 0;  // Since the last element.
  uint64_t thumb_bit_ = 0;
  bool is_cut_ = false;  // The last element was a range that ends in no waypoint.
};

}  // namespace

std::unique_ptr<FullDecoder> FullDecoder::Create(const Unit& unit, Walker& walker,
                                                 TraceTally& tally) {
  return std::make_unique<OpenCsdDecoder>(unit, walker, tally);
}

}  // namespace tracemill::etm
