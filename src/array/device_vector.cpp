// data1 is an external pointer to the contents, and data2 the host copy. Once the two have parted,
// data2 is the value; if there is none, the pointer's tag has the length.
#include "array/device_vector.h"

#include <cudr/guard.h>

#include <R_ext/Altrep.h>

#include <cstring>

#include "array/pipeline.h"
#include "array/r_vector.h"
#include "driver/waiting.h"

namespace cudr {
namespace {

using std::size_t;

constexpr size_t kBlockLength = 8192;
// After this many blocks, the reader is taken to want the whole vector.
constexpr int kMostMisses = 8;

struct Kind {
  SEXPTYPE type;
  R_altrep_class_t ours;
  SEXP wrapper_class;
};
Kind kinds[] = {
    {REALSXP, {}, nullptr}, {INTSXP, {}, nullptr}, {LGLSXP, {}, nullptr}, {CPLXSXP, {}, nullptr}};

const Kind* kind_of(int type) {
  for (const Kind& kind : kinds) {
    if (static_cast<int>(kind.type) == type) return &kind;
  }
  return nullptr;
}

// Null unless `value` is a device vector, or wraps one.
inline SEXP unwrapped(SEXP value) {
  const Kind* kind = kind_of(TYPEOF(value));
  for (; kind != nullptr && ALTREP(value) != 0; value = R_altrep_data1(value)) {
    if (R_altrep_inherits(value, kind->ours) == TRUE) return value;
    if (ALTREP_CLASS(value) != kind->wrapper_class) break;
  }
  return nullptr;
}

Contents* attached(SEXP vector) {
  return static_cast<Contents*>(R_ExternalPtrAddr(R_altrep_data1(vector)));
}

// R's callers expect neither a collection nor R code while they read a vector. R holds its
// collector off only around a request for a data pointer, so `errand` is run from one.
R_altrep_class_t errand_class;
const FunctionRef<void()>* next_errand = nullptr;

void* run_errand(SEXP /*vector*/, Rboolean /*writable*/) {
  static Rbyte none;
  const FunctionRef<void()>& errand = *next_errand;
  guard([&] {
    const Collector::Pause no_collections;
    const ObserverPause no_callbacks;
    errand();
    return R_NilValue;
  });
  return &none;
}

SEXP errand_vector = nullptr;

// An error leaves by a long jump, so callers hold nothing that has a destructor.
void without_collection(FunctionRef<void()> errand) {
  next_errand = &errand;
  DATAPTR_RO(errand_vector);
}

std::shared_ptr<Contents> required_contents(SEXP vector) {
  if (Contents* contents = attached(vector)) return contents->shared_from_this();
  fail(kReleasedError, "The values of this vector were on the device, and have been released. The ",
       "collector may do that before it runs the finalizer of an object that held the vector.");
}

std::vector<std::shared_ptr<Contents>>* reached = nullptr;

}  // namespace

struct VectorMethods {
  static void attach(SEXP vector, std::shared_ptr<Contents> contents) {
    Contents& held = *contents;
    held.vector_ = vector;
    held.pointer_ = R_altrep_data1(vector);
    held.held_for_r_ = std::move(contents);
    R_SetExternalPtrAddr(held.pointer_, &held);
    R_RegisterCFinalizerEx(held.pointer_, finalize, FALSE);
  }

  static void part(Contents& contents) {
    R_ClearExternalPtr(contents.pointer_);
    R_SetExternalPtrProtected(contents.pointer_, R_NilValue);
    contents.vector_ = contents.pointer_ = R_NilValue;
    std::exchange(contents.held_for_r_, nullptr);
  }

  static void lose(Contents& contents) {
    const size_t length = contents.length_ == Contents::kUnknownLength ? 0 : contents.length_;
    R_SetExternalPtrTag(contents.pointer_, Rf_ScalarReal(static_cast<double>(length)));
    part(contents);
  }

  static void finalize(SEXP pointer) {
    if (auto* contents = static_cast<Contents*>(R_ExternalPtrAddr(pointer))) lose(*contents);
  }

  static bool is_lost(SEXP vector) {
    return R_ExternalPtrTag(R_altrep_data1(vector)) != R_NilValue;
  }

  static R_xlen_t length(SEXP vector) {
    if (Contents* contents = attached(vector)) {
      if (contents->length_ == Contents::kUnknownLength)
        without_collection([&] { contents->length_ = contents->find_length(); });
      return static_cast<R_xlen_t>(contents->length());
    }
    if (!is_lost(vector)) return XLENGTH(R_altrep_data2(vector));
    return static_cast<R_xlen_t>(REAL(R_ExternalPtrTag(R_altrep_data1(vector)))[0]);
  }

  static void* ready(SEXP vector, bool writable) {
    if (Contents* contents = attached(vector)) return contents->ready_values(writable);
    return is_lost(vector) ? nullptr : writable_elements(R_altrep_data2(vector));
  }

