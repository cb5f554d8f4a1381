// Deciding where a loop runs, and running it there.

#include <algorithm>
#include <cmath>

#include "compiler/ir/dependence.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/reader.h"

namespace cudr::compiler {
namespace {

constexpr int kDeepestNest = 3;
// A loop on the host that has given the device nothing by now is a serial loop.
constexpr std::size_t kMostIdleIterations = 1000;
// Fewer iterations than this, over vectors this long, leave most of a GPU idle.
constexpr double kFewIterations = 256;
constexpr double kLongVector = 16384;

struct LoopNotes {
  Variants by_depth[kDeepestNest];
  std::optional<Names> live;
  std::optional<std::vector<const Node*>> growing;
};

double element_of(const Object& x, std::size_t k) {
  const auto place = static_cast<R_xlen_t>(k);
  if (is_real(x.type)) return REAL_ELT(x.r, place);
  const int whole = x.type == Type::kInteger ? INTEGER_ELT(x.r, place) : LOGICAL_ELT(x.r, place);
  return whole == NA_INTEGER ? NA_REAL : whole;
}

// The first element and step of whole numbers that are evenly spaced.
std::optional<std::pair<double, double>> progression(const Object& x) {
  if (x.is_pending() && x.call.row->name == ":") {
    return std::pair(x.call.items[0]->value,
                     x.call.items[0]->value <= x.call.items[1]->value ? 1.0 : -1.0);
  }
  if (x.is_pending() &&
      (starts_with(x.call.row->name, "seq_") || starts_with(x.call.row->name, "gpu_")))
    return std::pair(1.0, 1.0);
  if (!x.in_r || x.type == Type::kLogical) return std::nullopt;
  const double first = element_of(x, 0);
  const double step = x.shape.length == 1 ? 1 : element_of(x, 1) - first;
  for (std::size_t k = 0; k < x.shape.length; ++k) {
    const double element = element_of(x, k);
    const bool is_whole = std::fabs(element) < 0x1p50 && element == std::trunc(element) &&
                          !(element == 0 && std::signbit(element));
    if (!is_whole || element != first + step * static_cast<double>(k)) return std::nullopt;
  }
  return std::pair(first, step);
}

void give_sequence(Resolver& resolver, const Item& sequence) {
  const auto even = progression(*sequence);
  resolver.give(even ? from_number(sequence->type, even->first) : sequence, even ? "first" : "over",
                !even);
  resolver.give(from_number(Type::kDouble, even ? even->second : 0), "step");
  resolver.give(from_number(Type::kDouble, static_cast<double>(sequence->shape.length)), "count");
}

Item item_at(const Item& sequence, std::size_t k) {
  if (const auto even = sequence->is_pending() ? progression(*sequence) : std::nullopt) {
    return from_number(sequence->type, even->first + even->second * static_cast<double>(k));
  }
  to_r(sequence);
  return from_number(sequence->type, element_of(*sequence, k));
}

std::string conflict_message(const Node& loop, const Verdict& verdict) {
  const std::string& name = verdict.write->storage->name;
  const auto place = [](const Access& access) {
    const Node& node = *access.node;
    return quote(access.kind != Access::Kind::kRead && node.is_assignment() ? node[0] : node);
  };
  const char* other = verdict.other->kind == Access::Kind::kRead ? "reads" : "writes";
  const char* advice =
      verdict.other->kind == Access::Kind::kRead
          ? "Read from a copy made before the loop, or use a function such as cumsum()"
          : "Index it by the loop's variable";
  return concat("Cannot run `", loop_title(loop), "` in parallel: one iteration writes `",
                place(*verdict.write), "`, and another may touch the same element of `", name,
                "` where it ", other, " `", place(*verdict.other), "`. ", advice,
                "; if they never meet, promise it with gpu_independent().");
}

bool has_care(const Verdict& verdict, Care care) {
  return std::any_of(verdict.care.begin(), verdict.care.end(),
                     [&](char bits) { return (bits & care) != 0; });
}

double iterations_of(const Kernel& kernel, const Inputs& inputs) {
  double iterations = 1;
  for (const Counter& counter : kernel.grid.counters)
    iterations *= host_value(counter.count, inputs);
  return iterations;
}

// Whether the outermost loop is parallel only because it runs once.
bool is_one_step(const Kernel& kernel, const Inputs& inputs) {
  const Counter& outer = kernel.grid.counters[0];
  return kernel.grid.counters.size() == 1 && host_value(outer.count, inputs) == 1 &&
         std::any_of(kernel.accesses.begin(), kernel.accesses.end(), [&](const Access& access) {
           return access.kind != Access::Kind::kRead && !mentions(access.position, outer.variable);
         });
}

bool loses_needed(const Kernel& kernel, const Names& live) {
  return std::any_of(kernel.effects.begin(), kernel.effects.end(), [&](const Effect& effect) {
    return effect.kind == Effect::Kind::kLost && live.count(effect.name) != 0;
  });
}

bool is_better_on_host(const Kernel& kernel, const Inputs& inputs) {
  const auto is_long = [&](const Expr& length) {
    return host_value(length, inputs) >= kLongVector;
  };
  return iterations_of(kernel, inputs) < kFewIterations && !kernel.has_serial_loops &&
         !kernel.by_blocks &&
         std::any_of(kernel.serial_lengths.begin(), kernel.serial_lengths.end(), is_long);
}

constexpr const char* kFewAndLong = "it has few iterations, over long vectors";
constexpr const char* kRepeatsIncrements = "each iteration adds to what the last one left";

std::string describe_grid(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs) {
  std::vector<std::string> counts;
  for (const Counter& counter : kernel.grid.counters)
    counts.push_back(concat(host_value(counter.count, inputs)));
  std::string text =
      concat("a grid of ", join(counts, " x "), kernel.by_blocks ? " blocks" : " threads");
  if (kernel.grid.promised) text += ", independent by promise";
  if (kernel.has_serial_loops) text += "; inner loops run within each thread";
  if (has_care(verdict, kCheckBlocks) || has_care(verdict, kCheckThreads))
    text += "; watched for races";
  for (const Effect& effect : kernel.effects) {
    bool is_atomic = false;
    for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
      is_atomic |= kernel.accesses[k].storage == effect.storage && (verdict.care[k] & kAtomic) != 0;
    }
    const std::string role = effect.kind == Effect::Kind::kWritten
                                 ? is_atomic ? "atomic increments" : "disjoint writes"
                             : effect.kind == Effect::Kind::kReduced  ? "reduction, " + effect.how
                             : effect.kind == Effect::Kind::kAppended ? "ordered append"
                                                                      : "private";
    text += concat("; ", effect.name, ": ", role);
  }
  return text;
}

// One way of making a grid of a nest.
struct Attempt {
  Resolver resolver;
  std::shared_ptr<Variant> variant;
  Verdict verdict;
};

// The vectors whose only use in the loop is an unconditional v[i] <- ...
std::vector<const Node*> assigned_at_each_step(const Node& loop) {
  std::vector<const Node*> names;
  if (calls_any(loop[2], {"next", "break", "return"}) ||
      assigned_in(loop[2]).whole.count(loop[0].text) != 0)
    return names;
  for (const Node* statement : statements_of(loop[2])) {
    if (!statement->is_assignment()) continue;
    const Node& place = (*statement)[0];
    if (place.calls("[", 2) && place[0].is(Node::Kind::kName) && place[1].is_name(loop[0].text) &&
        count_mentions(loop[2], place[0].text) == 1) {
      names.push_back(&place[0]);
    }
  }
  return names;
}

Names carried_by(const Node& loop) {
  const Names assigned = assigned_in(loop).whole;
  Names carried;
  for (const std::string& name : read_first(loop)) {
    if (assigned.count(name) != 0) carried.insert(name);
  }
  return carried;
}

// Whether the outermost loop of a nest only repeats increments that an inner one could make in
// order, as time steps do.
bool repeats_increments(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs) {
  const auto& counters = kernel.grid.counters;
  if (counters.size() < 2 || kernel.by_blocks || !has_care(verdict, kAtomic)) return false;
  return host_value(counters[0].count, inputs) <=
         std::max(host_value(counters[1].count, inputs), kFewIterations);
}

Item lost(const std::string& name) {
  auto item = std::make_shared<Object>();
  item->kind = Object::Kind::kLost;
  item->name = name;
  return item;
}

Item reduced(const Node& loop, const Reduction& reduction, double value) {
  if (starts_with(reduction.reducer, "Integer") && std::isinf(value)) {
    fail(kTranslateError, "Cannot run `", loop_title(loop), "` in parallel: whether the integer `",
         reduction.name,
         "` overflows depends on the order of the iterations. Start it as a double.");
  }
  const Item number = from_number(reduction.type, value);
  return reduction.is_matrix ? apply("matrix", {number}) : number;
}

Item joined(const Item& before, const Item& values, Type type) {
  const char* coercion = is_real(type)            ? "as.double"
                         : type == Type::kInteger ? "as.integer"
                                                  : "as.logical";
  return apply("c", {before, apply(coercion, {values})});
}

// The results of sapply() or vapply() as R would label them.
void label_results(Object& result, const Object& over, const Kernel& kernel, const Item& model) {
  const Root columns = over.shape.dim.size() == 1 && over.has_labels()
                           ? Root(VECTOR_ELT(over.shape.dimnames, 0))
                           : over.shape.names;
  Root rows = model != nullptr ? model->shape.names : Root();
  if (rows.get() == R_NilValue && !kernel.row_names.empty())
    rows = Root(r_strings(kernel.row_names));
  if (result.shape.dim.empty()) {
    result.shape.names = columns;
  } else if (rows.get() != R_NilValue || columns.get() != R_NilValue) {
    result.shape.dimnames = Root(call_r("base", "list", {rows, columns}));
  }
}

}  // namespace

