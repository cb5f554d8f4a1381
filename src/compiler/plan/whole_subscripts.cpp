// Reading parts of a vector, and joining vectors, outside loops.

#include <algorithm>

#include "array/transfer.h"
#include "compiler/plan/checked_subscripts.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/masks.h"
#include "compiler/plan/whole_rules.h"
#include "compiler/syntax/reader.h"

namespace cudr::compiler {
namespace {

bool is_mask(const Object& subscript) {
  return subscript.is_data && subscript.type == Type::kLogical;
}

Item one_element(const Call& call) {
  const Item& x = call.items[0];
  if (call.keeps_numbers || call.items.size() != 2 || x->array == nullptr || x->is_factor)
    return nullptr;
  const Object& subscript = *call.items[1];
  const bool exists =
      subscript.value >= 1 && subscript.value <= static_cast<double>(x->shape.length);
  if (!subscript.is_scalar() || is_mask(subscript) || !exists) return nullptr;
  return from_r(download(*x->array->view(static_cast<std::size_t>(subscript.value) - 1, 1), "x"));
}

Offer left_for_subscript() {
  return unable(
      "the device takes a subscript only if it is empty, a mask as long as the vector, a few "
      "negative numbers, or positions that all exist");
}

bool picks_one(const Item& subscript) {
  return is_one_string(subscript->r) ||
         (subscript->is_scalar() && subscript->value > 0 && !is_mask(*subscript));
}

// The device picks the values, and R their names.
Offer labelled_subset(const Call& call) {
  const Item& x = call.items[0];
  const std::size_t count = call.items.size() - (call.tags.back() == "drop" ? 2 : 1);
  const std::size_t rank = x->shape.dim.size();
  const std::optional<bool> drops =
      flag_or(count + 1 < call.items.size() ? call.items.back() : nullptr, true);
  const auto is_named = [](const std::string& tag) { return !tag.empty(); };
  if (call.row->name != "[" || x->is_factor || !drops || rank == 1 ||
      (count != 1 && count != rank) || (rank > 0 && x->shape.names.get() != R_NilValue) ||
      std::any_of(call.tags.begin(), call.tags.begin() + 1 + static_cast<int>(count), is_named)) {
    return unable(
        "the device does not carry these names through a subscript; remove them with unname()");
  }
  if (count == 1 && call.items[1]->is_absent()) return x;
  Call bare{call.row, {unlabelled(x)}, {""}, call.code};
  for (std::size_t axis = 0; axis < count; ++axis) {
    Item subscript = call.items[axis + 1];
    if (is_one_string(subscript->r)) {
      SEXP names = count == 1 ? x->shape.names.get() : labels_of(*x, axis);
      if (LENGTH(STRING_ELT(subscript->r, 0)) == 0) return left_for_subscript();
      subscript = from_r(call_r("base", "match", {subscript->r, names}));
      if (ISNAN(subscript->value)) return left_for_subscript();
    }
    bare.items.push_back(subscript);
    bare.tags.emplace_back();
  }
  const Items subscripts(bare.items.begin() + 1, bare.items.end());
  if (count > 1) {
    bare.items.push_back(from_number(Type::kLogical, 0));
    bare.tags.emplace_back("drop");
  }
  const Offer values = offer(bare);
  if (values.result == nullptr) return values;
  if (values.result->in_r || values.result->shape.length == 0) return Offer::Left::kAsTrivial;
  for (std::size_t axis = 0; axis < count && (rank == 0 || count > 1); ++axis) {
    SEXP labels = labels_of(*x, axis);
    if (labels == R_NilValue) continue;
    const Protected kept(subscripts[axis]->is_absent()
                             ? labels
                             : call_r("base", "[", {labels, to_r(subscripts[axis])}));
    set_labels(*values.result, axis, kept);
  }
  if (count > 1) copy_titles(*x, *values.result);
  return count > 1 && *drops ? apply("drop", {values.result}) : values.result;
}

// R keeps the names only if the rows and the columns have the same.
Offer labelled_diagonal(const Call& call) {
  if (call.items.size() != 1 || call.items[0]->shape.dim.size() != 2 ||
      !call.items[0]->has_labels() || (!call.tags[0].empty() && call.tags[0] != "x")) {
    return nullptr;
  }
  const Item& x = call.items[0];
  if (x->in_r) return only_moved();
  const Offer values = offer({call.row, {unlabelled(x)}, {""}, call.code});
  if (values.result != nullptr && labels_of(*x, 0) != R_NilValue &&
      apply("has_matching_names", {x})->value == 1) {
    const Protected count(r_number(values.result->shape.length));
    set_labels(*values.result, 0, Protected(call_r("base", "rep_len", {labels_of(*x, 0), count})));
  }
  return values;
}

// x[cells], where a matrix of numbers has a column for each axis of x.
Item cells_of(const Call& call) {
  if (call.row->name != "[" || call.items.size() != 2) return nullptr;
  const Item& x = call.items[0];
  const Item& cells = call.items[1];
  const std::vector<int>& dim = x->shape.dim;
  if (dim.size() < 2 || !cells->is_data || is_mask(*cells) || cells->shape.dim.size() != 2 ||
      cells->shape.dim[1] != static_cast<int>(dim.size()) || cells->shape.dim[0] < 2) {
    return nullptr;
  }
  const auto number = [](double value) { return from_number(Type::kDouble, value); };
  Item positions = number(1);
  double stride = 1;
  for (std::size_t axis = 0; axis < dim.size(); stride *= dim[axis++]) {
    const Item column = apply(
        "[", {unlabelled(cells), from_r(R_MissingArg), number(static_cast<double>(axis + 1))});
    const Item places = apply("trunc", {apply("as.double", {column})});
    if (!(apply("min", {places})->value >= 1 && apply("max", {places})->value <= dim[axis]))
      return nullptr;
    positions =
        apply("+", {positions, apply("*", {apply("-", {places, number(1)}), number(stride)})});
  }
  return apply("[", {unlabelled(x), positions});
}

Offer subset(const Call& call) {
  if (call.items.empty() || !call.items[0]->is_data) return Offer::Left::kAsTrivial;
  const bool is_all_in_r = std::all_of(call.items.begin(), call.items.end(), is_at_hand_in_r);
  const bool picks_many = !std::all_of(call.items.begin() + 1, call.items.end(), picks_one);
  const bool has_labels = call.items[0]->has_labels();
  if (!picks_many && (is_all_in_r || has_labels)) return Offer::Left::kAsTrivial;
  const bool has_recipe =
      std::any_of(call.items.begin(), call.items.end(), [](const Item& x) { return !x->in_r; });
  if (is_all_in_r && (has_labels || !has_recipe)) return only_moved();
  std::size_t count = 0;
  while (count + 1 < call.items.size() && call.tags[count + 1].empty()) ++count;
  // R takes any other argument as a subscript, and only those that were counted are checked.
  const auto is_option = [](const std::string& tag) { return tag == "drop" || tag == "exact"; };
  if (count == 0 ||
      !std::all_of(call.tags.begin() + 1 + static_cast<int>(count), call.tags.end(), is_option))
    return unable("the device takes subscripts only without names, and before `drop`");
  if (Item picked = cells_of(call)) return picked;
  if (has_labels) return labelled_subset(call);
  if (Item element = one_element(call)) return element;
  // R keeps the attributes of x[], and the dim of an array of rank 1.
  if (call.items[0]->shape.dim.size() == 1)
    return unable("its vector is an array of rank 1; as.vector() makes it plain");
  if (call.row->name == "[" && call.items.size() == 2 && call.items[1]->is_absent())
    return call.items[0];
  if (const Item chosen = offer_masked(call)) return settled(chosen);
  Call plain = call;
  for (std::size_t axis = 0; axis < count; ++axis) {
    Item& given = plain.items[axis + 1];
    const std::size_t extent = extent_for(*call.items[0], axis, count);
    // `[[` takes neither masks nor several positions.
    if (call.row->name == "[[" && !picks_one(given)) return Offer::Left::kAsTrivial;
    std::optional<Subscript> subscript = checked(given, extent);
    if (const Item mask = subscript ? nullptr : as_mask(given, extent)) {
      if (!has_na(mask)) subscript = where_true(mask);
    }
    if (!subscript) return picks_many ? left_for_subscript() : Offer::Left::kAsTrivial;
    if (subscript->count == 0) return Offer::Left::kAsTrivial;
    given = subscript->positions;
  }
  Offer outcome = offer_fused(plain);
  if (outcome.result != nullptr) outcome.result->facts.range = known_range(call.items[0]);
  return outcome;
}

Item bare_values(const Item& x) {
  return x->has_labels() || x->attributes.get() != R_NilValue ? unlabelled(x) : x;
}

// The device joins the values, and R their names.
Offer labelled_combination(const Call& call) {
  Items parts;
  const auto count = static_cast<R_xlen_t>(call.items.size());
  const Protected names(new_vector(VECSXP, count));
  const Protected lengths(new_vector(REALSXP, count));
  const Protected tags(new_vector(STRSXP, count));
  for (R_xlen_t k = 0; k < count; ++k) {
    const Item& item = call.items[k];
    const std::string& tag = call.tags[k];
    if (tag == "use.names" || tag == "recursive" || item->is_factor ||
        (!item->is_data && !item->is_null()))
      return nullptr;
    REAL(lengths)[k] = item->is_data ? static_cast<double>(item->shape.length) : 0;
    SET_STRING_ELT(tags, k, r_char(tag));
    if (!item->is_data) continue;
    SET_VECTOR_ELT(names, k,
                   item->shape.dim.size() == 1 ? labels_of(*item, 0) : item->shape.names.get());
    parts.push_back(bare_values(item));
  }
  const Offer values =
      offer_fused({call.row, parts, std::vector<std::string>(parts.size()), call.code});
  if (values.result != nullptr)
    set_labels(*values.result, 0,
               Protected(call_r("cudr", "combined_names", {names, lengths, tags})));
  return values;
}

// Joining R's own vectors is no faster on the device.
Offer combine(const Call& call) {
  bool is_all_in_r = true;
  bool has_names = false;
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    is_all_in_r &= call.items[k]->in_r;
    has_names |= !call.tags[k].empty() || call.items[k]->has_labels();
  }
  if (is_all_in_r) return only_moved();
  return has_names ? labelled_combination(call) : nullptr;
}

// cbind() and rbind() of vectors and matrices that fit.
template <bool kByRows>
Offer bind(const Call& call) {
  constexpr std::size_t kAlong = kByRows ? 1 : 0;
  if (std::all_of(call.items.begin(), call.items.end(), is_at_hand_in_r)) return only_moved();
  const auto is_matrix = [](const Object& x) { return x.shape.dim.size() == 2; };
  const auto height_of = [&](const Object& x) -> std::size_t {
    return is_matrix(x) ? x.shape.dim[kAlong] : x.shape.length;
  };
  std::size_t height = 0;
  for (const Item& item : call.items) {
    if (item->is_null()) continue;
    if (!item->is_data || item->is_factor || item->shape.dim.size() > 2 || item->shape.length == 0)
      return nullptr;
    height = std::max(height, height_of(*item));
  }
  // The first part that has a name for each place gives them to all.
  SEXP shared = R_NilValue;
  const Item rows = from_number(Type::kDouble, static_cast<double>(height));
  Items parts;
  std::vector<Root> labels;
  SEXP code = CDR(call.code);
  for (std::size_t k = 0; k < call.items.size(); ++k, code = CDR(code)) {
    const Item& item = call.items[k];
    if (item->is_null()) continue;
    if (height_of(*item) != height && (is_matrix(*item) || item->shape.length != 1)) return nullptr;
    if (shared == R_NilValue && height_of(*item) == height)
      shared = labels_of(*item, is_matrix(*item) ? kAlong : 0);
    const Item bare = bare_values(item);
    const auto length = static_cast<double>(std::max(height, item->shape.length));
    parts.push_back(apply("rep_len", {kByRows && is_matrix(*item) ? apply("t", {bare}) : bare,
                                      from_number(Type::kDouble, length)}));
    if (is_matrix(*item)) {
      SEXP own = labels_of(*item, 1 - kAlong);
      labels.emplace_back(own != R_NilValue ? own
                                            : new_vector(STRSXP, item->shape.dim[1 - kAlong]));
    } else {
      const bool is_variable = call.tags[k].empty() && TYPEOF(CAR(code)) == SYMSXP;
      labels.emplace_back(r_string(is_variable ? utf8(PRINTNAME(CAR(code))) : call.tags[k]));
    }
  }
  Item result = apply("matrix", {compiler::apply("c", parts), rows});
  if (kByRows) result = apply("t", {result});
  const Protected all(new_vector(VECSXP, static_cast<R_xlen_t>(labels.size())));
  for (R_xlen_t k = 0; k < XLENGTH(all); ++k) SET_VECTOR_ELT(all, k, labels[k]);
  if (result->in_r) return nullptr;
  set_labels(*result, 1 - kAlong, Protected(call_r("cudr", "joined_labels", {all})));
  set_labels(*result, kAlong, shared);
  return done_on_device(call, "fused", result);
}

const WholeArrayRules kRules = {{"[", subset},          {"[[", subset},
                                {"c", combine},         {"diag", labelled_diagonal},
                                {"cbind", bind<false>}, {"rbind", bind<true>}};

}  // namespace

}  // namespace cudr::compiler
