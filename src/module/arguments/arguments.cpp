// Parameter lists, scalars and pointers. Structs and arrays by value are in aggregates.cpp.
#include "module/arguments/arguments.h"

#include <cudr/binding/scalars.h>
#include <cudr/rounding.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "array/array_vector.h"
#include "array/r_vector.h"
#include "array/transfer.h"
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

[[noreturn]] void ask_for_signature(const Argument& where, const std::string& unknown,
                                    const char* otherwise) {
  fail(kArgumentError, "The image does not reveal ", unknown, " `", where.text(),
       "`. Give the types with gpu_kernel(mod, name, signature = \"float *x, int n\") or ",
       "gpu_load(x, source = \"file.cu\"), or pass ", otherwise, ".");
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

// What a pointer to `target` takes, when numbers will not do.
const char* pointer_forms(const CType& target) {
  return target.is_record()              ? "a data frame, a list, an array or a raw vector"
         : target.kind == Kind::kPointer ? "a list of arrays or vectors"
                                         : "an array or a raw vector";
}

// The element type in which a plain vector goes to the device.
ElementType upload_type(const CType& target, SEXP value, const Argument& where) {
  if (TYPEOF(value) == STRSXP && target.spelling == "char") {
    reject(where, "a raw vector, as only a `const char *` takes a string", value);
  }
  const ElementType own = r_element_type(value, where);
  const std::optional<ElementType> wanted = element_type_of(target);
  if (TYPEOF(value) == RAWSXP) {
    if (points_at(target, own) || target.size == 1) return own;
    reject(where,
           concat(wanted ? "numbers or an array" : pointer_forms(target), ", for a pointer to ",
                  target.spelling),
           value);
  }
  if (target.is_void()) return own;
  if (!wanted) {
    if (target.kind == Kind::kOpaque) ask_for_signature(where, "the element type of", "an array");
    reject(where, concat(pointer_forms(target), ", for a pointer to ", target.spelling), value);
  }
  if (points_at(target, own) && !target.is_record()) return own;
  if (own == ElementType::kComplex128 && target.is_record()) {
    if (wanted == ElementType::kFloat64) return own;
    if (wanted == ElementType::kFloat32) return ElementType::kComplex64;
  }
  return *wanted;
}

SEXP c_string(SEXP value, const Argument& where) { return r_raw(as_string(value, where) + '\0'); }

}  // namespace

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

inline CUdeviceptr PackedArguments::lend(Array& array) {
  const CUdeviceptr address = array.lend();
  lists_->uses.emplace_back(&array, nullptr, "CUdeviceptr", Access::kWrite);
  return address;
}

CUdeviceptr PackedArguments::note_use(Array& array, const CType& target) {
  lists_->uses.emplace_back(&array, &array, nullptr,
                            target.is_const ? Access::kRead : Access::kWrite);
  return array.address();
}

CUdeviceptr PackedArguments::upload_vector(const CType& target, SEXP value, const Argument& where) {
  if (TYPEOF(value) == STRSXP && target.spelling == "const char") {
    return upload_vector(target, Protected(c_string(value, where)), where);
  }
  if (TYPEOF(value) == VECSXP && (target.is_record() || target.kind == Kind::kPointer)) {
    return upload_list(target, value, where);
  }
  const bool is_frame = Rf_inherits(value, "data.frame") == TRUE && element_type_of(target);
  const ElementType type = is_frame ? *element_type_of(target) : upload_type(target, value, where);
  if (!target.is_const) require_returnable(value, where);
  const ArrayPtr array = add_upload(value, type, where);
  if (target.kind == Kind::kStruct) refuse_fields_by_column(target, array->shape(), where);
  if (target.kind == Kind::kStruct &&
      array->bytes() % std::max<std::uint64_t>(target.size, 1) != 0) {
    fail(kArgumentError, "`", where.text(), "` has ", array->bytes(),
         " bytes, which is not a whole number of ", target.spelling, " (", target.size,
         " bytes each).");
  }
  if (!target.is_const) lists_->copies.push_back({where.text(), array, TYPEOF(value) == RAWSXP});
  return note_upload(*array, target);
}

CUdeviceptr PackedArguments::upload_list(const CType& target, SEXP list, const Argument& where) {
  // Signatures leave out those of a struct behind a second pointer, or that no code looks into.
  if (target.is_record() && target.members.empty()) {
    fail(kArgumentError, "The fields of ", target.spelling, " are not known where `", where.text(),
         "` points, so it must be an array or a raw vector.");
  }
  const bool is_frame = target.is_record() && Rf_inherits(list, "data.frame") == TRUE;
  // A changed pointer would mean nothing to R, so only structs come back.
  const bool comes_back = target.is_record() && !target.is_const;
  if (comes_back && !is_frame) {
    fail(kArgumentError, "`", where.text(), "` is a list, which cannot take back what the kernel ",
         "writes. Declare the pointer `const`, or give a data frame, an array or a raw vector.");
  }
  if (comes_back) require_returnable(list, where);
  const Protected bytes(is_frame ? frame_to_structs(target, list, where)
                                 : list_bytes(target, list, where));
  const ArrayPtr array = add_upload(bytes, ElementType::kUint8, where);
  if (comes_back) lists_->copies.push_back({where.text(), array, true, Root(list), &target});
  return note_upload(*array, target);
}

void PackedArguments::require_returnable(SEXP value, const Argument& where) const {
  // An R value that has only copied an array's class would not show what the kernel writes.
  if (Rf_inherits(value, "gpu_array") == TRUE) as_array(value, where);
  if (list_ != nullptr) reject(where, "an array, as the kernel can write to it", value);
  upload_stream().forbid_in_capture(
      concat("Returning the updated copy of `", where.text(), "`").c_str());
}

const ArrayPtr& PackedArguments::add_upload(SEXP value, ElementType type, const Argument& where) {
  return lists_->uploads.emplace_back(upload(value, type, upload_stream(), where));
}

CUdeviceptr PackedArguments::note_upload(Array& array, const CType& target) {
  if (list_ == nullptr) return note_use(array, target);
  // The binding's stream is not known here.
  array.wait();
  return lend(array);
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

SEXP PackedArguments::download_copies() const {
  ListBuilder list;
  for (const Copy& copy : lists_->copies) {
    if (!copy.is_raw) {
      list.add(copy.name, download(*copy.array, copy.name.c_str()));
      continue;
    }
    const Protected bytes(new_vector(RAWSXP, static_cast<R_xlen_t>(copy.array->bytes())));
    download_bytes(*copy.array, RAW(bytes));
    copy.array->shape().apply_to(bytes);
    list.add(copy.name, copy.record == nullptr ? bytes
                                               : frame_from_structs(*copy.record, copy.frame, bytes,
                                                                    copy.name.c_str()));
  }
  return list.list();
}

}  // namespace cudr
