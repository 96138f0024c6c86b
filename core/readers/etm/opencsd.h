// The parts of OpenCSD that are used.
#pragma once

#include <opencsd/ete/trc_cmp_cfg_ete.h>
#include <opencsd/etmv4/trc_pkt_decode_etmv4i.h>
#include <opencsd/etmv4/trc_pkt_proc_etmv4.h>
// This one leans on the others.
#include <i_dec/trc_i_decode.h>

#include "readers/etm/unit.h"

namespace tracemill::etm {

inline EtmV4Config OpenCsdConfig(const Unit& unit) {
  const auto fill = [&unit](auto registers) {
    registers.reg_configr = unit.configr;
    registers.reg_idr0 = unit.idr0;
    registers.reg_idr1 = unit.idr1;
    registers.reg_idr2 = unit.idr2;
    registers.reg_idr8 = unit.idr8;
    registers.arch_ver = ARCH_AA64;
    registers.core_prof = profile_CortexA;
    return registers;
  };
  if (unit.is_ete()) {
    const ocsd_ete_cfg registers = fill(ocsd_ete_cfg{.reg_devarch = unit.devarch});
    return ETEConfig(&registers);
  }
  const ocsd_etmv4_cfg registers = fill(ocsd_etmv4_cfg{});
  return {&registers};
}

}  // namespace tracemill::etm