std::string loop_title(const Node& loop) {
  if (loop.calls("for", 3)) return concat("for (", loop[0].text, " in ", quote(loop[1]), ")");
  return loop.calls("while", 2) ? concat("while (", quote(loop[0]), ")")
         : loop.calls("repeat") ? "repeat"
                                : quote(loop);
}

void Interpreter::apply_effects(const Node& node, const Kernel& kernel, const Launch& launch) {
  for (const Effect& effect : kernel.effects) {
    SEXP symbol = symbol_named(effect.name);
    if (effect.kind == Effect::Kind::kWritten) {
      frame_.set(symbol, launch.written(*effect.storage));
    } else if (effect.kind == Effect::Kind::kLost) {
      frame_.set(symbol, lost(effect.name));
    } else if (const Reduction& reduction = kernel.reductions[effect.reduction];
               !launch.is_flagged(reduction.flag)) {
      continue;
    } else if (effect.kind == Effect::Kind::kAppended) {
      frame_.set(symbol,
                 joined(Frame::get(symbol, frame_.environment()),
                        launch.appended(*effect.storage, effect.reduction), reduction.type));
    } else {
      frame_.set(symbol, reduced(node, reduction, launch.result(effect.reduction)));
    }
  }
}

std::string Interpreter::try_parallel(const Node& node, const Header& header,
                                      const Item& sequence) {
  auto& notes = notes_on<LoopNotes>(node);
  if (!notes.live) notes.live = read_after(*frame_.function().head, node);
  int deepest = 1;
  for (const Node* inner = inner_loop(node); inner != nullptr && deepest < kDeepestNest;
       inner = inner_loop(*inner))
    ++deepest;
  // The deepest grid that needs no atomics, or else the deepest of all.
  std::optional<Attempt> best;
  std::string refusal;
  for (int depth = deepest; depth > 0; --depth) {
    Attempt attempt{Resolver(frame_.environment()), nullptr, {}};
    give_sequence(attempt.resolver, sequence);
    attempt.variant = notes.by_depth[depth - 1].find(
        attempt.resolver,
        [&](Translator& t, Variant&) { t.parallel_loop(node, header, depth, *notes.live); });
    const Kernel& kernel = *attempt.variant->kernel;
    refusal = kernel.refusal;
    if (refusal.empty()) attempt.verdict = analyse_dependence(kernel, attempt.resolver.inputs);
    if (attempt.verdict.write != nullptr && !progression(*sequence)) {
      Verdict if_distinct = analyse_dependence(kernel, attempt.resolver.inputs, true);
      if (if_distinct.write == nullptr &&
          Rf_asLogical(call_r("cudr", "are_distinct", {to_r(sequence)})) == TRUE) {
        attempt.verdict = std::move(if_distinct);
      }
    }
    if (attempt.verdict.write != nullptr) refusal = conflict_message(node, attempt.verdict);
    if (!refusal.empty()) continue;
    const bool is_plain = !has_care(attempt.verdict, kAtomic);
    if (is_plain || !best) best.emplace(std::move(attempt));
    if (is_plain || header.blocks) break;
  }
  if (!best) return refusal;
  const Kernel& kernel = *best->variant->kernel;
  const Inputs& inputs = best->resolver.inputs;
  if (is_better_on_host(kernel, inputs)) return kFewAndLong;
  const bool is_short = !header.blocks && iterations_of(kernel, inputs) < kFewIterations;
  if (is_short && (is_one_step(kernel, inputs) || loses_needed(kernel, *notes.live)) &&
      may_use_device(node[2], frame_.environment())) {
    return "its iterations are steps, whose vectors are needed afterwards";
  }
  if (repeats_increments(kernel, best->verdict, best->resolver.inputs)) return kRepeatsIncrements;
  if (Journal::is_active())
    Journal::note_step(loop_title(node), "device",
                       describe_grid(kernel, best->verdict, best->resolver.inputs));
  workload.add(Workload::kWide);
  if (!can_launch()) {
    printed(*best->variant, best->verdict.care);
    const Protected loop(
        Rf_lang4(origin_of(*node.head), origin_of(node[0]), to_r(sequence), origin_of(node[2])));
    frame_.adopt_arrays(node);
    Frame::evaluate_in_r(loop, frame_.environment());
    return "";
  }
  Launch launch(*best->variant, best->verdict.care, best->resolver, origin_of(node));
  launch.run();
  apply_effects(node, kernel, launch);
  return "";
}

