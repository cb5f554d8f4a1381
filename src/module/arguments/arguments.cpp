// Parameter lists, scalars and pointers. Structs and arrays by value are in aggregates.cpp, and
// plain vectors behind pointers in uploads.cpp.
#include "module/arguments/arguments.h"

#include <cudr/binding/scalars.h>
#include <cudr/rounding.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "array/array_vector.h"
#include "array/r_vector.h"
#include "module/arguments/element_types.h"
#include "module/arguments/frames.h"
#include "module/signature/mangling.h"
#include "module/signature/names.h"

namespace cudr {
namespace {

using Kind = CType::Kind;
using binding::is_plain_scalar;
using binding::small_count;

constexpr std::size_t kSlotAlignment = 16;
const CType kUnknown;

// The handles that a kernel takes as 64-bit integers.
const std::initializer_list<std::string_view> kIntegerHandles = {"CUtexObject", "CUsurfObject",
                                                                 "CUgraphConditionalHandle"};

std::size_t slot_for(std::size_t bytes) { return round_up(bytes, kSlotAlignment); }

// Devices are little-endian, as are the hosts that have them.
void store(std::uint64_t bits, char* target, std::size_t size) {
  if (size == 4) return static_cast<void>(std::memcpy(target, &bits, 4));
  if (size == 8) return static_cast<void>(std::memcpy(target, &bits, 8));
  std::memcpy(target, &bits, size);
}

void put_bytes(SEXP raw, std::uint64_t size, char* target, const Argument& where) {
  if (static_cast<std::uint64_t>(XLENGTH(raw)) != size) {
    reject(where, concat(size, " bytes, if it is raw"), raw);
  }
  std::copy_n(RAW(raw), size, target);
}

// Most numbers plainly fit, and need none of the checks. False for any other value.
inline bool put_plain_number(const CType& type, SEXP value, char* target) {
  if (type.size != 4 && type.size != 8) return false;
  if (type.kind == Kind::kSigned || type.kind == Kind::kUnsigned || type.kind == Kind::kInteger) {
    const int count = small_count(value);
    if (count >= 0) store(count, target, type.size);
    return count >= 0;
  }
  if (type.kind != Kind::kFloat || TYPEOF(value) != REALSXP || !is_plain_scalar(value))
    return false;
  const auto* number = static_cast<const double*>(DATAPTR_OR_NULL(value));
  if (number == nullptr || !(std::fabs(*number) <= FLT_MAX)) return false;
  const auto narrow = static_cast<float>(*number);
  type.size == 4 ? std::memcpy(target, &narrow, 4) : std::memcpy(target, number, 8);
  return true;
}

bool is_pointer_like(SEXP value) {
  return value == R_NilValue || TYPEOF(value) == EXTPTRSXP ||
         Rf_inherits(value, "gpu_array") == TRUE;
}

std::string option_advice(const std::string& name) {
  const std::vector<std::string> options{".threads", ".grid", ".block", ".shared", ".stream"};
  if (name == ".cluster" || name == ".cooperative") return " gpu_prepare() takes that option.";
  for (const std::string& option : options) {
    if (option.substr(1) == name) return concat(" The option is `", option, "`.");
  }
  return name[0] == '.' ? concat(" The options are ", list_names(options), ".") : "";
}

[[noreturn]] void refuse_element_type(const CType& target, const Array& array,
                                      const Argument& where) {
  const char* wanted = element_name(element_type_of(target).value_or(ElementType::kUint64));
  fail(kArgumentError, "`", where.text(), "` points to ", target.spelling, ", so it must be a ",
       wanted, " array, not ", element_name(array.element_type()), ". gpu_array(x, \"", wanted,
       "\") converts.");
}

[[noreturn]] void refuse_freed(const Argument& where) {
  throw Error({"cudr_freed_error", kArgumentError}, concat("`", where.text(), "` has been freed."));
}

[[noreturn]] void refuse_missing(const Member& parameter) {
  fail(kArgumentError, "`", parameter.name, "` is missing.");
}

[[noreturn]] void refuse_count(const std::vector<Member>& parameters, SEXP values,
                               const Argument* list) {
  const auto count = static_cast<std::size_t>(Rf_xlength(values));
  SEXP names = Rf_getAttrib(values, R_NamesSymbol);
  for (std::size_t i = parameters.size(); list == nullptr && names != R_NilValue && i < count;
       ++i) {
    const std::string name = utf8(STRING_ELT(names, static_cast<R_xlen_t>(i)));
    if (name.empty()) continue;
    fail(kArgumentError, "There is no parameter `", name, "`.", option_advice(name));
  }
  fail(kArgumentError, "The kernel takes ", parameters.size(),
       parameters.size() == 1 ? " argument, not " : " arguments, not ", count, ".");
}

std::optional<std::int64_t> enumerator_value(const CType& type, SEXP value, const Argument& where) {
  if (type.enumerators.empty() || TYPEOF(value) != STRSXP) return std::nullopt;
  const std::string name = as_string(value, where);
  std::vector<std::string> names;
  for (const Enumerator& enumerator : type.enumerators) {
    if (enumerator.name == unqualified(name)) return enumerator.value;
    names.push_back(enumerator.name);
  }
  reject(where, "a number or one of " + list_names(names), value);
}

}  // namespace

void ask_for_signature(const Argument& where, const std::string& unknown, const char* otherwise) {
  fail(kArgumentError, "The image does not reveal ", unknown, " `", where.text(),
       "`. Give the types with gpu_kernel(mod, name, signature = \"float *x, int n\") or ",
       "gpu_load(x, source = \"file.cu\"), or pass ", otherwise, ".");
}

PackedArguments::~PackedArguments() {
  lists_->uses.clear();
  lists_->copies.clear();
  lists_->uploads.clear();
  spare_lists_ = std::move(lists_);
}

// Zeros for the arguments, one after another.
inline char* PackedArguments::make_room(std::size_t count, std::size_t bytes) {
  Lists& lists = *lists_;
  count_ = count;
  if (lists.pointers.size() < count) lists.pointers.resize(count);
  if (lists.bytes.size() < bytes) lists.bytes.resize(bytes);
  std::fill_n(lists.bytes.data(), bytes, 0);
  return lists.bytes.data();
}

void PackedArguments::pack(const std::vector<Member>& parameters, SEXP values) {
  const auto count = static_cast<std::size_t>(Rf_xlength(values));
  if (count != parameters.size()) refuse_count(parameters, values, list_);
  std::size_t total = 0;
  for (const Member& parameter : parameters) total += slot_for(parameter.type.size);
  char* next = make_room(count, total);
  void** pointer = pointers();
  R_xlen_t index = -1;
  for (const Member& parameter : parameters) {
    SEXP value = VECTOR_ELT(values, ++index);
    char* target = std::exchange(next, next + slot_for(parameter.type.size));
    pointer[index] = target;
    if (put_plain_number(parameter.type, value, target)) continue;
    const int r_type = TYPEOF(value);
    if (r_type == SYMSXP) refuse_missing(parameter);
    const Argument where = list_ == nullptr ? parameter.name.c_str() : list_->element(index);
    if (list_ != nullptr && r_type == RAWSXP) {
      put_bytes(value, parameter.type.size, target, where);
    } else {
      put(parameter.type, value, target, where);
    }
  }
}

void PackedArguments::pack(TypeOf type_of, SEXP values) {
  std::vector<Untyped>& arguments = lists_->untyped;
  arguments.resize(static_cast<std::size_t>(Rf_xlength(values)));
  std::size_t total = 0;
  R_xlen_t index = 0;
  for (Untyped& argument : arguments) {
    argument.value = VECTOR_ELT(values, index);
    argument.type = type_of(argument.value, list_->element(index++));
    argument.size = argument.type != nullptr ? argument.type->size : XLENGTH(argument.value);
    total += slot_for(argument.size);
  }
  char* target = make_room(arguments.size(), total);
  index = 0;
  for (const auto& [value, type, size] : arguments) {
    if (type == nullptr) {
      std::copy_n(RAW(value), size, target);
    } else if (!put_plain_number(*type, value, target)) {
      put(*type, value, target, list_->element(index));
    }
    pointers()[index++] = std::exchange(target, target + slot_for(size));
  }
}

void PackedArguments::put(const CType& type, SEXP value, char* target, const Argument& where) {
  if (type.kind == Kind::kPointer) return store(address_of(type.target(), value, where), target, 8);
  put_value(type, value, target, where);
}

void PackedArguments::put_value(const CType& type, SEXP value, char* target,
                                const Argument& where) {
  if (TYPEOF(value) == RAWSXP) return put_bytes(value, type.size, target, where);
  // An array of one element would convert, but is more likely to be in the wrong place.
  const bool is_number = type.kind == Kind::kBool || type.kind == Kind::kSigned ||
                         type.kind == Kind::kUnsigned || type.kind == Kind::kFloat ||
                         type.kind == Kind::kBFloat || type.kind == Kind::kComplex;
  if (is_number && Rf_isObject(value) == TRUE && find_array(value, where) != nullptr) {
    reject(where, "one number", value);
  }
  switch (type.kind) {
    case Kind::kBool:
      return store(as_integer_bits(value, where, 0, 1), target, 1);
    case Kind::kSigned:
    case Kind::kUnsigned:
    case Kind::kInteger:
      return put_integer(type, value, target, where);
    case Kind::kFloat:
    case Kind::kBFloat:
    case Kind::kComplex:
      if (const auto element = element_type_of(type)) {
        return convert_scalar(value, *element, target, where);
      }
      break;
    case Kind::kStruct:
    case Kind::kUnion:
      return put_record(type, value, target, where);
    case Kind::kArray:
      return put_array(type, value, target, where);
    default:
      break;
  }
  const bool may_be_pointer = type.kind == Kind::kWord || type.spelling == "b64";
  if (may_be_pointer && is_pointer_like(value)) {
    return store(address_of(kUnknown, value, where), target, 8);
  }
  if (type.kind == Kind::kWord && Rf_xlength(value) == 1 && whole_number_at(value, 0)) {
    return put_integer(type, value, target, where);
  }
  ask_for_signature(where, "the type of",
                    may_be_pointer ? "an array" : "its bytes as a raw vector");
}

void PackedArguments::put_integer(const CType& type, SEXP value, char* target,
                                  const Argument& where) {
  if (const auto named = enumerator_value(type, value, where)) {
    return store(static_cast<std::uint64_t>(*named), target, type.size);
  }
  if (Handle* handle = type.size == 8 ? find_handle(value, where) : nullptr) {
    const auto object = native_value(*handle, kIntegerHandles);
    if (object) return store(*object, target, 8);
  }
  const std::uint64_t all_ones = ~std::uint64_t{0} >> (64 - 8 * type.size);
  const std::int64_t lowest =
      type.kind == Kind::kUnsigned ? 0 : -static_cast<std::int64_t>(all_ones / 2) - 1;
  const std::uint64_t highest = type.kind == Kind::kSigned ? all_ones / 2 : all_ones;
  store(as_integer_bits(value, where, lowest, highest), target, type.size);
}

std::optional<std::uint64_t> PackedArguments::native_value(
    Handle& handle, std::initializer_list<std::string_view> c_types) {
  for (const std::string_view c_type : c_types) {
    if (const std::optional<Native> native = handle.native(c_type)) {
      lists_->uses.emplace_back(&handle, nullptr, c_type.data(), Access::kWrite);
      return native->value;
    }
  }
  return std::nullopt;
}

CUdeviceptr PackedArguments::address_of(const CType& target, SEXP value, const Argument& where) {
  if (value == R_NilValue) return 0;
  if (ArrayContents* contents = Rf_isObject(value) == TRUE ? array_contents(value) : nullptr) {
    // Only an array of structs has a shape that matters, and reading one takes long.
    Array& array = target.kind == Kind::kStruct ? contents->array_shaped_as(value)
                                                : contents->array_in_any_shape(value);
    return address_of(target, array, where);
  }
  Handle* handle = find_handle(value, where);
  if (handle == nullptr) return upload_vector(target, value, where);
  // Array is final, so this is a dynamic_cast without its search.
  if (typeid(*handle) == typeid(Array)) {
    return address_of(target, static_cast<Array&>(*handle), where);
  }
  auto address = native_value(*handle, {"CUdeviceptr", "void*"});
  if (!address && target.spelling.empty()) {
    address = native_value(*handle, kIntegerHandles);
  }
  if (!address) reject(where, "an array, a vector or NULL", value);
  return *address;
}

CUdeviceptr PackedArguments::address_of(const CType& target, Array& array, const Argument& where) {
  if (!points_at(target, array.element_type())) {
    refuse_element_type(target, array, where);
  }
  if (target.kind == Kind::kStruct) refuse_fields_by_column(target, array.shape(), where);
  if (list_ != nullptr) return lend(array);
  if (array.allocation().freed()) refuse_freed(where);
  return note_use(array, target);
}

CUdeviceptr PackedArguments::lend(Array& array) {
  const CUdeviceptr address = array.lend();
  lists_->uses.emplace_back(&array, nullptr, "CUdeviceptr", Access::kWrite);
  return address;
}

CUdeviceptr PackedArguments::note_use(Array& array, const CType& target) {
  lists_->uses.emplace_back(&array, &array, nullptr,
                            target.is_const ? Access::kRead : Access::kWrite);
  return array.address();
}

void PackedArguments::use(Stream& stream) const {
  for (const Use& use : lists_->uses) {
    if (use.array != nullptr) {
      use.array->use(stream, use.access);
    } else {
      use.handle->native(use.c_type);
      stream.keep_for_graph(use.handle->shared_from_this());
    }
  }
}

}  // namespace cudr
