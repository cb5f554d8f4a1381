// All that the lane handlers include. It comes before any target pragma, so that no function
// which the rest of the library shares is compiled for an instruction set it may lack.
#pragma once

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 12
#pragma GCC optimize("tree-vectorize")
#endif

#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>

#include "cpu/engine/block.h"
#include "cpu/engine/ops/lanes.h"
#include "cpu/engine/ops/ops.h"
#include "cpu/ptx/bits.h"
