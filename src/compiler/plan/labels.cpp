#include "compiler/plan/labels.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace cudr::compiler {
namespace {

bool is_null(SEXP value) { return value == R_NilValue; }

// One element of dimnames, with its own name.
struct Axis {
  SEXP labels = R_NilValue;
  SEXP title = nullptr;  // null if dimnames has no names
};

Axis axis_of(const Object& x, std::size_t axis) {
  SEXP dimnames = x.shape.dimnames;
  if (is_null(dimnames) || axis >= x.shape.dim.size()) return {};
  SEXP titles = Rf_getAttrib(dimnames, R_NamesSymbol);
  const auto place = static_cast<R_xlen_t>(axis);
  return {VECTOR_ELT(dimnames, place), is_null(titles) ? nullptr : STRING_ELT(titles, place)};
}

Axis elements_of(const Object& x) {
  return x.shape.dim.empty() ? Axis{x.shape.names} : axis_of(x, 0);
}

void set_axes(Object& result, const std::vector<Axis>& axes) {
  const auto count = static_cast<R_xlen_t>(axes.size());
  const Protected dimnames(new_vector(VECSXP, count));
  const Protected titles(new_vector(STRSXP, count));
  bool has_labels = false;
  bool has_titles = false;
  for (R_xlen_t k = 0; k < count; ++k) {
    if (Rf_xlength(axes[k].labels) == result.shape.dim[k])
      SET_VECTOR_ELT(dimnames, k, axes[k].labels);
    if (axes[k].title != nullptr) SET_STRING_ELT(titles, k, axes[k].title);
    has_labels |= !is_null(VECTOR_ELT(dimnames, k));
    has_titles |= axes[k].title != nullptr;
  }
  if (has_titles) Rf_setAttrib(dimnames, R_NamesSymbol, titles);
  if (has_labels) result.shape.dimnames = Root(dimnames);
}

void copy_from(const Object& x, Object& result) {
  if (!x.is_data || x.shape.length != result.shape.length) return;
  if (result.has_labels() || x.shape.dim != result.shape.dim) return;
  result.shape.names = x.shape.names;
  result.shape.dimnames = x.shape.dimnames;
}

void copy_dropped(const Object& x, Object& result) {
  if (x.shape.dim.size() < 2) return copy_from(x, result);
  std::vector<Axis> kept;
  std::vector<Axis> labelled;
  for (std::size_t axis = 0; axis < x.shape.dim.size(); ++axis) {
    if (x.shape.dim[axis] != 1) kept.push_back(axis_of(x, axis));
    if (!is_null(axis_of(x, axis).labels)) labelled.push_back(axis_of(x, axis));
  }
  if (kept.size() > 1) return set_axes(result, kept);
  // A single element keeps a name only if there is no choice.
  if (kept.empty()) kept = labelled;
  if (kept.size() == 1) result.shape.names = Root(kept[0].labels);
}

Root source_names(int source, const Resolver& resolver) {
  const Item& input = resolver.items[(source - 1) / kSourcesPerInput];
  const int axis = (source - 1) % kSourcesPerInput;
  if (axis == kLevels) return Root(Rf_getAttrib(input->r, R_LevelsSymbol));
  return Root(axis == kPercentages ? call_r("cudr", "percentages", {to_r(input)})
                                   : labels_of(*input, axis));
}

}  // namespace

SEXP labels_of(const Object& x, std::size_t axis) {
  return (axis == 0 ? elements_of(x) : axis_of(x, axis)).labels;
}

void set_labels(Object& x, std::size_t axis, SEXP labels) {
  if (is_null(labels)) return;
  if (x.shape.dim.empty()) {
    x.shape.names = Root(labels);
    return;
  }
  std::vector<Axis> axes;
  for (std::size_t k = 0; k < x.shape.dim.size(); ++k) axes.push_back(axis_of(x, k));
  axes[axis].labels = labels;
  set_axes(x, axes);
}

void copy_titles(const Object& x, Object& result) {
  std::vector<Axis> axes;
  for (std::size_t k = 0; k < x.shape.dim.size(); ++k)
    axes.push_back({axis_of(result, k).labels, axis_of(x, k).title});
  set_axes(result, axes);
}