void Interpreter::on_host(const Node& loop, std::size_t count, const std::string& why,
                          FunctionRef<bool()> may_work, FunctionRef<bool(std::size_t)> step) {
  const bool was_refused = starts_with(why, "Cannot");
  if (was_refused && !may_work()) fail(kTranslateError, why);
  if (Journal::is_active()) Journal::note_step(loop_title(loop), "host", why);
  const Workload before = workload;
  bool goes_on = true;
  for (std::size_t k = 0; k < count && goes_on; ++k) {
    if (k == kMostIdleIterations && was_refused && workload.wide_pieces == before.wide_pieces) {
      if (workload.pieces == before.pieces) break;
      inform(concat("`", loop_title(loop),
                    "` runs on the host, and gives the device only short vectors. ", why));
    }
    try {
      goes_on = step(k);
    } catch (Error& error) {
      if (was_refused && error.is(kTranslateError) && why != error.what()) {
        error.append(concat("\nThe loop around it, `", loop_title(loop),
                            "`, is not parallel either. ", why));
      }
      throw;
    }
  }
  if (was_refused && workload.pieces == before.pieces) fail(kTranslateError, why);
}

void Interpreter::conditional_loop(const Node& node) {
  if (Journal::is_active())
    Journal::note_step(loop_title(node), "host", "its iterations are not known in advance");
  const Names carried = carried_by(node);
  const std::size_t last = node.arguments.size() - 1;
  while ((last == 0 || is_true(node[0])) && iterate(node[last], carried)) continue;
}

