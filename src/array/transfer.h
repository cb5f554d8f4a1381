// Between R and the device, and from one array to another.
#pragma once

#include <optional>

#include "array/array.h"

namespace cudr {

// A new array from an R vector, matrix, array or data frame. Without `type`, it has the type that
// loses nothing. Returns once the R value has been read, perhaps before the copy ends. In a
// capture, every replay gives the array these values again.
ArrayPtr upload(SEXP value, std::optional<ElementType> type, Stream& stream, const Argument& where,
                MemoryKind kind = MemoryKind::kDevice);

// Overwrites `target` with an R vector of its length, or leaves it alone if that does not convert.
void upload_into(const Array& target, SEXP vector, Stream& stream, const Argument& where);

// Overwrites `target` with target.bytes() bytes.
void upload_bytes(const Array& target, const void* bytes, Stream& stream);

// The R value, with the array's shape. Both downloads wait, and are errors in a capture.
SEXP download(const Array& source, const Argument& where);
void download_bytes(const Array& source, void* target);

// A new array on `stream`'s device, from one on any device. A cast that could fail waits for the
// device's answer.
ArrayPtr cast(const Array& source, ElementType type, Stream& stream, const Argument& where,
              MemoryKind kind = MemoryKind::kDevice);

// The arrays have the same size in bytes, and do not overlap. If `target` is in device memory,
// `source` may be on any device.
void copy_bytes(const Array& target, const Array& source, Stream& stream);

// `element` has the target's type.
void fill(const Array& target, const void* element, Stream& stream);
void fill_with_zeros(const Array& target, Stream& stream);

}  // namespace cudr
