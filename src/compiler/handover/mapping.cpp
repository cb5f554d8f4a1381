// sapply() and its kin as a grid.

#include "compiler/handover/mapping.h"

#include <algorithm>
#include <climits>

#include "array/transfer.h"
#include "compiler/handover/descriptions.h"
#include "compiler/handover/placement.h"
#include "compiler/handover/sequence.h"
#include "compiler/handover/serial_run.h"
#include "compiler/plan/collected.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"
#include "compiler/translate/lists.h"
#include "compiler/translate/subscripts.h"

namespace cudr::compiler {
namespace {

using Shaping = Mapping::Shaping;

// How a kernel leaves the results.
enum class Keeping : char {
  kStacked = 's',  // side by side in one array, which needs them to be alike
  kApart = 'a',
  kNone = 'n',
};

constexpr int kFunctionInput = kSequenceInputs;
constexpr int kModelInput = kSequenceInputs + 1;

// Whether the grid can run over the elements themselves, whose range a kernel may then rely on.
bool is_over_elements(const Mapping& mapping) {
  return mapping.varying.size() == 1 && mapping.varying[0].kind == Varying::Kind::kElements;
}

// What a kernel depends on besides its inputs.
std::string key_of(const Mapping& mapping, Keeping keeping) {
  std::string key{static_cast<char>(keeping), static_cast<char>(mapping.shaping)};
  for (const Varying& varying : mapping.varying) {
    key += concat(static_cast<int>(varying.kind), '=');
    for (const int axis : varying.margins) key += concat(axis, ',');
    key.append(varying.tag).push_back('\0');
  }
  for (const std::string& tag : mapping.fixed.tags) key.append(tag).push_back('\0');
  return key;
}

void give_inputs(const Mapping& mapping, Resolver& resolver) {
  const auto give = [&](const Item& item) {
    resolver.give(item, item->name.empty() ? "argument" : item->name);
  };
  const auto number = [](std::size_t x) {
    return from_number(Type::kDouble, static_cast<double>(x));
  };
  give_sequence(resolver, is_over_elements(mapping) ? mapping.varying[0].values
                                                    : apply("seq_len", {number(mapping.count)}));
  resolver.give(from_r(mapping.function), "FUN");
  resolver.give(mapping.model, "model");
  for (const Varying& varying : mapping.varying) {
    if (is_over_elements(mapping)) break;
    give(varying.values);
  }
  for (const Item& item : mapping.fixed.items) give(item);
}

// The function's arguments, given what the grid runs over.
Values arguments_at(Translator& t, const Mapping& mapping, const Value& element) {
  Values arguments;
  int input = kModelInput + 1;
  const Counter& counter = t.kernel().grid.counters[0];
  const Expr k = read(*counter.variable);
  for (const Varying& varying : mapping.varying) {
    if (is_over_elements(mapping)) {
      arguments.push_back(element);
    } else if (varying.kind == Varying::Kind::kElements) {
      arguments.push_back(scalar_value(recycled(t, t.given(input++), counter.count).at(k)));
    } else if (varying.kind == Varying::Kind::kSlices) {
      arguments.push_back(slice_at(t, t.given(input++), varying.margins, k));
    } else {
      const Value items = t.given(input++);
      const Expr count = places_in(t, items).length;
      arguments.push_back(item_at(
          t, items, t.assume(equal(count, counter.count)) ? k : t.let(remainder(k, count))));
    }
    arguments.back().tag = varying.tag;
  }
  for (const std::string& tag : mapping.fixed.tags) {
    arguments.push_back(t.given(input++));
    arguments.back().tag = tag;
  }
  return arguments;
}

// apply() drops the name of a single result, and keeps others only if all results agree on them.
Value as_for_margins(Translator& t, const Value& result) {
  const Value data = as_data(t, result);
  if (data.dims.size() > 1 || t.assume(equal(data.length, index(1)))) return with_dims(t, data, {});
  if (!have_fixed_labels(data, data)) t.refuse("the results may differ in their names");
  return data;
}

void translate_mapping(Translator& t, const Mapping& mapping, Keeping keeping) {
  const auto result_for = [&](const Value& element) {
    const Value result = t.call(t.given(kFunctionInput), arguments_at(t, mapping, element));
    const bool is_for_margins =
        keeping == Keeping::kStacked && mapping.shaping == Shaping::kMargins;
    return is_for_margins ? as_for_margins(t, result) : result;
  };
  t.allow_outer_assignments(t.given(kFunctionInput));
  if (keeping == Keeping::kApart) return t.parallel_collect(result_for);
  if (keeping == Keeping::kNone) return t.parallel_effects(result_for);
  t.parallel_apply(t.given(kModelInput), mapping.shaping == Shaping::kArray, result_for);
}

// Labels stacked results as R would. `inner` has the labels of one result.
void label_results(Object& result, const Mapping& mapping, std::vector<Root> inner) {
  if (mapping.drops_names) return;
  const Item& model = mapping.model;
  inner.resize(std::max<std::size_t>(result.shape.dim.size(), 2) - 1);
  if (result.shape.dim.empty()) {
    const bool is_named = model == nullptr && inner[0].get() != R_NilValue;
    result.shape.names =
        is_named ? Root(call_r("cudr", "nested_names",
                               {inner[0], mapping.names, Root(r_number(result.shape.length))}))
                 : mapping.names;
    return;
  }
  if (model != nullptr && model->has_labels()) inner[0] = model->shape.names;
  inner.push_back(mapping.names);
  for (std::size_t axis = 0; axis < inner.size(); ++axis) set_labels(result, axis, inner[axis]);
}

// The last axis of stacked results becomes the margins of the array that they came from.
void shape_by_margins(Object& result, const Varying& slices) {
  std::vector<Root> labels;
  std::vector<int> dim;
  if (!result.shape.dim.empty()) {
    labels.emplace_back(labels_of(result, 0));
    dim.push_back(result.shape.dim[0]);
  }
  for (const int axis : slices.margins) {
    labels.emplace_back(labels_of(*slices.values, axis));
    dim.push_back(slices.values->shape.dim[axis]);
  }
  result.shape = dim.size() == 1 ? Shape(result.shape.length) : Shape::with_dim(dim);
  for (std::size_t axis = 0; axis < labels.size(); ++axis) set_labels(result, axis, labels[axis]);
}

Item stacked_results(const Launch& launch, const Kernel& kernel, const Resolver& resolver,
                     const Mapping& mapping) {
  Item result = launch.written(*kernel.result);
  std::vector<Root> inner;
  for (const Storage* codes : kernel.result_labels) {
    inner.push_back(codes == nullptr ? Root() : decoded(launch.written(*codes), kernel, resolver));
  }
  if (inner.empty() && !kernel.row_names.empty()) inner = {Root(r_strings(kernel.row_names))};
  label_results(*result, mapping, inner);
  if (mapping.shaping == Shaping::kMargins) shape_by_margins(*result, mapping.varying[0]);
  return result;
}

// Null unless the results are plain vectors on the device, all alike.
Item as_columns(SEXP results, const Item& model) {
  Items columns;
  for (R_xlen_t k = 0; k < XLENGTH(results); ++k) {
    if (temporary_of(VECTOR_ELT(results, k)) == nullptr) return nullptr;
    columns.push_back(from_r(VECTOR_ELT(results, k)));
  }
  const Object& first = model != nullptr ? *model : *columns[0];
  const std::size_t height = first.shape.length;
  const auto is_alike = [&](const Item& x) {
    return x->is_data && !x->in_r && x->type == first.type && x->shape.length == height &&
           !x->has_labels() && x->shape.dim.empty();
  };
  if (height < 2 || std::max(height, columns.size()) > INT_MAX || !first.is_data ||
      !first.shape.dim.empty() || !std::all_of(columns.begin(), columns.end(), is_alike)) {
    return nullptr;
  }
  const ArrayPtr matrix =
      Array::create(current_stream(), element_type_of(first.type),
                    Shape::with_dim({static_cast<int>(height), static_cast<int>(columns.size())}));
  for (std::size_t k = 0; k < columns.size(); ++k) {
    copy_bytes(*matrix->view(k * height, height), *to_array(columns[k]), current_stream());
  }
  return from_array(matrix);
}

// Stacked arrays have the labels of their axes, but not the names of those.
bool may_lose_titles(const Kernel& kernel, const Resolver& resolver) {
  const auto has_titles = [](const Item& x) {
    return x != nullptr && x->shape.dimnames.get() != R_NilValue &&
           Rf_getAttrib(x->shape.dimnames, R_NamesSymbol) != R_NilValue;
  };
  return kernel.result->dims.size() > 2 && !kernel.result_labels.empty() &&
         std::any_of(resolver.items.begin(), resolver.items.end(), has_titles);
}

// Null, or why a thread had better not take each of a list's vectors.
const char* reason_against_pieces(const Mapping& mapping) {
  for (const Varying& varying : mapping.varying) {
    const char* why =
        reason_for_host(static_cast<double>(mapping.count), static_cast<double>(varying.longest));
    if (why != nullptr) return why;
  }
  return nullptr;
}

}  // namespace

Operand Region::shaped_results(const Node& node, Mapping& mapping, SEXP results) {
  const Protected kept(results);
  if (mapping.shaping == Shaping::kMargins || mapping.shaping == Shaping::kOwn) {
    // R's own function puts them together, with one that gives each in turn.
    mapping.operands[mapping.function_position] =
        Operand::stand_in(call_r("cudr", "replaying", {results}));
    return in_r(node, mapping.operands, Offer::Left::kAsTrivial);
  }
  if (Item matrix =
          mapping.shaping == Shaping::kList ? nullptr : as_columns(results, mapping.model)) {
    label_results(*matrix, mapping, {});
    return Operand(matrix);
  }
  Rf_setAttrib(results, R_NamesSymbol, mapping.names);
  set_visible(true);
  if (mapping.shaping == Shaping::kList) return Operand(results);
  if (mapping.shaping == Shaping::kChecked) {
    return Operand(
        call_r("cudr", "checked_results",
               {results, to_r(mapping.model), Rf_ScalarLogical(mapping.drops_names ? 0 : 1)}));
  }
  return Operand(call_r("cudr", "simplified_results",
                        {results, Rf_ScalarLogical(mapping.shaping == Shaping::kArray ? 1 : 0)}));
}

std::optional<Reason> Region::map_on_grid(const Node& node, Mapping& mapping, bool only_if_large,
                                          Operand& result) {
  if (const char* why = reason_against_pieces(mapping)) return Reason{why};
  SEXP function = original_of(mapping.function);
  const bool is_for_effects = mapping.shaping != Shaping::kChecked && is_helper(function) &&
                              calls_any(*read_closure(function), {"<<-"}) &&
                              is_discarded(*activation_.function->head, node);
  const bool may_stack = mapping.shaping != Shaping::kList && mapping.shaping != Shaping::kOwn;
  Keeping keeping = is_for_effects ? Keeping::kNone
                    : may_stack    ? Keeping::kStacked
                                   : Keeping::kApart;
  Resolver resolver(frame_);
  give_inputs(mapping, resolver);
  const auto find = [&] {
    Variants& variants = notes_on<CallNotes>(node).by_form[key_of(mapping, keeping)];
    return variants.find(resolver, [&](Translator& t, Variant&) {
      t.site = &node;
      translate_mapping(t, mapping, keeping);
    });
  };
  std::shared_ptr<Variant> variant = find();
  if (!variant->kernel->refusal.empty() && keeping == Keeping::kStacked) {
    keeping = Keeping::kApart;
    variant = find();
  }
  for (const auto& [symbol, environment] : resolver.arrays_found)
    session_.note_array(symbol, environment);
  const Kernel& kernel = *variant->kernel;
  if (!kernel.refusal.empty()) return refused(kernel.refusal);
  if ((keeping == Keeping::kApart &&
       may_lose_attributes(kernel.collected, resolver, mapping.count)) ||
      (keeping == Keeping::kStacked && mapping.shaping == Shaping::kArray &&
       may_lose_titles(kernel, resolver)))
    return Reason{
        "a result may take attributes from its data; remove them with as.vector() or unname()"};
  for (const Effect& effect : kernel.effects) {
    if (R_existsVarInFrame(frame_, symbol_named(effect.name)) != TRUE)
      return Reason{
          concat("`", effect.name, "` belongs to another function; return the values instead")};
  }
  const Verdict verdict = analyse_dependence(kernel, resolver.inputs);
  if (verdict.write != nullptr) return refused(describe_conflict(node, verdict));
  NewValues changes;
  result = Operand(R_NilValue);
  const auto take_results = [&](const Launch& launch) {
    if (keeping == Keeping::kStacked)
      result = Operand(stacked_results(launch, kernel, resolver, mapping));
    if (keeping == Keeping::kApart)
      result =
          Operand(collected_results(kernel.collected, launch, kernel, resolver, mapping.count));
    changes = effects_of(node, kernel, launch, resolver);
  };
  if (auto reason = run_grid(node, *variant, verdict, resolver, only_if_large, take_results))
    return reason;
  define_all(changes);
  if (keeping == Keeping::kApart) result = shaped_results(node, mapping, result.value());
  return std::nullopt;
}

// The first iterations call the function's twin. If they give the device nothing to do, R calls the
// function itself for the rest.
Operand Region::serial_mapping(const Node& node, Mapping& mapping, const Reason& reason) {
  const Item& over = mapping.over;
  const Protected elements(to_r(over));
  const auto map = [&](SEXP part, SEXP function) {
    const Protected kept(part);
    const Protected code(Rf_lang3(Rf_install("lapply"), part, function));
    SEXP last = CDDR(code);
    for (std::size_t k = 0; k < mapping.fixed.items.size(); ++k) {
      last = SETCDR(last, Rf_cons(Protected(quoted(mapping.fixed_values[k])), R_NilValue));
      if (!mapping.fixed.tags[k].empty()) SET_TAG(last, symbol_named(mapping.fixed.tags[k]));
    }
    return cudr::evaluate(code, R_BaseEnv);
  };
  const R_xlen_t count = XLENGTH(elements);
  const Protected results(new_vector(VECSXP, count));
  R_xlen_t done = 0;
  SerialRun run(session_, node, reason);
  SEXP closure = original_of(mapping.function);
  const Tree function = read_closure(closure);
  const Protected twin(Script::of(function).twin(closure_environment(closure)));
  for (; done < count && run.takes_turn(); ++done) {
    const Protected place(Rf_ScalarReal(static_cast<double>(done + 1)));
    SEXP result = VECTOR_ELT(map(call_r("base", ".subset", {elements, place}), twin), 0);
    SET_VECTOR_ELT(results, done, result);
    // Each iteration then uses the same kernels, and frees what it read.
    if (Temporary* temporary = temporary_of(result);
        temporary != nullptr && temporary->item()->is_pending()) {
      compute(*temporary->item());
    }
  }
  if (done < count) {
    run.leave_to_r([&] {
      const Protected rest(map(rest_of(elements, done, *over), mapping.function));
      for (R_xlen_t k = done; k < count; ++k)
        SET_VECTOR_ELT(results, k, VECTOR_ELT(rest, k - done));
    });
  }
  run.end();
  return shaped_results(node, mapping, results);
}

// R makes the user's own call, with a twin in the place of a helper.
Operand Region::mapping_in_r(const Node& node, Mapping& mapping, const Reason& reason) {
  Operand result;
  SerialRun run(session_, node, reason);
  const auto call = [&] { result = in_r(node, mapping.operands, Offer::Left::kAsTrivial); };
  SEXP closure = original_of(mapping.function);
  if (mapping.function_position >= 0 && !reason.why.empty() && is_helper(closure)) {
    const Tree function = read_closure(closure);
    mapping.operands[mapping.function_position] =
        Operand::stand_in(Script::of(function).twin(closure_environment(closure)));
    run.call_twins(call);
  } else {
    session_.note_foreign_code();
    run.leave_to_r(call);
  }
  run.end();
  return result;
}

// `row` is null for a function from Vectorize().
Operand Region::mapping(const Builtin* row, SEXP function, const Node& node) {
  const Syntax syntax = row == nullptr ? Syntax::kNone : row->syntax;
  const Matching matching =
      row == nullptr ? Matching() : match_arguments(row->formals, argument_names(node));
  const auto is_awkward = [&](const Branch& argument) {
    const Node& code = *argument.value;
    return code.is(Node::Kind::kEmpty) || (!code.is_name("...") && is_missing(code));
  };
  const auto is_dots = [](const Branch& argument) { return argument.value->is_name("..."); };
  const bool passes_dots = std::any_of(node.arguments.begin(), node.arguments.end(), is_dots);
  // Only lapply() has no option that might be among them.
  const bool takes_dots = syntax == Syntax::kLapply && node.arguments.size() == 3 &&
                          is_dots(node.arguments[2]) && !is_dots(node.arguments[0]) &&
                          !is_dots(node.arguments[1]);
  bool is_usual = matching.problem.empty() && (!passes_dots || takes_dots) &&
                  std::none_of(node.arguments.begin(), node.arguments.end(), is_awkward);
  for (std::size_t k = 0; k < matching.formals.size(); ++k) {
    const Branch& formal = row->formals[k];
    is_usual &=
        matching.formals[k] >= 0 || formal.name == "..." || !formal.value->is(Node::Kind::kEmpty);
  }
  if (!is_usual) return foreign(node, function);

  Mapping mapping;
  mapping.operands.resize(node.arguments.size());
  if (row == nullptr) {
    read_vectorized(function, node, mapping);
  } else if (syntax == Syntax::kNone) {
    read_apply(node, matching, mapping);
  } else if (syntax == Syntax::kReplicate) {
    read_replicate(node, matching, mapping);
  } else if (syntax == Syntax::kMapply || syntax == Syntax::kMap) {
    read_mapply(syntax, node, matching, mapping);
  } else {
    read_sapply(syntax, node, matching, mapping);
  }
  if (mapping.is_trivial) return in_r(node, mapping.operands, Offer::Left::kAsTrivial);
  if (!mapping.problem.empty()) return mapping_in_r(node, mapping, {mapping.problem});
  if (row != nullptr && syntax == Syntax::kNone &&
      !mapping.operands[matching.formals[0]].is_object()) {
    // A summary of each row or column fuses with the work around it.
    const Offer summary = offer(call_of(row, node, mapping.operands));
    if (summary.result != nullptr) return Operand(summary.result);
    if (summary.left == Offer::Left::kAsTrivial && row_of(mapping.function) != nullptr)
      return in_r(node, mapping.operands, summary);
  }
  const bool is_always_a_grid =
      mapping.over != nullptr && mapping.over->is_data && mapping.shaping != Shaping::kList;
  Operand result;
  const std::optional<Reason> reason = map_on_grid(node, mapping, !is_always_a_grid, result);
  if (!reason) return result;
  // Within a helper, the device can take each call of one of R's own functions.
  if (row_of(mapping.function) != nullptr && !reason->why.empty() && reason->refusal.empty() &&
      mapping.varying.size() == 1 && mapping.varying[0].tag.empty())
    mapping.function = Root(call_r("cudr", "passing_on", {mapping.function}));
  SEXP closure = original_of(mapping.function);
  const auto looks_around = [&] {
    const Tree function = read_closure(closure);
    const Script& script = Script::of(function);
    return mapping.function_position >= 0 && (script.is_observed || script.reads_argument_code);
  };
  const bool can_step =
      mapping.over != nullptr && !reason->why.empty() && is_helper(closure) && !looks_around();
  return can_step ? serial_mapping(node, mapping, *reason) : mapping_in_r(node, mapping, *reason);
}

}  // namespace cudr::compiler