  static const void* data_or_null(SEXP vector) { return ready(vector, false); }

  static void* data(SEXP vector, Rboolean writable) {
    void* values = ready(vector, writable == TRUE);
    if (values == nullptr) {
      without_collection([&] { values = required_contents(vector)->values(writable == TRUE); });
    }
    return values;
  }

  static void fetch(Contents& contents, size_t first, size_t count, size_t size, void* target) {
    contents.length_ = contents.find_length();
    Contents::Block& block = contents.block_;
    if (block.version != contents.version()) block = {};
    const bool wants_all = ++block.misses > kMostMisses && contents.may_download_whole();
    const Array* array = wants_all ? nullptr : contents.source();
    if (array == nullptr) {
      std::memcpy(target, static_cast<char*>(contents.values(false)) + first * size, count * size);
      return;
    }
    const ElementType layout = element_info(array->element_type()).r_type;
    if (count > kBlockLength) {
      return download_pieces(*array->view(first, count), nullptr, layout, target, "x");
    }
    const size_t length = std::min(kBlockLength, contents.length() - first);
    block.count = 0;
    block.bytes.resize(length * size);
    download_pieces(*array->view(first, length), nullptr, layout, block.bytes.data(), "x");
    block.first = first;
    block.count = length;
    block.version = contents.version();
    std::memcpy(target, block.bytes.data(), count * size);
  }

  static const char* in_block(Contents* contents, size_t first, size_t count, size_t size) {
    if (contents == nullptr) return nullptr;
    const Contents::Block& block = contents->block_;
    const bool is_held = first >= block.first && first + count <= block.first + block.count &&
                         block.version == contents->version();
    return is_held ? block.bytes.data() + (first - block.first) * size : nullptr;
  }

  template <typename Element>
  static void read(SEXP vector, size_t first, size_t count, Element* target) {
    constexpr size_t kSize = sizeof(Element);
    const auto* all = static_cast<const char*>(ready(vector, false));
    const char* held =
        all != nullptr ? all + first * kSize : in_block(attached(vector), first, count, kSize);
    if (held != nullptr) {
      std::memcpy(target, held, count * kSize);
      return;
    }
    without_collection([&] { fetch(*required_contents(vector), first, count, kSize, target); });
  }

  template <typename Element>
  static Element element(SEXP vector, R_xlen_t index) {
    Element value;
    read(vector, index, 1, &value);
    return value;
  }

  template <typename Element>
  static R_xlen_t region(SEXP vector, R_xlen_t first, R_xlen_t most, Element* target) {
    const R_xlen_t count = std::max<R_xlen_t>(std::min(most, length(vector) - first), 0);
    if (count > 0) read(vector, first, count, target);
    return count;
  }

  // R copies the attributes. After null, it copies the elements too.
  static SEXP duplicate(SEXP vector, Rboolean /*deep*/) {
    SEXP copy = nullptr;
    if (attached(vector) == nullptr) return copy;
    without_collection([&] {
      if (auto alias = required_contents(vector)->alias()) {
        copy = new_device_vector(TYPEOF(vector), std::move(alias));
      }
    });
    return copy;
  }

  static SEXP saved_state(SEXP vector) {
    return guard([&]() -> SEXP {
      Contents* contents = attached(vector);
      if (reached == nullptr) return contents == nullptr ? nullptr : contents->saved_state();
      if (contents != nullptr) reached->push_back(contents->shared_from_this());
      return R_NilValue;
    });
  }

