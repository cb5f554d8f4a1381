// Moves elements in pieces, converting one on several threads while the device copies the next.
#pragma once

#include "array/array.h"
#include "array/staging.h"

namespace cudr {

// Elements in host memory, or in an R vector that may have none.
struct HostElements {
  ElementType type;
  const void* memory;
  SEXP vector;
};

// Fills `target` from as many elements. With `check_first`, an element that does not convert is
// found before anything is written.
void upload_pieces(const Array& target, const HostElements& source, Stream& stream,
                   const Argument& where, bool check_first);

// Which of an array's elements a download takes.
class Fetcher {
 public:
  virtual ~Fetcher() = default;
  virtual std::size_t count() const = 0;
  // Bytes of the buffer that fetch() needs for each element beyond the element itself.
  virtual std::size_t overhead() const { return 0; }
  // Queues the work that puts elements `first` onward at the start of `buffer`.
  virtual void fetch(const Array& array, std::size_t first, std::size_t count,
                     const StagingBuffer& buffer, Stream& stream) const = 0;
};

// A null `fetcher` takes every element.
void download_pieces(const Array& source, const Fetcher* fetcher, ElementType layout, void* target,
                     const Argument& where);

}  // namespace cudr
