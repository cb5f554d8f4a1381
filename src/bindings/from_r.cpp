// R values to C: records, arrays and the rules that tie one field to another.
#include <algorithm>

#include "bindings/convert.h"

namespace cudr::binding {
namespace {

int find_field(const Type& type, SEXP name) {
  for (int i = 0; i < type.fields.size(); ++i) {
    if (std::strcmp(type.fields[i].name, CHAR(name)) == 0) return i;
  }
  return -1;
}

[[noreturn]] void refuse_name(const Type& type, SEXP name, const Argument& where) {
  std::vector<std::string> known;
  for (const Field& field : type.fields) known.emplace_back(field.name);
  refuse(where, concat("has no field \"", utf8(name), "\". The fields of ", type.name, " are ",
                       join(known, ", ")));
}

void record_from_r(Invocation& call, const Type& type, SEXP value, char* target,
                   const Argument& where, std::optional<std::int64_t> tag) {
  const Protected names(Rf_getAttrib(value, R_NamesSymbol));
  if (TYPEOF(value) != VECSXP || (XLENGTH(value) > 0 && names == R_NilValue)) {
    reject(where, concat("a named list for ", type.name), value);
  }
  if (type.kind == Kind::kUnion && XLENGTH(value) > 1) {
    refuse(where, "is a union, so it takes only one field");
  }
  const Frame frame{type.fields, target, call.allocate<SEXP>(type.fields.size()), &where, tag};
  for (R_xlen_t i = 0; i < XLENGTH(value); ++i) {
    const int index = find_field(type, STRING_ELT(names, i));
    if (index < 0) refuse_name(type, STRING_ELT(names, i), where);
    if (frame.values[index] != nullptr) refuse(frame.where(type.fields[index]), "is given twice");
    frame.values[index] = VECTOR_ELT(value, i);
  }
  frame_from_r(call, frame);
  if (type.check != nullptr) check_record(type.check, call, target, where);
}

// One handle or one record stands for an array of one.
bool is_single(const Type& element, SEXP value) {
  if (value == R_NilValue) return false;
  if (!is_number(element) && Rf_inherits(value, "gpu_array")) return true;
  if (element.kind != Kind::kRecord && element.kind != Kind::kUnion) return !Rf_isVector(value);
  if (TYPEOF(value) != VECSXP) return true;
  SEXP names = Rf_getAttrib(value, R_NamesSymbol);
  return Rf_xlength(names) > 0 && find_field(element, STRING_ELT(names, 0)) >= 0;
}

std::size_t length_of(const Type& element, SEXP value) {
  return is_single(element, value) ? 1 : Rf_xlength(value);
}

SEXP element_of(SEXP vector, R_xlen_t index) {
  if (Rf_isVectorList(vector)) return VECTOR_ELT(vector, index);
  const Protected element(new_vector(TYPEOF(vector), 1));
  if (TYPEOF(vector) == STRSXP) {
    SET_STRING_ELT(element, 0, STRING_ELT(vector, index));
  } else {
    const std::string_view slot = *bytes_of(element);
    std::memcpy(const_cast<char*>(slot.data()), bytes_of(vector)->data() + index * slot.size(),
                slot.size());
  }
  Rf_copyMostAttrib(vector, element);
  return element;
}

void elements_from_r(Invocation& call, const Type& type, SEXP value, char* target,
                     const Argument& where) {
  if (is_single(type, value)) return value_from_r(call, type, value, target, where);
  for (R_xlen_t i = 0; i < Rf_xlength(value); ++i) {
    value_from_r(call, type, Protected(element_of(value, i)), target + i * type.size,
                 where.element(i));
  }
}

// The first field to give a count sets it, and the rest must agree.
void offer_count(Invocation& call, const Frame& frame, const Field& field, std::size_t length) {
  if (field.count >= 0 && frame.values[field.count] == nullptr &&
      frame.fields[field.count].shape == Shape::kCount) {
    set_count(call, frame, field.count, length);
    frame.values[field.count] = R_NilValue;
  }
  require_length(length, array_length(frame, field), frame.where(field));
}

void member_array_from_r(Invocation& call, const Frame& frame, const Field& field, SEXP value) {
  const Type& type = *field.type;
  const std::size_t length = length_of(type, value);
  if (length == 0 && field.is(kOptional)) return;
  offer_count(call, frame, field, length);
  if (length == 0) return;
  char* target = call.allocate(length, type.size);
  store(frame.slot(field), target);
  elements_from_r(call, type, value, target, frame.where(field));
}

void string_from_r(Invocation& call, const Type& type, SEXP value, char* target,
                   const Argument& where) {
  const std::string text =
      type.kind == Kind::kPath ? as_path(value, where) : as_string(value, where);
  if (type.kind != Kind::kChars) {
    char* copy = call.allocate(text.size() + 1, 1);
    store(target, copy);
    target = copy;
  } else if (text.size() >= type.size) {
    refuse(where, concat("must be shorter than ", type.size, " bytes"));
  }
  std::memcpy(target, text.c_str(), text.size() + 1);
}

bool is_memory(const Type& type) {
  return type.is(kMemory) || type.kind == Kind::kHostData || type.kind == Kind::kImage;
}

void check_memory(Invocation& call, const Frame& frame, const Field& field) {
  const Input* input = call.input_at(frame.target(field));
  if (field.type->kind != Kind::kHandle && frame.fields[field.count].shape == Shape::kCount) {
    if (input != nullptr && !input->native.extent) refuse_unknown_length(frame.where(field));
    return offer_count(call, frame, field, input == nullptr ? 0 : *input->native.extent);
  }
  std::uint64_t bytes = saturating_product(frame.number(field.count), std::max(field.length, 1U));
  if (field.height >= 0) {
    const std::uint64_t pitch = field.pitch < 0 ? bytes : frame.number(field.pitch);
    bytes = span_of_rows(bytes, frame.number(field.height), pitch);
  }
  call.require_bytes(input, bytes, frame.where(field));
}

void single_from_r(Invocation& call, const Frame& frame, const Field& field, SEXP value) {
  const Type& type = *field.type;
  if (type.kind == Kind::kCallback) return callback_from_r(call, frame, field, value);
  const bool is_handle = type.kind == Kind::kHandle;
  if (field.is(kOptional) && (is_handle ? call.is_null(value) : value == R_NilValue)) return;
  if (field.is(kIndirect)) store(frame.slot(field), call.allocate(1, type.size));
  char* target = frame.target(field);
  const Argument where = frame.where(field);
  if (type.kind == Kind::kUnion) {
    record_from_r(call, type, value, target, where, frame.tag_for(field));
  } else {
    value_from_r(call, type, value, target, where);
  }
  if (field.count >= 0 && is_memory(type)) check_memory(call, frame, field);
}

void field_from_r(Invocation& call, const Frame& frame, const Field& field, SEXP value) {
  switch (field.shape) {
    case Shape::kArray:
      return member_array_from_r(call, frame, field, value);
    case Shape::kKernelParams:
      return kernel_params_from_r(call, frame, field, value);
    case Shape::kExtra:
      return store(frame.slot(field), extra_from_r(call, value, frame.where(field)));
    case Shape::kValue:
    case Shape::kCount:
      return single_from_r(call, frame, field, value);
    default:
      // A sibling converts the rest.
      return;
  }
}

// Fields that refer to others are converted after them.
int stage_of(const Field& field) {
  if (field.shape != Shape::kArray && field.count >= 0 && field.type->is(kMemory)) return 2;
  return field.shape > Shape::kCount || field.count >= 0 || field.by >= 0 ? 1 : 0;
}

// The library would take one member's bytes for another's pointers.
void check_tag(const Frame& frame, const Field& field) {
  if (frame.is_in_use(field)) return;
  std::vector<std::string> tags;
  for (const Enumerator& tag : field.when) tags.emplace_back(tag.name);
  refuse(frame.where(field), concat("goes only with ", join(tags, " or ")));
}

}  // namespace

void set_count(Invocation& call, const Frame& frame, int index, std::uint64_t count) {
  const Field& field = frame.fields[index];
  if (frame.target(field) == nullptr) store(frame.slot(field), call.allocate(1, field.type->size));
  store_integer(*field.type, frame.target(field), count);
  if (frame.number(index) != count) refuse(frame.where(field), concat("cannot be ", count));
}

void value_from_r(Invocation& call, const Type& type, SEXP value, char* target,
                  const Argument& where) {
  switch (type.kind) {
    case Kind::kHandle:
      return handle_from_r(call, type, value, target, where);
    case Kind::kHostData:
    case Kind::kImage:
      return host_data_from_r(call, type, value, target, where);
    case Kind::kString:
    case Kind::kPath:
    case Kind::kChars:
      return string_from_r(call, type, value, target, where);
    case Kind::kBytes:
      if (TYPEOF(value) != RAWSXP) reject(where, concat(type.size, " raw bytes"), value);
      require_length(XLENGTH(value), type.size, where);
      std::memcpy(target, bytes_of(value)->data(), type.size);
      return;
    case Kind::kArray:
      require_length(length_of(*type.element, value), type.size / type.element->size, where);
      return elements_from_r(call, *type.element, value, target, where);
    case Kind::kRecord:
    case Kind::kUnion:
      return record_from_r(call, type, value, target, where, std::nullopt);
    default:
      return number_from_r(type, value, target, where);
  }
}

void frame_from_r(Invocation& call, const Frame& frame) {
  const int count = frame.fields.size();
  int last_stage = 0;
  for (int stage = 0; stage <= last_stage; ++stage) {
    for (int i = 0; i < count; ++i) {
      const Field& field = frame.fields[i];
      // A list that is left out is empty, and must still agree with its count or its kernel.
      const bool is_implied = field.when.empty() &&
                              (field.shape == Shape::kArray || field.shape == Shape::kKernelParams);
      SEXP value = frame.values[i] == nullptr && is_implied ? R_NilValue : frame.values[i];
      if (value == nullptr || !field.is(kIn)) continue;
      last_stage = std::max(last_stage, stage_of(field));
      if (stage_of(field) == stage) field_from_r(call, frame, field, value);
    }
  }
  for (int i = 0; i < count; ++i) {
    if (frame.values[i] != nullptr) check_tag(frame, frame.fields[i]);
  }
}

void Invocation::from_r(const Type& type, SEXP value, void* target, const Tag* tag) {
  if (!is_number(type)) return whole_argument_from_r(type, value, target, tag);
  number_from_r(type, value, static_cast<char*>(target), argument_);
}

// Inputs are told apart by where they were put, so that must be a place that is not used again.
void Invocation::whole_argument_from_r(const Type& type, SEXP value, void* target, const Tag* tag) {
  char* slot = allocate(1, type.size);
  if (tag != nullptr) {
    record_from_r(*this, type, value, slot, argument_, tag->value);
  } else if (type.kind == Kind::kHandle) {
    handle_from_r(*this, type, value, slot, argument_);
  } else {
    value_from_r(*this, type, value, slot, argument_);
  }
  // A copy of a constant size is one instruction.
  type.size == 8 ? std::memcpy(target, slot, 8) : std::memcpy(target, slot, type.size);
  if (type.kind != Kind::kRecord && inputs_ != nullptr && inputs_->slot == slot) {
    inputs_->name = argument_;
  }
}

Elements<void> Invocation::array_from_r(const Type& element, SEXP value) {
  const std::size_t length = length_of(element, value);
  if (length == 0) return {};
  char* target = allocate(length, element.size);
  elements_from_r(*this, element, value, target, argument_);
  Input* only = is_single(element, value) ? input_at(target) : nullptr;
  if (only != nullptr) only->name = argument_;
  return {target, length};
}

}  // namespace cudr::binding