  template <SEXPTYPE kType>
  static SEXP restore(SEXP /*altrep_class*/, SEXP state) {
    return guard([&] { return new_device_vector(kType, restored_contents(state)); });
  }
};

void Contents::set_pinned(bool pinned) {
  R_SetExternalPtrProtected(pointer_, pinned ? vector_ : R_NilValue);
}

bool Contents::is_shared() {
  if (R_ExternalPtrProtected(pointer_) == R_NilValue) return MAYBE_SHARED(vector_);
  set_pinned(false);
  const bool shared = MAYBE_SHARED(vector_);
  set_pinned(true);
  return shared;
}

void Contents::make_ordinary(SEXP values) {
  set_host_copy(values);
  VectorMethods::part(*this);
}

void Contents::discard() { VectorMethods::lose(*this); }

SEXP Contents::host_copy() const { return R_altrep_data2(vector_); }

void Contents::set_host_copy(SEXP values) { R_set_altrep_data2(vector_, values); }

SEXP new_device_vector(SEXPTYPE type, std::shared_ptr<Contents> contents) {
  const Protected pointer(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
  const Protected vector(R_new_altrep(kind_of(static_cast<int>(type))->ours, pointer, R_NilValue));
  VectorMethods::attach(vector, std::move(contents));
  return vector;
}

Contents* contents_of(SEXP value) {
  SEXP vector = unwrapped(value);
  return vector == nullptr ? nullptr : attached(vector);
}

bool has_lost_contents(SEXP value) {
  SEXP vector = unwrapped(value);
  return vector != nullptr && VectorMethods::is_lost(vector);
}

bool was_device_vector(SEXP value) {
  SEXP vector = unwrapped(value);
  return vector != nullptr && attached(vector) == nullptr && !VectorMethods::is_lost(vector);
}

bool wraps_shared_vector(SEXP value) {
  for (SEXP innermost = unwrapped(value); value != innermost;) {
    value = R_altrep_data1(value);
    if (MAYBE_SHARED(value)) return true;
  }
  return false;
}

// Only R's serializer can see into promises, so it does the walk, and its output is dropped.
std::vector<std::shared_ptr<Contents>> contents_reached_from(SEXP root, SEXP boundary) {
  const auto stop_at = [](SEXP value, SEXP last) {
    return TYPEOF(value) == ENVSXP && value != last ? R_NilValue : Rf_mkString("");
  };
  R_outpstream_st stream;
  R_InitOutPStream(
      &stream, nullptr, R_pstream_binary_format, 3, [](R_outpstream_t, int) {},
      [](R_outpstream_t, void*, int) {}, stop_at, boundary);
  std::vector<std::shared_ptr<Contents>> found;
  reached = &found;
  try {
    call_safely([&] {
      R_Serialize(root, &stream);
      return R_NilValue;
    });
  } catch (...) {
    reached = nullptr;
    throw;
  }
  reached = nullptr;
  return found;
}

namespace {

// R names no class for its wrappers, so it is asked to make one.
SEXP class_of_wrapper(SEXPTYPE type) {
  const Protected wrap(
      R_ParseEvalString("function(x) { y <- x; attr(y, 'a') <- 1; y }", R_BaseEnv));
  const Protected plain(Rf_allocVector(type, 1024));
  const Protected call(Rf_lang2(wrap, plain));
  SEXP wrapper = Rf_eval(call, R_BaseEnv);
  return ALTREP(wrapper) != 0 ? ALTREP_CLASS(wrapper) : nullptr;
}

template <SEXPTYPE kType>
R_altrep_class_t with_common_methods(R_altrep_class_t made) {
  R_set_altrep_Length_method(made, VectorMethods::length);
  R_set_altrep_Duplicate_method(made, VectorMethods::duplicate);
  R_set_altrep_Serialized_state_method(made, VectorMethods::saved_state);
  R_set_altrep_Unserialize_method(made, VectorMethods::restore<kType>);
  R_set_altvec_Dataptr_method(made, VectorMethods::data);
  R_set_altvec_Dataptr_or_null_method(made, VectorMethods::data_or_null);
  return made;
}

// Files hold these names. No class reports that it is sorted or has no NA: R's wrappers would
// remember that after a kernel had changed it.
void define_device_vectors(DllInfo* dll) {
  auto& [real, integer, logical, complex] = kinds;
  real.ours = with_common_methods<REALSXP>(R_make_altreal_class("device_real", "cudr", dll));
  R_set_altreal_Elt_method(real.ours, VectorMethods::element<double>);
  R_set_altreal_Get_region_method(real.ours, VectorMethods::region<double>);
  integer.ours =
      with_common_methods<INTSXP>(R_make_altinteger_class("device_integer", "cudr", dll));
  R_set_altinteger_Elt_method(integer.ours, VectorMethods::element<int>);
  R_set_altinteger_Get_region_method(integer.ours, VectorMethods::region<int>);
  logical.ours =
      with_common_methods<LGLSXP>(R_make_altlogical_class("device_logical", "cudr", dll));
  R_set_altlogical_Elt_method(logical.ours, VectorMethods::element<int>);
  R_set_altlogical_Get_region_method(logical.ours, VectorMethods::region<int>);
  complex.ours =
      with_common_methods<CPLXSXP>(R_make_altcomplex_class("device_complex", "cudr", dll));
  R_set_altcomplex_Elt_method(complex.ours, VectorMethods::element<Rcomplex>);
  R_set_altcomplex_Get_region_method(complex.ours, VectorMethods::region<Rcomplex>);
  for (Kind& kind : kinds) kind.wrapper_class = class_of_wrapper(kind.type);

  errand_class = R_make_altraw_class("errand", "cudr", dll);
  R_set_altrep_Length_method(errand_class, [](SEXP) -> R_xlen_t { return 1; });
  R_set_altvec_Dataptr_method(errand_class, run_errand);
  errand_vector = R_new_altrep(errand_class, R_NilValue, R_NilValue);
  R_PreserveObject(errand_vector);
}
CUDR_ON_LOAD(define_device_vectors);

}  // namespace
}  // namespace cudr
