// Running totals, and what is built on counting. Arrays are float64, float32, int32 or logical,
// and results are plain vectors.
#pragma once

#include "algorithm/launch.h"

namespace cudr::algorithm {

enum class Cumulative { kSum, kProduct, kMax, kMin };

// cumsum() and its kin. An integer sum waits, to learn whether it must warn of an overflow.
ArrayPtr cumulate(Stream& stream, const Array& x, Cumulative kind);

// Replaces uint32 or int64 counts by their running totals.
void total_counts(Stream& stream, const ArrayPtr& counts);

// The positions, from 1, of a logical array's TRUE elements. With `keep_na`, each NA gives an NA,
// as it does in x[mask]. Waits, to learn the length.
ArrayPtr which(Stream& stream, const Array& mask, bool keep_na);

// How often each of 1 to `bins` occurs in an int32 array.
ArrayPtr tabulate(Stream& stream, const Array& x, Count bins);

}  // namespace cudr::algorithm
