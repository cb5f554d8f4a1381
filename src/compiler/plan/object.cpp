#include "compiler/plan/object.h"

#include <algorithm>

#include "array/r_vector.h"
#include "array/transfer.h"
#include "compiler/plan/device_numbers.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/masks.h"
#include "compiler/plan/temporaries.h"
#include "compiler/plan/uploads.h"
#include "device/capture.h"

namespace cudr::compiler {
namespace {

constexpr std::size_t kDefaultSmall = 4096;

// Narrow types are widened when they are first computed with.
std::optional<Type> working_type(ElementType type) {
  const ElementInfo& info = element_info(type);
  if (info.kind == ElementKind::kFloat) return info.size == 8 ? Type::kDouble : Type::kFloat;
  if (info.kind == ElementKind::kComplex) return Type::kComplex;
  if (info.r_type == ElementType::kLogical) return Type::kLogical;
  if (info.r_type == ElementType::kInt32) return Type::kInteger;
  return info.r_type == ElementType::kFloat64 ? std::optional(Type::kDouble) : std::nullopt;
}

double scalar_of(SEXP value) { return TYPEOF(value) == CPLXSXP ? NA_REAL : Rf_asReal(value); }

// The same elements with the attributes that an R vector has now.
Item seen_through(SEXP vector, Item item) {
  Root attributes = other_attributes(vector);
  const bool has_any = attributes.get() != R_NilValue || item->attributes.get() != R_NilValue;
  if (item->shape.is_that_of(vector) &&
      (!has_any || R_compute_identical(attributes, item->attributes, 0) == TRUE)) {
    return item;
  }
  const Item seen = from_array(to_array(item));
  seen->is_borrowed = true;
  seen->shape = Shape::of(vector);
  seen->attributes = std::move(attributes);
  return seen;
}

Item from_gpu_array(SEXP vector, ArrayContents& contents) {
  if (const Item pending = std::dynamic_pointer_cast<Object>(contents.deferred());
      pending != nullptr && pending->is_pending()) {
    return seen_through(vector, pending);
  }
  const Item item = from_array(contents.array());
  item->is_borrowed = true;
  item->shape = Shape::of(vector);
  item->attributes = other_attributes(vector);
  return item;
}

bool has_class_of_its_own(SEXP array) {
  SEXP classes = Rf_getAttrib(array, R_ClassSymbol);
  return Rf_xlength(classes) > 1 ||
         (classes != R_NilValue && std::string_view(CHAR(STRING_ELT(classes, 0))) != "gpu_array");
}

// Items that read one range share one copy of it.
void keep_values(const std::vector<std::shared_ptr<LateReader>>& readers) {
  std::vector<std::pair<ArrayPtr, ArrayPtr>> copies;
  for (const auto& reader : readers) {
    Object& item = static_cast<Object&>(*reader);
    const auto is_its_copy = [&](const auto& pair) {
      return pair.first == item.array || pair.second == item.array;
    };
    auto copy = std::find_if(copies.begin(), copies.end(), is_its_copy);
    if (copy == copies.end()) {
      Stream& stream = item.array->stream();
      const ArrayPtr values = cast(*item.array, item.array->element_type(),
                                   item.is_from_capture ? stream : stream.outside_capture(), "x");
      copy = copies.emplace(copies.end(), item.array, values);
    }
    item.array = copy->second;
  }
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
  constexpr ElementType kTypes[] = {
      ElementType::kBool,    ElementType::kInt64,   ElementType::kLogical,   ElementType::kInt32,
      ElementType::kFloat32, ElementType::kFloat64, ElementType::kComplex128};
  return kTypes[static_cast<int>(type)];
}

SEXPTYPE vector_type_of(Type type) { return r_type_of(element_info(element_type_of(type)).r_type); }

std::size_t smallest_large() {
  static SEXP name = Rf_install("cudr.small");
  SEXP option = Rf_GetOption1(name);
  if (option == R_NilValue) return kDefaultSmall;
  const double length = as_double(option, "options(cudr.small)");
  if (!(length >= 0)) reject("options(cudr.small)", "a length", option);
  return static_cast<std::size_t>(std::min(length, 0x1p62));
}

Root other_attributes(SEXP vector) {
  static const Root& plain = *new Root(Rf_allocVector(LGLSXP, 0));
  // The attributes that every gpu_array has. An array with only these is recognised quickly.
  static Root& plain_array = *new Root();
  const Protected all(new_vector(LGLSXP, 0));
  Rf_copyMostAttrib(vector, all);
  if (R_compute_identical(all, Rf_isObject(vector) == TRUE ? plain_array : plain, 0) == TRUE) {
    return {};
  }
  if (Rf_inherits(vector, "gpu_array") != TRUE) return Root(all);
  const Protected own(new_vector(LGLSXP, 0));
  copy_own_attributes(vector, own);
  if (R_compute_identical(own, plain, 0) != TRUE) return Root(own);
  plain_array = Root(all);
  return {};
}

Item from_array(ArrayPtr array) {
  auto item = std::make_shared<Object>();
  if (const auto type = working_type(array->element_type())) {
    item->is_data = true;
    item->type = *type;
  }
  item->shape = array->shape();
  item->array = std::move(array);
  return item;
}

Item from_r(SEXP value) {
  const int type = TYPEOF(value);
  const Protected kept(value);
  if (ArrayContents* array = array_contents(value)) {
    if (!has_class_of_its_own(value)) return from_gpu_array(value, *array);
  } else if (Temporary* temporary = temporary_of(value)) {
    if (Rf_isObject(value) != TRUE) return seen_through(value, settled(temporary->item()));
  }
  if (Rf_isObject(value) == TRUE && Rf_inherits(value, "gpu_array") == TRUE) {
    if (type == EXTPTRSXP) return from_r(vector_of_pointer(value));
    if (Rf_isVector(value) == TRUE) return from_r(values_of_array(value));
  }
  auto item = std::make_shared<Object>();
  item->in_r = true;
  if (value != R_NilValue) item->r = Root(value);
  item->is_factor = Rf_isFactor(value) == TRUE;
  if ((type != REALSXP && type != INTSXP && type != LGLSXP && type != CPLXSXP) ||
      Rf_isS4(value) != FALSE || (Rf_isObject(value) == TRUE && !item->is_factor)) {
    return item;
  }
  item->is_data = true;
  item->type = type == CPLXSXP   ? Type::kComplex
               : type == REALSXP ? Type::kDouble
               : type == INTSXP  ? Type::kInteger
                                 : Type::kLogical;
  item->shape = Shape::of(value);
  if (item->is_scalar()) {
    item->value = scalar_of(value);
  } else {
    item->attributes = other_attributes(value);
  }
  return item;
}

Item from_r_as_is(SEXP value) {
  const Temporary* temporary = temporary_of(value);
  const bool is_unsettled = temporary != nullptr && temporary->item()->is_unsettled() &&
                            Shape().is_that_of(value) &&
                            other_attributes(value).get() == R_NilValue;
  return is_unsettled ? temporary->item() : from_r(value);
}

const Item& settled(const Item& item) {
  if (item->masked != nullptr) gather_chosen(*item);
  if (item->is_device_number()) bring_to_r(item);
  return item;
}

double element_in_r(const Object& x, std::size_t k) {
  const auto place = static_cast<R_xlen_t>(k);
  if (is_real(x.type)) return REAL_ELT(x.r, place);
  const int whole = x.type == Type::kInteger ? INTEGER_ELT(x.r, place) : LOGICAL_ELT(x.r, place);
  return whole == NA_INTEGER ? NA_REAL : whole;
}

Item from_number(Type type, double value) {
  if (is_real(type)) return from_r(Rf_ScalarReal(value));
  const int whole = ISNAN(value) ? NA_INTEGER : static_cast<int>(value);
  return from_r(type == Type::kLogical ? Rf_ScalarLogical(whole) : Rf_ScalarInteger(whole));
}

Item from_complex(double real, double imaginary) {
  Rcomplex number;
  number.r = real;
  number.i = imaginary;
  return from_r(Rf_ScalarComplex(number));
}

Call from_arguments(SEXP list) {
  if (TYPEOF(list) != VECSXP) reject("arguments", "a list", list);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  Call call;
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    call.items.push_back(from_r(VECTOR_ELT(list, k)));
    call.tags.push_back(names == R_NilValue ? "" : utf8(STRING_ELT(names, k)));
  }
  return call;
}

bool is_cheap_in_r(const Object& object) {
  const Items& items = object.call.items;
  return object.is_pending() && object.call.row->role == Role::kRearranging &&
         object.type != Type::kFloat &&
         std::all_of(items.begin(), items.end(), [](const Item& item) { return item->in_r; });
}

bool preserve(const Item& item) {
  if (item->is_pending()) return !item->pending.cannot_wait;
  if (item->array == nullptr || !item->is_borrowed) return true;
  Allocation& memory = item->array->allocation();
  item->is_from_capture = Capture::active() != nullptr;
  memory.add_late_reader(item, keep_values);
  return !memory.changes_unseen();
}

SEXP fresh_r_value(const Item& item) {
  if (settled(item)->in_r) return call_safely([&] { return Rf_shallow_duplicate(item->r); });
  if (is_cheap_in_r(*item)) return call_in_r(item->call);
  if (item->is_pending()) compute(*item);
  const ArrayPtr array = item->array;
  const Protected value(download(*array->seen_as(array->element_type(), item->shape), "x"));
  Journal::note_transfer("download", item->name, array->bytes());
  if (item->attributes.get() != R_NilValue) Rf_copyMostAttrib(item->attributes, value);
  return value;
}

SEXP to_r(const Item& item) {
  if (settled(item)->in_r) return item->r;
  item->r = Root(Protected(fresh_r_value(item)));
  item->in_r = true;
  if (item->is_scalar()) item->value = scalar_of(item->r);
  // A long vector is still made on the device sooner than uploaded.
  if (item->is_scalar() || item->shape.length < smallest_large()) item->call = {};
  return item->r;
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

ArrayPtr Object::take_array() {
  const Item self = shared_from_this();
  if (is_pending()) compute(*this);
  if (is_borrowed || array->allocation().weak_from_this().use_count() > 1 ||
      array.use_count() > 1) {
    return cast(*array, array->element_type(), array->stream(), "x");
  }
  // Pending work may still read this item.
  is_borrowed = true;
  preserve(self);
  return array;
}

SEXP to_gpu_array(const Item& item) {
  const auto with_attributes = [&](SEXP made) {
    if (item->attributes.get() == R_NilValue) return made;
    const Protected vector(made);
    const Protected classes(Rf_getAttrib(vector, R_ClassSymbol));
    Rf_copyMostAttrib(item->attributes, vector);
    Rf_setAttrib(vector, R_ClassSymbol, classes);
    return made;
  };
  if (item->is_pending()) {
    return with_attributes(wrap_deferred(item, element_type_of(item->type), item->shape));
  }
  if (item->array != nullptr) {
    const ArrayPtr array = item->take_array();
    return with_attributes(wrap_array(array->seen_as(array->element_type(), item->shape)));
  }
  SEXP values = item->r;
  const bool is_object = Rf_isObject(values) == TRUE;
  if (is_object ? !is_integer64(values) : !item->is_data) return values;
  Journal::note_transfer("upload", item->name, item->shape.length * size_of(item->type));
  const auto type = item->is_data ? std::optional(element_type_of(item->type)) : std::nullopt;
  if (!is_object) item->attributes = other_attributes(values);
  return with_attributes(wrap_array(upload(values, type, current_stream(), "x")));
}

}  // namespace cudr::compiler
