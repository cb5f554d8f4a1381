#include "array/transfer.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "array/builtin_kernels.h"
#include "array/pipeline.h"
#include "array/r_vector.h"
#include "device/recording.h"
#include "device/work.h"

namespace cudr {
namespace {

using std::size_t;

void upload_elements(const Array& target, const HostElements& source, Stream& stream,
                     const Argument& where, bool check_first) {
  if (stream.capture() == nullptr) {
    return upload_pieces(target, source, stream, where, check_first);
  }
  // Staging buffers are reused, so a graph replays its own copy of the values.
  Stream& running = stream.outside_capture();
  const ArrayPtr values = Array::create(running, target.element_type(), Shape(target.length()));
  upload_pieces(*values, source, running, where, false);
  copy_bytes(target, *values, stream);
}

HostElements elements_of(SEXP vector, const Argument& where) {
  const ElementType type = r_element_type(vector, where);
  return {type, DATAPTR_OR_NULL(vector), vector};
}

// The first that holds every column.
ElementType common_type(const std::vector<HostElements>& columns, const Argument& where) {
  const auto any_is = [&](ElementType type) {
    return std::any_of(columns.begin(), columns.end(), [&](auto& one) { return one.type == type; });
  };
  for (const ElementType type : {ElementType::kComplex128, ElementType::kFloat64}) {
    if (any_is(type) && any_is(ElementType::kInt64)) {
      fail(kArgumentError, "`", where.text(), "` mixes integer64 columns with floating ones. ",
           "No element type holds both exactly, so choose one with `type`.");
    }
    if (any_is(type)) return type;
  }
  if (any_is(ElementType::kInt64)) return ElementType::kInt64;
  const bool counts = any_is(ElementType::kInt32) || any_is(ElementType::kUint8);
  return counts ? ElementType::kInt32 : ElementType::kLogical;
}

Shape frame_shape(SEXP frame) {
  // Negative where the rows are merely numbered.
  const int rows = Rf_asInteger(call_r("base", ".row_names_info", {frame}));
  Shape shape = Shape::with_dim({std::abs(rows), Rf_length(frame)});
  shape.dimnames = Root(new_vector(VECSXP, 2));
  if (rows > 0) SET_VECTOR_ELT(shape.dimnames, 0, call_r("base", "row.names.data.frame", {frame}));
  SET_VECTOR_ELT(shape.dimnames, 1, Rf_getAttrib(frame, R_NamesSymbol));
  return shape;
}

// Column by column, where as.matrix() would first copy the whole frame.
ArrayPtr upload_frame(SEXP frame, std::optional<ElementType> type, Stream& stream,
                      const Argument& where, MemoryKind kind) {
  const Shape shape = frame_shape(frame);
  const auto rows = static_cast<size_t>(shape.dim[0]);
  SEXP names = Rf_getAttrib(frame, R_NamesSymbol);
  const auto column_name = [&](R_xlen_t index) {
    return names == R_NilValue ? where.element(index) : where.field(CHAR(STRING_ELT(names, index)));
  };
  std::vector<HostElements> columns;
  for (int index = 0; index < shape.dim[1]; ++index) {
    SEXP column = VECTOR_ELT(frame, index);
    columns.push_back(elements_of(column, column_name(index)));
    if (static_cast<size_t>(Rf_xlength(column)) != rows) {
      fail(kArgumentError, "`", column_name(index).text(), "` is not a single column. ",
           "Convert the data frame with as.matrix().");
    }
  }
  ArrayPtr array = Array::create(stream, type ? *type : common_type(columns, where), shape, kind);
  for (int index = 0; index < shape.dim[1]; ++index) {
    upload_elements(*array->view(index * rows, rows), columns[index], stream, column_name(index),
                    false);
  }
  return array;
}

void cast_checked(const Array& target, const Array& source, Stream& stream, const Argument& where) {
  const ElementType from = source.element_type();
  const ElementType to = target.element_type();
  const std::string action =
      concat("Casting ", element_name(from), " to ", element_name(to), ", which may fail,");
  stream.forbid_in_capture(action.c_str());
  const ArrayPtr report = Array::create(stream, ElementType::kUint64, Shape(1));
  std::uint64_t misfit = source.length();
  upload_bytes(*report, &misfit, stream);
  launch_cast(target, source, report.get(), stream);
  download_bytes(*report, &misfit);
  if (misfit == source.length()) return;
  AnyElement element;
  download_bytes(*source.view(misfit, 1), &element);
  fail_to_convert(where, misfit, from, &element, to);
}

}  // namespace

ArrayPtr upload(SEXP value, std::optional<ElementType> type, Stream& stream, const Argument& where,
                MemoryKind kind) {
  if (TYPEOF(value) == VECSXP && Rf_inherits(value, "data.frame") == TRUE) {
    return upload_frame(value, type, stream, where, kind);
  }
  const HostElements source = elements_of(value, where);
  ArrayPtr array = Array::create(stream, type.value_or(source.type), Shape::of(value), kind);
  upload_elements(*array, source, stream, where, false);
  return array;
}

void upload_into(const Array& target, SEXP vector, Stream& stream, const Argument& where) {
  upload_elements(target, elements_of(vector, where), stream, where, true);
}

void upload_bytes(const Array& target, const void* bytes, Stream& stream) {
  upload_elements(*target.seen_as(ElementType::kUint8, Shape(target.bytes())),
                  {ElementType::kUint8, bytes, R_NilValue}, stream, "x", false);
}

SEXP download(const Array& source, const Argument& where) {
  source.require_usable();
  const ElementType layout = element_info(source.element_type()).r_type;
  const Protected result(new_r_vector(layout, source.length()));
  download_pieces(source, nullptr, layout, writable_elements(result), where);
  source.shape().apply_to(result);
  return result;
}

void download_bytes(const Array& source, void* target) {
  download_pieces(*source.seen_as(ElementType::kUint8, Shape(source.bytes())), nullptr,
                  ElementType::kUint8, target, "x");
}

ArrayPtr cast(const Array& source, ElementType type, Stream& stream, const Argument& where,
              MemoryKind kind) {
  source.require_usable();
  const ElementType from = source.element_type();
  if ((from != type || kind != MemoryKind::kDevice) && !source.reachable_from(stream.device())) {
    return cast(*cast(source, from, stream, where), type, stream, where, kind);
  }
  ArrayPtr target = Array::create(stream, type, source.shape(), kind);
  if (from == type || source.length() == 0) {
    copy_bytes(*target, source, stream);
  } else if (always_converts(from, type)) {
    launch_cast(*target, source, nullptr, stream);
  } else {
    cast_checked(*target, source, stream, where);
  }
  return target;
}

void copy_bytes(const Array& target, const Array& source, Stream& stream) {
  source.require_usable();
  if (target.length() == 0) return;
  source.allocation().use(stream, Access::kRead);
  const CUdeviceptr to = target.use(stream, Access::kWrite);
  const Work work(stream, WorkKind::kCopy, "copy", target.bytes());
  if (source.reachable_from(stream.device())) {
    cu::cuMemcpyAsync(to, source.address(), target.bytes(), stream.get());
    if (Recording* recording = Recording::active())
      recording->add_copy(to, source.address(), target.bytes());
  } else {
    cu::cuMemcpyPeerAsync(to, target.device().context().get(), source.address(),
                          source.device().context().get(), target.bytes(), stream.get());
  }
}

void fill(const Array& target, const void* element, Stream& stream) {
  if (target.length() == 0) return;
  const size_t size = element_size(target.element_type());
  const auto* bytes = static_cast<const unsigned char*>(element);
  const auto repeats_every = [&](size_t period) {
    return size >= period && std::equal(bytes + period, bytes + size, bytes);
  };
  if (!repeats_every(1) && !repeats_every(4)) {
    const ArrayPtr one = Array::create(stream, target.element_type(), Shape(1));
    upload_bytes(*one, element, stream);
    return launch_scatter(target, *one, nullptr, stream);
  }
  const CUdeviceptr to = target.use(stream, Access::kWrite);
  const Work work(stream, WorkKind::kFill, "fill", target.bytes());
  const unsigned width = repeats_every(1) ? 1 : 4;
  const std::size_t count = target.bytes() / width;
  unsigned word = 0;
  std::memcpy(&word, element, width);
  width == 1 ? cu::cuMemsetD8Async(to, bytes[0], count, stream.get())
             : cu::cuMemsetD32Async(to, word, count, stream.get());
  if (Recording* recording = Recording::active()) recording->add_fill(to, word, width, count);
}

void fill_with_zeros(const Array& target, Stream& stream) {
  const AnyElement zero{};
  fill(target, &zero, stream);
}

}  // namespace cudr
