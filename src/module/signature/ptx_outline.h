// Reads the declarations in PTX text. Judging the instructions is the driver's work.
#pragma once

#include <string>
#include <string_view>

#include "module/signature/interface.h"

namespace cudr {

struct PtxOutline {
  Interface interface;  // symbols and PTX types; no names
  std::string debug_abbrev;
  std::string debug_info;
};

PtxOutline read_ptx_outline(std::string_view ptx);

}  // namespace cudr
