#include "compiler/plan/object.h"

#include <algorithm>

#include "array/transfer.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/uploads.h"

namespace cudr::compiler {
namespace {

using Kind = Object::Kind;

// Narrow types are widened when they are first computed with.
std::optional<Type> working_type(ElementType type) {
  const ElementInfo& info = element_info(type);
  if (info.kind == ElementKind::kFloat) return info.size == 8 ? Type::kDouble : Type::kFloat;
  if (info.r_type == ElementType::kLogical) return Type::kLogical;
  if (info.r_type == ElementType::kInt32) return Type::kInteger;
  return info.r_type == ElementType::kFloat64 ? std::optional(Type::kDouble) : std::nullopt;
}

// Other handles are left alone, as finding their objects could restore them or fail.
Array* array_in(SEXP pointer) {
  const bool is_live = R_ExternalPtrAddr(pointer) != nullptr;
  return is_live || Rf_inherits(pointer, "gpu_array") == TRUE ? find_array(pointer, "x") : nullptr;
}

Root other_attributes(SEXP vector) {
  static const Root& plain = *new Root(Rf_allocVector(LGLSXP, 0));
  const Protected holder(new_vector(LGLSXP, 0));
  Rf_copyMostAttrib(vector, holder);
  return R_compute_identical(holder, plain, 0) == TRUE ? Root() : Root(holder);
}

SEXP make_list(const Object& list, FunctionRef<SEXP(const Item&)> convert) {
  const Call& fields = list.call;
  const Protected result(new_vector(VECSXP, static_cast<R_xlen_t>(fields.items.size())));
  R_xlen_t place = 0;
  for (const Item& field : fields.items) SET_VECTOR_ELT(result, place++, convert(field));
  if (!join(fields.tags, "").empty()) {
    Rf_setAttrib(result, R_NamesSymbol, Protected(r_strings(fields.tags)));
  }
  return result;
}

SEXP bring_to_r(const Item& item) {
  if (item->kind == Kind::kLost) {
    fail(kTranslateError, "`", item->name,
         "` was private to each iteration of a parallel loop, so "
         "it has no value after the loop. Store what you need in a vector that the loop indexes.");
  }
  if (item->kind == Kind::kList)
    return make_list(*item, [](const Item& field) { return to_r(field); });
  if (is_cheap_in_r(*item)) return apply_in_r(item->call)->r;
  if (item->is_pending()) compute(*item);
  const Array& array = *item->array;
  Journal::note_transfer("download", item->name, array.bytes());
  const Protected value(download(*array.seen_as(array.element_type(), item->shape), "x"));
  if (item->attributes.get() != R_NilValue) Rf_copyMostAttrib(item->attributes, value);
  return value;
}

}  // namespace

Items Call::matched() const {
  const Matching matching = match_arguments(row->formals, tags);
  if (!matching.problem.empty()) return {};
  Items ordered;
  for (std::size_t k = 0; k < row->formals.size(); ++k) {
    const int position = matching.formals[k];
    if (row->formals[k].name == "...") continue;
    if (position < 0 && row->formals[k].value->is(Node::Kind::kEmpty)) return {};
    ordered.push_back(position < 0 ? nullptr : items[position]);
  }
  for (const int position : matching.dots) ordered.push_back(items[position]);
  return ordered;
}

ElementType element_type_of(Type type) {
  constexpr ElementType kTypes[] = {ElementType::kBool,    ElementType::kInt64,
                                    ElementType::kLogical, ElementType::kInt32,
                                    ElementType::kFloat32, ElementType::kFloat64};
  return kTypes[static_cast<int>(type)];
}

Item from_array(ArrayPtr array) {
  auto item = std::make_shared<Object>();
  if (const auto type = working_type(array->element_type())) {
    item->kind = Kind::kData;
    item->type = *type;
  }
  item->shape = array->shape();
  item->array = std::move(array);
  return item;
}

Item from_r(SEXP value) {
  const int type = TYPEOF(value);
  const Protected kept(value);
  if (Array* array = type == EXTPTRSXP ? array_in(value) : nullptr) {
    Item item = from_array(share(*array));
    item->is_borrowed = true;
    return item;
  }
  auto item = std::make_shared<Object>();
  item->in_r = true;
  if (value != R_NilValue) item->r = Root(value);
  item->is_factor = Rf_isFactor(value) == TRUE;
  if ((type != REALSXP && type != INTSXP && type != LGLSXP) ||
      (Rf_isObject(value) == TRUE && !item->is_factor)) {
    return item;
  }
  item->kind = Kind::kData;
  item->type = type == REALSXP ? Type::kDouble : type == INTSXP ? Type::kInteger : Type::kLogical;
  item->shape = Shape::of(value);
  if (item->is_scalar()) {
    item->value = Rf_asReal(value);
  } else {
    item->attributes = other_attributes(value);
  }
  return item;
}

Item from_number(Type type, double value) {
  if (is_real(type)) return from_r(Rf_ScalarReal(value));
  const int whole = ISNAN(value) ? NA_INTEGER : static_cast<int>(value);
  return from_r(type == Type::kLogical ? Rf_ScalarLogical(whole) : Rf_ScalarInteger(whole));
}

Item from_list(Items fields, std::vector<std::string> names) {
  auto list = std::make_shared<Object>();
  list->kind = Kind::kList;
  list->call.items = std::move(fields);
  list->call.tags = std::move(names);
  return list;
}

Item from_arguments(SEXP list) {
  if (TYPEOF(list) != VECSXP) reject("arguments", "a list", list);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  Item result = from_list({}, {});
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    result->call.items.push_back(from_r(VECTOR_ELT(list, k)));
    result->call.tags.push_back(names == R_NilValue ? "" : utf8(STRING_ELT(names, k)));
  }
  return result;
}