// R lets `out[i] <- ...` grow a vector. Where every iteration does just that, it can grow first.
void Interpreter::make_room(const Node& loop, const Object& sequence) {
  auto& growing = notes_on<LoopNotes>(loop).growing;
  if (!growing) growing = assigned_at_each_step(loop);
  for (const Node* name : *growing) {
    const Item vector = Frame::get(origin_of(*name), frame_.environment());
    const bool is_plain =
        vector->is_null() || (vector->is_data() && !vector->is_factor && vector->shape.dim.empty());
    if (!is_plain || vector->shape.length >= sequence.shape.length) continue;
    const auto even = progression(sequence);
    if (!even || even->first < 1 || even->second < 1) return;
    const Item last = from_number(
        Type::kDouble, even->first + even->second * static_cast<double>(sequence.shape.length - 1));
    frame_.set(
        origin_of(*name),
        from_r(call_r("base", "[<-", {to_r(vector), last->r, Rf_ScalarLogical(NA_LOGICAL)})));
  }
}

void Interpreter::for_loop(const Node& node) {
  const Header header = read_header(node, [&](const Node& call) { return row_called(call); });
  Item sequence = run(*header.sequence);
  std::string why = "it is not over numbers";
  const bool is_numeric = sequence->is_data() && !sequence->is_factor;
  if (!is_numeric) sequence = from_r(call_r("cudr", "elements_of", {to_r(sequence)}));
  const std::size_t count = is_numeric ? sequence->shape.length : Rf_xlength(sequence->r);
  if (count == 0) return frame_.set(origin_of(node[0]), from_r(R_NilValue));
  if (is_numeric) make_room(node, *sequence);
  if (is_numeric) why = try_parallel(node, header, sequence);
  if (why.empty()) return;
  const Names carried = carried_by(node);
  on_host(
      node, count, why,
      [&] { return !header.blocks && may_use_device(node[2], frame_.environment()); },
      [&](std::size_t k) {
        frame_.set(origin_of(node[0]),
                   is_numeric ? item_at(sequence, k)
                              : from_r(VECTOR_ELT(sequence->r, static_cast<R_xlen_t>(k))));
        return iterate(node[2], carried);
      });
}

