// sapply(), vapply() and replicate() outside loops.

#include <algorithm>
#include <climits>

#include "array/transfer.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/placement.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/sequence.h"

namespace cudr::compiler {
namespace {

using Mapping = Interpreter::Mapping;

Root names_of(const Object& x) {
  return x.shape.dim.size() == 1 ? Root(labels_of(x, 0)) : x.shape.names;
}

// The results of sapply() or vapply() as R would label them. `inner` has the labels of one result.
void label_results(Object& result, const Object& over, std::vector<Root> inner, const Item& model) {
  const Root columns = names_of(over);
  inner.resize(std::max<std::size_t>(result.shape.dim.size(), 2) - 1);
  if (result.shape.dim.empty()) {
    const bool is_named = model == nullptr && inner[0].get() != R_NilValue;
    result.shape.names =
        is_named ? Root(call_r("cudr", "nested_names",
                               {inner[0], columns, Root(r_number(result.shape.length))}))
                 : columns;
    return;
  }
  if (model != nullptr && model->has_labels()) inner[0] = model->shape.names;
  inner.push_back(columns);
  for (std::size_t axis = 0; axis < inner.size(); ++axis) set_labels(result, axis, inner[axis]);
}

// Null unless the results are plain vectors on the device, all alike.
Item as_columns(const Items& results, const Item& model) {
  const Object& first = model != nullptr ? *model : *results[0];
  const std::size_t height = first.shape.length;
  const auto is_alike = [&](const Item& x) {
    return x->is_data() && !x->in_r && x->type == first.type && x->shape.length == height &&
           !x->has_labels();
  };
  if (height < 2 || std::max(height, results.size()) > INT_MAX || !first.is_data() ||
      !first.shape.dim.empty() || !std::all_of(results.begin(), results.end(), is_alike)) {
    return nullptr;
  }
  const ArrayPtr matrix =
      Array::create(current_stream(), element_type_of(first.type),
                    Shape::with_dim({static_cast<int>(height), static_cast<int>(results.size())}));
  for (std::size_t k = 0; k < results.size(); ++k) {
    copy_bytes(*matrix->view(k * height, height), *to_array(results[k]), current_stream());
  }
  return from_array(matrix);
}

Item map_in_r(const Mapping& mapping, SEXP environment) {
  Call call = mapping.extra;
  call.items.insert(call.items.begin(), {mapping.over, mapping.function});
  call.tags.insert(call.tags.begin(), {"X", "FUN"});
  if (mapping.model != nullptr) {
    call.items.push_back(mapping.model);
    call.tags.emplace_back("FUN.VALUE");
  }
  if (mapping.keeps_dims) {
    call.items.push_back(from_r(r_string("array")));
    call.tags.emplace_back("simplify");
  }
  return call_in_r(function_of(builtin_named(mapping.model != nullptr ? "vapply" : "sapply")), call,
                   environment);
}

std::shared_ptr<Variant> translate_mapping(const Node& node, const Mapping& mapping,
                                           Resolver& resolver) {
  give_sequence(resolver, mapping.over);
  resolver.give(mapping.function, "FUN");
  resolver.give(mapping.model, "model");
  for (const Item& item : mapping.extra.items)
    resolver.give(item, item->name.empty() ? "argument" : item->name);
  return notes_on<Variants>(node).find(resolver, [&](Translator& t, Variant&) {
    t.site = &node;
    t.parallel_apply(t.given(kSequenceInputs + 1), mapping.keeps_dims, [&](const Value& element) {
      Values arguments = {element};
      for (const std::string& tag : mapping.extra.tags) {
        arguments.push_back(t.given(kSequenceInputs + 1 + static_cast<int>(arguments.size())));
        arguments.back().tag = tag;
      }
      return t.call(t.given(kSequenceInputs), arguments);
    });
  });
}

}  // namespace

Item Interpreter::apply_loop(const Builtin& row, const Node& node) {
  const auto matching = main_arguments(row, node);
  if (!matching || count_mentions(node, "...") != 0) return in_r(node);
  const auto argument = [&](int k) -> const Node& { return node[matching->formals[k]]; };
  const bool replicates = row.syntax == Syntax::kReplicate;
  Mapping mapping;
  mapping.keeps_dims = replicates;
  mapping.over = replicates ? apply("seq_len", {run(argument(0))}) : run(argument(0));
  mapping.function = replicates ? replicated(argument(1)) : run(argument(1));
  if (TYPEOF(mapping.function->r) == STRSXP) {
    mapping.function = from_r(Frame::function_named(
        Rf_installTrChar(Rf_asChar(mapping.function->r)), frame_.environment()));
  }
  if (row.syntax == Syntax::kVapply) mapping.model = run(argument(2));
  for (const int position : matching->dots) {
    mapping.extra.items.push_back(run(node[position]));
    mapping.extra.tags.push_back(node.arguments[position].name);
  }
  return run_mapping(node, mapping);
}

// replicate()'s expression as a function of the iteration.
Item Interpreter::replicated(const Node& expression) {
  static const Root& formals = *new Root(call_r("cudr", "iteration_formals"));
  frame_.note_closure(expression);
  return from_r(evaluate(Rf_lang3(Rf_install("function"), formals, origin_of(expression)),
                         frame_.environment()));
}

Item Interpreter::map_on_host(const Node& node, const Mapping& mapping, const Reason& reason) {
  const Item& over = mapping.over;
  Items results;
  const auto may_work = [&] {
    SEXP function = original_of(mapping.function->r);
    return TYPEOF(function) == CLOSXP &&
           may_use_device(*read_closure(function)->head, closure_environment(function));
  };
  on_host(node, over->shape.length, reason, may_work, [&](std::size_t k) {
    check_interrupt();
    Call call = mapping.extra;
    call.items.insert(call.items.begin(), item_at(over, k));
    call.tags.emplace(call.tags.begin());
    results.push_back(call_function(mapping.function->r, call, frame_.environment()));
    if (results.back()->is_pending()) compute(*results.back());
    return true;
  });
  if (Item matrix = as_columns(results, mapping.model)) {
    label_results(*matrix, *over, {}, mapping.model);
    return matrix;
  }
  const Item list = from_list(results, {});
  Rf_setAttrib(to_r(list), R_NamesSymbol, names_of(*over));
  // R itself checks and simplifies the results.
  return map_in_r({from_r(list->r),
                   from_r(function_of(builtin_named("identity"))),
                   mapping.model,
                   {},
                   mapping.keeps_dims},
                  frame_.environment());
}

Item Interpreter::run_mapping(const Node& node, const Mapping& mapping) {
  const Object& over = *mapping.over;
  if (!over.is_data() || over.is_factor || over.shape.length == 0 ||
      Rf_isFunction(mapping.function->r) != TRUE) {
    return map_in_r(mapping, frame_.environment());
  }
  Resolver resolver(frame_.environment());
  const auto variant = translate_mapping(node, mapping, resolver);
  const Kernel& kernel = *variant->kernel;
  if (!kernel.refusal.empty()) return map_on_host(node, mapping, {kernel.refusal, true});
  if (const char* why = reason_for_host(kernel, {}, resolver.inputs))
    return map_on_host(node, mapping, {why});
  note_grid(node, *variant, {}, resolver.inputs);
  if (!can_launch()) return map_in_r(mapping, frame_.environment());
  Launch launch(*variant, "", resolver, origin_of(node));
  launch.run();
  Item result = launch.written(*kernel.result);
  std::vector<Root> inner;
  for (const Storage* codes : kernel.result_labels) {
    inner.push_back(codes == nullptr ? Root() : decoded(launch.written(*codes), kernel, resolver));
  }
  if (inner.empty() && !kernel.row_names.empty()) inner = {Root(r_strings(kernel.row_names))};
  label_results(*result, over, inner, mapping.model);
  return result;
}

}  // namespace cudr::compiler