unsigned labelled_axes(const Object& x) {
  // Codes have to be read back, which a graph cannot do.
  if (!x.has_labels() || current_stream().capture() != nullptr) return 0;
  unsigned axes = 0;
  for (int axis = 0; axis < kLevels; ++axis) axes |= is_null(labels_of(x, axis)) ? 0 : 1U << axis;
  return axes;
}

Root decoded(const Item& codes, const Kernel& kernel, const Resolver& resolver) {
  SEXP numbers = to_r(codes);
  Root names(new_vector(STRSXP, Rf_xlength(numbers)));
  std::map<int, Root> sources;
  bool has_any = false;
  for (R_xlen_t k = 0; k < Rf_xlength(numbers); ++k) {
    const double code = REAL_ELT(numbers, k);
    has_any |= code != 0;
    if (ISNAN(code)) {
      SET_STRING_ELT(names, k, NA_STRING);
      continue;
    }
    if (code < 0) {
      fail(kTranslateError,
           "Cannot run the loop on the device: the names of its results come from a branch, an "
           "inner loop or a function whose names the device does not follow; remove them with "
           "unname().");
    }
    const auto tag = static_cast<std::size_t>(code / kTagUnit);
    const auto source = static_cast<int>(std::fmod(code, kTagUnit) / kSourceUnit);
    const auto position = static_cast<R_xlen_t>(std::fmod(code, kSourceUnit));
    if (source != 0 && sources.count(source) == 0) sources[source] = source_names(source, resolver);
    SEXP name = source != 0 ? STRING_ELT(sources[source], position - 1) : R_BlankString;
    if (tag == 0 && source == 0 && position != 0) name = r_char(concat(position - 1));
    if (tag != 0) {
      const std::string rest = name != R_BlankString ? "." + utf8(name)
                               : position != 0       ? concat(position)
                                                     : "";
      name = r_char(kernel.tags[tag - 1] + rest);
    }
    SET_STRING_ELT(names, k, name);
  }
  return has_any ? names : Root();
}

void copy_labels(const Call& call, Object& result) {
  const Labels rule = call.row->labels;
  bool has_any = false;
  for (const Item& item : call.items) has_any |= item->has_labels() || !is_null(item->attributes);
  if (!has_any || rule == Labels::kNone || rule == Labels::kUnknown) return;
  Items operands;
  const Items matched = call.matched();
  for (const Item& item : matched) {
    if (item != nullptr && item->is_data) operands.push_back(item);
  }
  if (rule == Labels::kFirst) {
    // What `...` matched comes after the other formals.
    const std::vector<Branch>& formals = call.row->formals;
    operands = {formals[0].name == "..." ? matched[formals.size() - 1] : operands[0]};
  }
  if (rule == Labels::kLongest) {
    operands = {*std::max_element(
        operands.begin(), operands.end(),
        [](const Item& a, const Item& b) { return a->shape.length < b->shape.length; })};
  }
  const Object& x = *operands[0];
  const Object& y = *operands[operands.size() > 1 ? 1 : 0];
  switch (rule) {
    case Labels::kTransposed:
      result.attributes = x.attributes;
      return set_axes(result, {axis_of(x, 1), elements_of(x)});
    case Labels::kDropped:
      result.attributes = x.attributes;
      return copy_dropped(x, result);
    case Labels::kProduct:
      return set_axes(result, {axis_of(x, 0), axis_of(y, 1)});
    case Labels::kCrossProduct:
      return set_axes(result, {axis_of(x, 1), axis_of(y, 1)});
    case Labels::kTransposedProduct:
      return set_axes(result, {axis_of(x, 0), axis_of(y, 0)});
    case Labels::kOuter:
      return set_axes(result, {elements_of(x), elements_of(y)});
    case Labels::kRows:
    case Labels::kColumns:
      result.shape.names = Root(axis_of(x, rule == Labels::kRows ? 0 : 1).labels);
      return;
    default:
      break;
  }
  for (const Item& operand : operands) {
    copy_from(*operand, result);
    // Comparisons and tests keep only the shape.
    const bool keeps = result.type != Type::kLogical && !operand->is_factor &&
                       operand->shape.length == result.shape.length;
    if (keeps && is_null(result.attributes)) result.attributes = operand->attributes;
  }
}

}  // namespace cudr::compiler
