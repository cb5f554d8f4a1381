#include "algorithm/margins.h"

namespace cudr::algorithm {

ArrayPtr copy_margins(Stream& stream, const Array& x, const Box& box) {
  ArrayPtr out = Array::create(stream, x.element_type(), x.shape());
  const Count count = length_of(x) - box.size();
  launch(stream, {"margins.cuh", "copy_margins", word_type(x)}, blocks_for(count, kThreads),
         {reads(&x), count, box.first, box.run, box.runs.count, box.runs.step - box.run,
          box.slabs.count, box.slabs.step - box.run * box.runs.count, writes(out)});
  return out;
}

}  // namespace cudr::algorithm