Item Interpreter::apply_loop(const Builtin& row, const Node& node) {
  const Matching matching = match_arguments(row.formals, argument_names(node));
  const std::size_t needed = row.syntax == Syntax::kVapply ? 3 : 2;
  for (std::size_t k = 0; k < matching.formals.size(); ++k) {
    if ((matching.formals[k] >= 0) != (k < needed)) return in_r(node);
  }
  if (!matching.problem.empty() || count_mentions(node, "...") != 0) return in_r(node);
  const auto argument = [&](int k) -> const Node& { return node[matching.formals[k]]; };
  const bool replicates = row.syntax == Syntax::kReplicate;
  Mapping mapping;
  mapping.over = replicates ? apply("seq_len", {run(argument(0))}) : run(argument(0));
  mapping.function = replicates ? replicated(argument(1)) : run(argument(1));
  if (TYPEOF(mapping.function->r) == STRSXP) {
    mapping.function = from_r(
        find_function(Rf_installTrChar(Rf_asChar(mapping.function->r)), frame_.environment()));
  }
  if (needed == 3) mapping.model = run(argument(2));
  for (const int position : matching.dots) {
    mapping.extra.items.push_back(run(node[position]));
    mapping.extra.tags.push_back(node.arguments[position].name);
  }
  return run_mapping(node, mapping);
}