bool is_cheap_in_r(const Object& object) {
  const Items& items = object.call.items;
  return object.is_pending() && object.call.row->role == Role::kRearranging &&
         object.type != Type::kFloat &&
         std::all_of(items.begin(), items.end(), [](const Item& item) { return item->in_r; });
}

SEXP to_r(const Item& item) {
  if (item->in_r) return item->r;
  item->r = Root(Protected(bring_to_r(item)));
  item->in_r = true;
  if (item->is_scalar()) item->value = Rf_asReal(item->r);
  // A long vector is still made on the device sooner than uploaded.
  if (item->is_pending() && item->shape.length < kShortestLazy) item->call = {};
  return item->r;
}

std::optional<double> single_value(const Item& item) {
  if (item->is_scalar()) return item->value;
  if (!item->is_data() || item->shape.length != 1) return std::nullopt;
  return Rf_asReal(to_r(item));
}

const ArrayPtr& to_array(const Item& item) {
  if (item->is_pending()) compute(*item);
  const ElementType type = element_type_of(item->type);
  if (item->array == nullptr) {
    item->array = uploaded(*item);
    item->is_borrowed = true;
  } else if (item->array->element_type() != type) {
    item->array = cast(*item->array, type, current_stream(), "x");
    item->is_borrowed = false;
  }
  return item->array;
}

SEXP to_gpu_array(const Item& item) {
  if (item->is_pending()) compute(*item);
  // What the cache of uploads holds must stay as it is.
  if (item->array == nullptr || (item->in_r && item->is_borrowed)) {
    const bool fits =
        item->is_data() ? !item->is_factor : TYPEOF(item->r) == CPLXSXP || is_integer64(item->r);
    if (!fits) return item->r;
    Journal::note_transfer("upload", item->name, item->shape.length * size_of(item->type));
    const auto type = item->is_data() ? std::optional(element_type_of(item->type)) : std::nullopt;
    return wrap_array(upload(item->r, type, current_stream(), "x"));
  }
  item->is_borrowed = true;
  const Shape& held = item->array->shape();
  const bool is_as_held = item->array.use_count() == 1 && held.dim == item->shape.dim &&
                          held.names.get() == item->shape.names.get() &&
                          held.dimnames.get() == item->shape.dimnames.get();
  return wrap_array(is_as_held ? item->array
                               : item->array->seen_as(item->array->element_type(), item->shape));
}

SEXP to_result(const Item& item, bool as_arrays) {
  if (item->kind == Kind::kList) {
    return make_list(*item, [&](const Item& field) { return to_result(field, as_arrays); });
  }
  const bool is_one = item->shape.length == 1 && item->shape.dim.empty();
  const bool fits =
      (item->is_data() || item->array != nullptr) && item->attributes.get() == R_NilValue;
  return as_arrays && !is_one && fits ? to_gpu_array(item) : to_r(item);
}

}  // namespace cudr::compiler
