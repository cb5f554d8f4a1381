// sapply() and its kin: as the grid, and within one thread.

#include <algorithm>

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {

using Kind = Value::Kind;

namespace {

// R does not simplify results that are all empty.
Value unless_empty(Builder& builder, const Value& all) {
  builder.expect(less(index(0), all.length), "the results are empty; use lapply()");
  return all;
}

}  // namespace

Value Translator::conform(const Value& result, const Value& model) {
  // With a model, NULL fails the check of the length.
  if (result.is(Kind::kOptional) && !(model.is_given() && result.text == kNullOrEmpty))
    refuse("some results may be NULL");
  const Value data = as_data(*this, result);
  if (!model.is_given()) return data;
  if (!as_data(*this, model).dims.empty()) refuse("FUN.VALUE must be a plain vector");
  require(equal(data.length, model.length), "values must be the length of FUN.VALUE");
  require(boolean(data.type <= model.type), "values must be the type of FUN.VALUE");
  if (data.type == Type::kFloat) return data;
  const Value converted = map_elements(*this, {data}, model.type, Recycling::kQuiet,
                                       [](const std::vector<Expr>& e) { return e[0]; });
  if (converted.is_scalar()) return converted;
  Value sized = vector_value(*this, model.type, model.length, converted.element, {converted});
  sized.names = data.names;
  sized.labels = data.dims.size() > 1 ? Values() : data.labels;
  return sized;
}

Exprs Translator::simplified_dims(const Value& one, const Expr& count, bool keeps_dims) {
  if (assume(equal(one.length, index(1)))) return {};
  Exprs dims = keeps_dims && !one.dims.empty() ? one.dims : Exprs{one.length};
  for (const Expr& extent : dims) {
    if (!extent->uniform) refuse("the results may differ in shape; use as.vector()");
  }
  dims.push_back(count);
  return dims;
}

Value Translator::given_element(const char* name) {
  kernel().name = name;
  start_loop();
  const Value sequence = given_sequence();
  const Expr element = snapshot(sequence.at(spread(sequence.length)), "i");
  kernel().grid.counters.back().element = element->variable;
  return scalar_value(element);
}

void Translator::allow_outer_assignments(const Value& function) {
  if (function.function == nullptr || function.scope != root_) return;
  root_->assigned = assigned_outside(*function.function->head);
  if (root_->assigned.all().empty()) return;
  root_->body = outer_assigner_ = function.function->head.get();
}

void Translator::parallel_apply(const Value& model, bool keeps_dims,
                                FunctionRef<Value(const Value&)> element) {
  const Value one = conform(element(given_element("apply")), model);
  finish_effects();
  const Expr position = read(*kernel().grid.counters[0].variable);
  const Expr count = kernel().grid.counters[0].count;
  if (!one.length->uniform) refuse("the results may differ in length; use vapply()");
  if (assume(equal(one.length, index(0)))) refuse("the results are empty");
  Storage& result =
      new_storage("result", one.type, Storage::Space::kOutput, times(one.length, count));
  result.dims = simplified_dims(one, count, keeps_dims);
  for (const Expr& extent : result.dims) {
    if (assume(less(index(kLargestInteger), extent)))
      refuse("the results are too many for a matrix");
  }
  kernel().result = &result;
  kernel().row_names = one.names;
  repeat(one.length,
         [&](const Expr& k) { store(result, plus(k, times(one.length, position)), one.at(k)); });
  const bool is_single = result.dims.empty();
  if (is_single ? model.is_given() || !one.dims.empty() : one.dims.size() > 1 && !keeps_dims)
    return;
  // R names each single value, and otherwise takes the names of the first result.
  for (const Value& labels : one.labels) {
    Storage*& codes = kernel().result_labels.emplace_back();
    if (!labels.is_given()) continue;
    const std::size_t axis = kernel().result_labels.size() - 1;
    codes = &new_storage("names", Type::kDouble, Storage::Space::kOutput,
                         is_single ? count : result.dims[axis]);
    if (is_single) return store(*codes, position, labels.at(index(0)));
    when(equal(position, index(0)), [&] {
      repeat(result.dims[axis], [&](const Expr& k) { store(*codes, k, labels.at(k)); });
    });
  }
}

void Translator::parallel_collect(FunctionRef<Value(const Value&)> element) {
  const Value one = element(given_element("collect"));
  if (!reachable_) refuse("it raises an error");
  finish_effects();
  const Counter& counter = kernel().grid.counters[0];
  kernel().collected = collect(one, read(*counter.variable), counter.count);
}

void Translator::parallel_effects(FunctionRef<Value(const Value&)> element) {
  drops_result_ = true;
  element(given_element("effects"));
  finish_effects();
}

Value Translator::stack_results(const Value& over, const Value& model, bool keeps_dims,
                                FunctionRef<Value(const Expr&)> result_at) {
  if (!model.is_given())
    expect(less(index(0), over.length), "the result is an empty list; use vapply()");
  Storage* storage = nullptr;
  Expr height;
  Exprs dims;
  bool has_labels = false;
  Value first;
  const Expr room_for_all = with_room(*this, over).capacity;
  const Variable& counter = new_counter(over.length);
  emit({Statement::Kind::kFor, &counter, {over.length}, nested([&] {
          const Value one = conform(result_at(read(counter)), model);
          if (!one.length->uniform) refuse("the results differ in length");
          has_labels = is_labelled(one) || is_labelled(model);
          first = is_labelled(model) ? model : one;
          height = one.length;
          dims = simplified_dims(one, over.length, keeps_dims);
          storage = &new_local("results", one.type, times(height, room_for_all));
          repeat(height, [&](const Expr& k) {
            store(*storage, plus(k, times(height, read(counter))), one.at(k));
          });
        })});
  kernel().has_serial_loops = true;
  if (over.length->uniform) kernel().serial_lengths.push_back(over.length);
  const Value all = stored_value(*this, *storage, times(height, over.length));
  const Value shaped = with_dims(*this, all, dims);
  if (dims.empty() && (!has_labels || model.is_given()))
    return with_labels(shaped, {names_of(*this, over)});
  if (!has_labels) {
    Values labels(dims.size() - 1);
    labels.push_back(names_of(*this, over));
    return with_labels(shaped, labels);
  }
  if (dims.size() != 2 || !have_fixed_labels(first, first))
    return with_unknown_labels(*this, shaped);
  return with_labels(shaped, {names_of(*this, first), names_of(*this, over)});
}

Value Translator::listed_results(const Value& over, FunctionRef<Value(const Expr&)> result_at) {
  Value list = value_of(Kind::kList);
  list.length = over.length;
  list.capacity = with_room(*this, over).capacity;
  list.labels = with_labels(list, {names_of(*this, over)}).labels;
  const Variable& counter = new_counter(over.length);
  emit({Statement::Kind::kFor, &counter, {over.length}, nested([&] {
          list.item = shelve(*this, narrowed(*this, result_at(read(counter))), read(counter),
                             list.capacity);
        })});
  kernel().has_serial_loops = true;
  if (over.length->uniform) kernel().serial_lengths.push_back(over.length);
  return list;
}

// A flag that is TRUE by default.
bool Translator::option(const Node& call, int position, const char* name) {
  if (position < 0) return true;
  const Expr flag = as_flag(*this, translate(call[position]));
  if (!flag->is_constant()) refuse(concat("`", name, "` varies between iterations"));
  return flag->value != 0;
}

Value Translator::serial_apply(const Builtin& row, const Node& node) {
  const Matching matching = match_arguments(row.formals, argument_names(node));
  const std::vector<int>& given = matching.formals;
  const bool has_model = row.syntax == Syntax::kVapply;
  const bool replicates = row.syntax == Syntax::kReplicate;
  if (!matching.problem.empty()) refuse(matching.problem);
  if (given[0] < 0 || given[1] < 0 || (has_model && given[2] < 0)) refuse("an argument is missing");
  if (node[given[0]].is_name("...")) refuse("its first argument cannot come from `...`");
  const Value first = translate(node[given[0]]);
  const Value elements =
      replicates ? lower(*this, "seq_len", {first}) : frozen(*this, narrowed(*this, first), "over");
  Value over = places_in(*this, elements);
  const Value function = replicates ? Value() : translate(node[given[1]]);
  const Value model = has_model ? translate(node[given[2]]) : Value();
  const bool is_lapply = row.syntax == Syntax::kLapply;
  const bool simplifies =
      has_model || (!is_lapply && option(node, given[replicates ? 2 : 3], "simplify"));
  const bool uses_names = !replicates && !is_lapply && option(node, given[4], "USE.NAMES");
  if (uses_names && is_text(elements))
    over = with_labels(over, {with_dims(*this, codes_of(*this, elements), {})});
  // sapply() keeps the names of X either way.
  const bool drops_names = has_model && !uses_names;
  Values arguments(1);
  for (const int position : matching.dots) {
    Value argument = translate(node[position]);
    argument.tag = node.arguments[position].name;
    for (const Value& each : node[position].is_name("...") ? argument.fields : Values{argument}) {
      if (!each.tag.empty() && match_arguments(row.formals, {each.tag}).dots.empty())
        refuse(concat("`...` may hold its own argument `", each.tag, "`; write that in the call"));
      arguments.push_back(each);
    }
  }
  const bool keeps_dims = replicates && given[2] < 0;
  const auto result_at = [&](const Expr& k) {
    if (replicates) return evaluate_apart(node[given[1]]);
    arguments[0] = item_at(*this, elements, k);
    return call(function, arguments);
  };
  if (!simplifies) return listed_results(over, result_at);
  const Value all = stack_results(over, model, keeps_dims, result_at);
  if (!has_model) return unless_empty(*this, all);
  return drops_names ? with_dims(*this, all, all.dims) : all;
}

Value Translator::serial_mapply(const Builtin& row, const Node& node) {
  const Matching matching = match_arguments(row.formals, argument_names(node));
  const std::vector<int>& given = matching.formals;
  if (!matching.problem.empty()) refuse(matching.problem);
  if (given[0] < 0 || matching.dots.empty()) refuse("an argument is missing");
  const bool is_map = row.syntax == Syntax::kMap;
  const auto further = [&](std::size_t formal) { return is_map ? -1 : given[formal]; };
  for (const Branch& argument : node.arguments) {
    if (is_map && (argument.name == "MoreArgs" || argument.name == "USE.NAMES"))
      refuse("within an iteration, use mapply() for these options");
  }
  const Value function = translate(node[given[0]]);
  Values vectors;
  for (const int position : matching.dots) {
    vectors.push_back(as_data(*this, translate(node[position])));
    if (vectors.back().is_scalar()) vectors.back().scalar = let(vectors.back().scalar);
  }
  Value more = further(2) < 0 ? Value() : translate(node[given[2]]);
  if (more.is_given()) more = expanded(*this, more);
  const auto longest =
      std::find_if(vectors.begin(), vectors.end(), [](const Value& x) { return !x.is_scalar(); });
  Value over = longest == vectors.end() ? vectors[0] : *longest;
  const bool keeps_names = option(node, further(4), "USE.NAMES") && is_labelled(vectors[0]);
  if (keeps_names && longest > vectors.begin() && longest != vectors.end())
    refuse("its first vector has names, but is shorter than another");
  if (!keeps_names) over = with_dims(*this, over, {});
  for (const Value& x : vectors) {
    if (!x.is_scalar())
      expect(equal(x.length, over.length), "the vectors differ in length; use rep_len()");
  }
  const auto result_at = [&](const Expr& k) {
    Values arguments;
    for (std::size_t place = 0; place < vectors.size(); ++place) {
      arguments.push_back(scalar_value(vectors[place].at(k)));
      arguments.back().tag = node.arguments[matching.dots[place]].name;
    }
    arguments.insert(arguments.end(), more.fields.begin(), more.fields.end());
    return call(function, arguments);
  };
  return is_map || !option(node, given[3], "SIMPLIFY")
             ? listed_results(over, result_at)
             : unless_empty(*this, stack_results(over, {}, false, result_at));
}

}  // namespace cudr::compiler
