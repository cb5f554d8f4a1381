#include "compiler/plan/collected.h"

#include <algorithm>
#include <cstring>

#include "array/r_vector.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

using Kind = Collected::Kind;

// One part of every iteration's result, downloaded.
class Part {
 public:
  Part(const Collected& form, const Launch& launch, const Kernel& kernel, const Resolver& resolver,
       R_xlen_t count)
      : kind_(form.kind), count_(count) {
    if (kind_ == Kind::kString) values_ = Root(r_string(form.text));
    std::vector<std::string> names = form.names;
    for (const Collected& field : form.fields) {
      fields_.emplace_back(field, launch, kernel, resolver, count);
      names.push_back(field.tag);
    }
    if (!join(names, "").empty()) names_ = Root(r_strings(names));
    if (form.presence != nullptr) presence_ = Root(to_r(launch.written(*form.presence)));
    if (kind_ == Kind::kList) maker_ = form.text;
    if (form.input >= 0) input_ = Root(to_r(resolver.items[form.input]));
    if (kind_ != Kind::kData && kind_ != Kind::kText) return;
    const Item values = launch.written(*form.values);
    values_ = kind_ == Kind::kText ? decoded(values, kernel, resolver) : Root(to_r(values));
    if (values_.get() == R_NilValue)
      values_ = Root(new_vector(STRSXP, static_cast<R_xlen_t>(values->shape.length)));
    extents_ = Root(to_r(launch.written(*form.extents)));
    for (const Storage* storage : form.labels) {
      Labels& labels = labels_.emplace_back();
      if (storage == nullptr) continue;
      const Item codes = launch.written(*storage);
      labels = {Root(to_r(codes)), decoded(codes, kernel, resolver)};
    }
  }

  SEXP of(R_xlen_t iteration) const {
    if (presence_.get() != R_NilValue && LOGICAL_ELT(presence_, iteration) == 0) return R_NilValue;
    if (kind_ == Kind::kData || kind_ == Kind::kText) return vector_of(iteration);
    if (kind_ != Kind::kList) return values_;
    const Protected list(new_vector(VECSXP, static_cast<R_xlen_t>(fields_.size())));
    for (R_xlen_t k = 0; k < XLENGTH(list); ++k) SET_VECTOR_ELT(list, k, fields_[k].of(iteration));
    Rf_setAttrib(list, R_NamesSymbol, names_);
    return maker_.empty() ? SEXP{list} : call_r("cudr", maker_.c_str(), {list, input_});
  }

 private:
  struct Labels {
    Root codes;
    Root names;
  };

  R_xlen_t share(SEXP all) const { return XLENGTH(all) / count_; }

  Root names_along(const Labels& labels, R_xlen_t iteration, R_xlen_t length) const {
    if (labels.codes.get() == R_NilValue) return {};
    const R_xlen_t first = share(labels.codes) * iteration;
    const double* codes = REAL(labels.codes) + first;
    if (std::all_of(codes, codes + length, [](double code) { return code == 0; })) return {};
    Root names(new_vector(STRSXP, length));
    for (R_xlen_t k = 0; k < length; ++k)
      SET_STRING_ELT(names, k, STRING_ELT(labels.names, first + k));
    return names;
  }

  SEXP vector_of(R_xlen_t iteration) const {
    const double* extents = REAL(extents_) + share(extents_) * iteration;
    const auto length = static_cast<R_xlen_t>(extents[0]);
    const Protected vector(new_vector(TYPEOF(values_), length));
    const std::size_t size = TYPEOF(values_) == CPLXSXP   ? sizeof(Rcomplex)
                             : TYPEOF(values_) == REALSXP ? sizeof(double)
                                                          : sizeof(int);
    for (R_xlen_t k = 0; kind_ == Kind::kText && k < length; ++k)
      SET_STRING_ELT(vector, k, STRING_ELT(values_, share(values_) * iteration + k));
    if (length > 0 && kind_ == Kind::kData) {
      std::memcpy(writable_elements(vector),
                  static_cast<const char*>(DATAPTR_RO(values_)) + size * share(values_) * iteration,
                  size * length);
    }
    Object shaped;
    shaped.shape.length = length;
    shaped.shape.dim.assign(extents + 1, extents + share(extents_));
    if (labels_.empty()) shaped.shape.names = names_;
    for (std::size_t axis = 0; axis < labels_.size(); ++axis) {
      const bool is_plain = shaped.shape.dim.empty();
      // Some of R's functions leave an empty vector its names, and some do not.
      if (is_plain && length == 0)
        refuse_at(nullptr, "a result is empty, but may have names; remove them with unname()");
      set_labels(shaped, axis,
                 names_along(labels_[axis], iteration, is_plain ? length : shaped.shape.dim[axis]));
    }
    shaped.shape.apply_to(vector);
    return vector;
  }