// replicate()'s expression as a function of the iteration.
Item Interpreter::replicated(const Node& expression) {
  static const Root& formals = *new Root(call_r("cudr", "iteration_formals"));
  frame_.made_closure = true;
  return from_r(evaluate(Rf_lang3(Rf_install("function"), formals, origin_of(expression)),
                         frame_.environment()));
}

Item Interpreter::run_mapping(const Node& node, const Mapping& mapping) {
  const Item& over = mapping.over;
  const auto in_plain_r = [&](const Item& x, const Item& function, const Call& extra) {
    Call call{nullptr, {x, function}, {"X", "FUN"}};
    if (mapping.model != nullptr) call.items.push_back(mapping.model);
    if (mapping.model != nullptr) call.tags.emplace_back("FUN.VALUE");
    call.items.insert(call.items.end(), extra.items.begin(), extra.items.end());
    call.tags.insert(call.tags.end(), extra.tags.begin(), extra.tags.end());
    return call_in_r(function_of(builtin_named(mapping.model != nullptr ? "vapply" : "sapply")),
                     call, frame_.environment());
  };
  if (!over->is_data() || over->is_factor || over->shape.length == 0 ||
      Rf_isFunction(mapping.function->r) != TRUE) {
    return in_plain_r(over, mapping.function, mapping.extra);
  }
  Resolver resolver(frame_.environment());
  give_sequence(resolver, over);
  resolver.give(mapping.function, "FUN");
  resolver.give(mapping.model, "model");
  for (const Item& item : mapping.extra.items)
    resolver.give(item, item->name.empty() ? "argument" : item->name);
  const auto variant = notes_on<Variants>(node).find(resolver, [&](Translator& t, Variant&) {
    t.site = &node;
    t.parallel_apply(t.given(kSequenceInputs + 1), [&](const Value& element) {
      Values arguments = {element};
      for (const std::string& tag : mapping.extra.tags) {
        arguments.push_back(t.given(kSequenceInputs + 1 + static_cast<int>(arguments.size())));
        arguments.back().tag = tag;
      }
      return t.call(t.given(kSequenceInputs), arguments);
    });
  });
  const Kernel& kernel = *variant->kernel;
  const std::string why = kernel.refusal.empty() && is_better_on_host(kernel, resolver.inputs)
                              ? kFewAndLong
                              : kernel.refusal;
  if (why.empty()) {
    if (Journal::is_active())
      Journal::note_step(loop_title(node), "device", describe_grid(kernel, {}, resolver.inputs));
    workload.add(Workload::kWide);
    if (!can_launch()) {
      printed(*variant, "");
      return in_plain_r(over, mapping.function, mapping.extra);
    }
    Launch launch(*variant, "", resolver, origin_of(node));
    launch.run();
    Item result = launch.written(*kernel.result);
    label_results(*result, *over, kernel, mapping.model);
    return result;
  }
  const Protected results(new_vector(VECSXP, static_cast<R_xlen_t>(over->shape.length)));
  const Tree function = resolver.given[kSequenceInputs].found.function;
  on_host(
      node, over->shape.length, why,
      [&] {
        return function != nullptr &&
               may_use_device(*function->head,
                              closure_environment(resolver.items[kSequenceInputs]->r));
      },
      [&](std::size_t k) {
        check_interrupt();
        Call call = mapping.extra;
        call.items.insert(call.items.begin(), item_at(over, k));
        call.tags.emplace(call.tags.begin());
        SET_VECTOR_ELT(results, static_cast<R_xlen_t>(k),
                       to_r(call_function(mapping.function->r, call, frame_.environment())));
        return true;
      });
  Rf_setAttrib(results, R_NamesSymbol, over->shape.names);
  return in_plain_r(from_r(results), from_r(function_of(builtin_named("identity"))), {});
}

}  // namespace cudr::compiler
