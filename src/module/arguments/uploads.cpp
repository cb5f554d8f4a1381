// R vectors and lists that are given for pointers: their way to the device, and back.
#include "array/r_vector.h"
#include "array/transfer.h"
#include "module/arguments/arguments.h"
#include "module/arguments/element_types.h"
#include "module/arguments/frames.h"

namespace cudr {
namespace {

using Kind = CType::Kind;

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
  // Signatures omit the fields of a struct that is behind a second pointer, or that no code reads.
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