  Kind kind_;
  R_xlen_t count_;
  std::string maker_;
  Root input_;
  Root presence_;
  Root values_;
  Root extents_;
  Root names_;
  std::vector<Labels> labels_;
  std::vector<Part> fields_;
};

bool may_take_attributes(const Collected& form, const Object& input, const Inputs& inputs,
                         double count) {
  if (form.kind != Kind::kData) {
    return std::any_of(form.fields.begin(), form.fields.end(), [&](const Collected& field) {
      return may_take_attributes(field, input, inputs, count);
    });
  }
  SEXP dimnames = input.shape.dimnames;
  const bool has_titles =
      dimnames != R_NilValue && Rf_getAttrib(dimnames, R_NamesSymbol) != R_NilValue;
  // Only a result that is as long as an operand takes its other attributes.
  return (has_titles && !form.labels.empty()) ||
         (input.attributes.get() != R_NilValue && !input.is_factor &&
          host_value(form.values->capacity, inputs) >=
              count * static_cast<double>(input.shape.length));
}

// The code, with a variable in the place of each of the replay's parts.
SEXP with_slots(SEXP code, const Replay& replay, SEXP slots) {
  for (std::size_t k = 0; k < replay.parts.size() && TYPEOF(code) == LANGSXP; ++k) {
    // rbind() would name a row after a bare variable.
    if (origin_of(*replay.parts[k]) == code)
      return Rf_lang2(Rf_install("("),
                      Rf_installTrChar(STRING_ELT(slots, static_cast<R_xlen_t>(k))));
  }
  if (TYPEOF(code) != LANGSXP) return code;
  const Protected copy(Rf_shallow_duplicate(code));
  for (SEXP rest = CDR(copy); rest != R_NilValue; rest = CDR(rest))
    SETCAR(rest, with_slots(CAR(rest), replay, slots));
  return copy;
}

}  // namespace

SEXP replayed(const std::string& name, const Launch& launch, const Kernel& kernel,
              const Resolver& resolver, SEXP frame) {
  const auto count = static_cast<std::size_t>(iterations_of(kernel, resolver.inputs));
  ListBuilder statements;
  ListBuilder slots;
  ListBuilder values;
  for (const Replay& replay : kernel.replays) {
    if (replay.name != name) continue;
    if (may_lose_attributes(replay.values, resolver, count))
      refuse_at(
          replay.assignment,
          "a value may take attributes from its data; remove them with as.vector() or unname()");
    std::vector<std::string> names;
    for (const Node* part : replay.parts)
      names.push_back(part->is(Node::Kind::kName) ? part->text : concat(".part ", names.size()));
    const Protected symbols(r_strings(names));
    statements.add("", Protected(with_slots(origin_of(*replay.assignment), replay, symbols)));
    slots.add("", symbols);
    values.add("", Protected(collected_results(replay.values, launch, kernel, resolver, count)));
  }
  return call_r("cudr", "replayed",
                {Protected(r_string(name)), Protected(statements.list()), Protected(slots.list()),
                 Protected(values.list()), frame});
}

bool may_lose_attributes(const Collected& form, const Resolver& resolver, std::size_t count) {
  return std::any_of(resolver.items.begin(), resolver.items.end(), [&](const Item& item) {
    return item != nullptr && item->is_data &&
           may_take_attributes(form, *item, resolver.inputs, static_cast<double>(count));
  });
}

SEXP collected_results(const Collected& form, const Launch& launch, const Kernel& kernel,
                       const Resolver& resolver, std::size_t count) {
  const Protected results(new_vector(VECSXP, static_cast<R_xlen_t>(count)));
  const Part whole(form, launch, kernel, resolver, XLENGTH(results));
  for (R_xlen_t k = 0; k < XLENGTH(results); ++k) SET_VECTOR_ELT(results, k, whole.of(k));
  return results;
}

}  // namespace cudr::compiler
