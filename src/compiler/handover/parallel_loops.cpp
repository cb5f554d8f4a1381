// `for` loops that become a grid.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/handover/descriptions.h"
#include "compiler/handover/placement.h"
#include "compiler/handover/region.h"
#include "compiler/handover/sequence.h"
#include "compiler/plan/collected.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

// Up to so much work, R runs a loop again to raise the error that the kernel met. It then has the
// call and the traceback, and is not raised for an operand that R would never have evaluated.
constexpr double kMostRepeatedWork = 1e6;

// One way of making a grid of a nest.
struct Attempt {
  Resolver resolver;
  std::shared_ptr<Variant> variant{};
  Verdict verdict{};
  std::string refusal{};
};

Attempt attempt_grid(const Node& loop, const Header& header, const Item& sequence, int depth,
                     SEXP environment) {
  auto& notes = notes_on<CallNotes>(loop);
  Attempt attempt{Resolver(environment)};
  give_sequence(attempt.resolver, sequence);
  attempt.variant = notes.by_depth[depth - 1].find(attempt.resolver, [&](Translator& t, Variant&) {
    t.parallel_loop(loop, header, depth, *notes.live);
  });
  const Kernel& kernel = *attempt.variant->kernel;
  attempt.refusal = kernel.refusal;
  if (!attempt.refusal.empty()) return attempt;
  attempt.verdict = analyse_dependence(kernel, attempt.resolver.inputs);
  if (attempt.verdict.write == nullptr) return attempt;
  Verdict if_distinct = analyse_dependence(kernel, attempt.resolver.inputs, true);
  if (if_distinct.write == nullptr &&
      Rf_asLogical(call_r("cudr", "are_distinct", {to_r(sequence)})) == TRUE) {
    attempt.verdict = std::move(if_distinct);
  } else {
    attempt.refusal = describe_conflict(loop, attempt.verdict);
  }
  return attempt;
}

// The deepest grid that needs no atomics, or else the deepest of all, or else the last refusal.
Attempt best_grid(const Node& loop, const Header& header, const Item& sequence, SEXP environment) {
  int depth = 1;
  for (const Node* inner = inner_loop(loop); inner != nullptr && depth < CallNotes::kDeepestNest;
       inner = inner_loop(*inner))
    ++depth;
  std::optional<Attempt> best;
  for (; depth > 0; --depth) {
    Attempt attempt = attempt_grid(loop, header, sequence, depth, environment);
    if (attempt.refusal.empty() && (header.blocks || !has_care(attempt.verdict, kAtomic)))
      return attempt;
    if (!best || !best->refusal.empty()) best.emplace(std::move(attempt));
  }
  return std::move(*best);
}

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

// Whether the code defines a helper that reads the variable.
bool has_helper_reading(const Node& code, const std::string& name) {
  if (code.is_assignment() && code[1].is(Node::Kind::kFunction))
    return read_first(code[1]).count(name) != 0;
  return std::any_of(code.arguments.begin(), code.arguments.end(),
                     [&](const Branch& part) { return has_helper_reading(*part.value, name); });
}

Item reduced(const Node& loop, const Reduction& reduction, const Launch& launch, int number) {
  const double value = launch.result(number);
  if (starts_with(reduction.reducer, "Integer") && std::isinf(value)) {
    fail(kTranslateError, "Cannot run `", loop_title(loop), "` in parallel: whether the integer `",
         reduction.name,
         "` overflows depends on the order of the iterations. Start it as a double.");
  }
  const Item result = reduction.imaginary < 0
                          ? from_number(reduction.type, value)
                          : from_complex(value, launch.result(reduction.imaginary));
  return reduction.is_matrix ? apply("matrix", {result}) : result;
}

Item joined(const Item& before, const Item& values, Type type) {
  const char* coercion = is_real(type)            ? "as.double"
                         : type == Type::kInteger ? "as.integer"
                                                  : "as.logical";
  return apply("c", {before, apply(coercion, {values})});
}

// x, with the names that the loop has given it.
Item named(const Item& x, const Effect& effect, const Kernel& kernel, const Launch& launch,
           const Resolver& resolver) {
  const bool appends = effect.kind == Effect::Kind::kAppended;
  if (!x->is_data || x->shape.length == 0) return x;
  const std::size_t count = x->shape.dim.empty() ? x->shape.length : x->shape.dim[effect.axis];
  const Item codes = appends ? launch.appended(*effect.storage, effect.reduction)
                             : from_r(new_vector(REALSXP, static_cast<R_xlen_t>(count)));
  if (!appends) std::iota(REAL(codes->r), REAL(codes->r) + count, launch.result(effect.reduction));
  Root names = decoded(codes, kernel, resolver);
  if (names.get() == R_NilValue) return x;
  if (appends)
    names = Root(call_r("cudr", "with_last_names", {Protected(position_vector(x->shape)), names}));
  if (x->in_r && x->shape.dim.empty()) return from_r(call_r("stats", "setNames", {x->r, names}));
  const Item result = from_array(to_array(x));
  result->is_borrowed = x->is_borrowed;
  result->shape = x->shape;
  result->attributes = x->attributes;
  set_labels(*result, effect.axis, names);
  return result;
}

// In R a total takes on the attributes of any vector of its own length that is added to it.
bool total_may_gain_attributes(const Kernel& kernel, const Items& inputs) {
  return std::any_of(kernel.storages.begin(), kernel.storages.end(), [&](const Storage& storage) {
    if (!storage.is_total || storage.input < 0) return false;
    const Item& total = inputs[storage.input];
    return std::any_of(inputs.begin(), inputs.end(), [&](const Item& x) {
      return x != nullptr && x != total && x->is_data && !x->is_factor &&
             x->shape.length == total->shape.length && x->attributes.get() != R_NilValue;
    });
  });
}

// Whether the kernel may find, once it is running, that R has to run the loop.
bool may_give_up(const Kernel& kernel) {
  const auto is_refusal = [](const Fault& fault) { return !fault.in_r; };
  const auto depends_on_order = [](const Reduction& reduction) {
    return reduction.short_circuit != nullptr || starts_with(reduction.reducer, "Integer");
  };
  const auto is_of_names = [](const Effect& effect) { return effect.axis >= 0; };
  return kernel.collected.kind != Collected::Kind::kNull || !kernel.replays.empty() ||
         kernel.stops_at_warnings || !kernel.result_labels.empty() ||
         std::any_of(kernel.faults.begin(), kernel.faults.end(), is_refusal) ||
         std::any_of(kernel.reductions.begin(), kernel.reductions.end(), depends_on_order) ||
         std::any_of(kernel.effects.begin(), kernel.effects.end(), is_of_names);
}

}  // namespace

Region::NewValues Region::effects_of(const Node& loop, const Kernel& kernel, const Launch& launch,
                                     const Resolver& resolver) const {
  NewValues values;
  for (const Effect& effect : kernel.effects) {
    SEXP symbol = symbol_named(effect.name);
    const auto so_far = [&] {
      return !values.empty() && values.back().first == symbol
                 ? values.back().second
                 : from_r(cudr::evaluate(symbol, frame_));
    };
    if (effect.kind == Effect::Kind::kWritten) {
      values.emplace_back(symbol, launch.written(*effect.storage));
    } else if (effect.kind == Effect::Kind::kLost ||
               !launch.is_flagged(kernel.reductions[effect.reduction].flag)) {
      continue;
    } else if (effect.axis >= 0) {
      values.emplace_back(symbol, named(so_far(), effect, kernel, launch, resolver));
    } else if (const Reduction& reduction = kernel.reductions[effect.reduction];
               effect.kind == Effect::Kind::kAppended) {
      values.emplace_back(
          symbol,
          joined(so_far(), launch.appended(*effect.storage, effect.reduction), reduction.type));
    } else {
      values.emplace_back(symbol, reduced(loop, reduction, launch, effect.reduction));
    }
  }
  Names late;
  for (const Replay& replay : kernel.replays) late.insert(replay.name);
  for (const std::string& name : late)
    values.emplace_back(symbol_named(name),
                        from_r(replayed(name, launch, kernel, resolver, frame_)));
  return values;
}

void Region::define_all(const NewValues& values) {
  for (const auto& [symbol, item] : values) {
    item->name = CHAR(PRINTNAME(symbol));
    define_variable(symbol, expose(item), frame_);
  }
}

const Names& Region::live_after(const Node& loop) {
  std::optional<Names>& live = notes_on<CallNotes>(loop).live;
  if (live) return *live;
  live = script_.is_observed ? assigned_in(loop).all()
                             : LaterReads(*activation_.function->head).after(loop);
  live->insert(script_.read_on_exit.begin(), script_.read_on_exit.end());
  // A default is evaluated when it is first needed.
  for (const Branch& formal : activation_.function->arguments)
    live->merge(read_first(*formal.value));
  return *live;
}

// The function never reads the variable again, but one that it calls might look into its frame.
void Region::lose_variable(const Effect& effect) {
  if (!script_.calls_others) return;
  SEXP symbol = symbol_named(effect.name);
  // R looks at a variable called `c` on its way to c(), so that one must not raise an error.
  if (calls_any(*activation_.function, {effect.name}))
    return define_variable(symbol, R_NilValue, frame_);
  static const Root& refuse = *new Root(internal_function("refuse_lost_variable"));
  const Protected name(r_string(effect.name));
  define_promise(symbol, Protected(Rf_lang2(refuse, name)), R_BaseEnv, frame_);
}

std::optional<Reason> Region::run_grid(const Node& loop, Variant& variant, const Verdict& verdict,
                                       Resolver& resolver, bool only_if_large,
                                       FunctionRef<void(const Launch&)> take_results) {
  const Kernel& kernel = *variant.kernel;
  const Inputs& inputs = resolver.inputs;
  if (const char* why = reason_for_host(kernel, verdict, inputs)) return Reason{why};
  if (total_may_gain_attributes(kernel, resolver.items))
    return Reason{"a total may take attributes from its terms; remove them with as.vector()"};
  const double work = work_in(kernel, inputs);
  const auto is_in_r = [](const Item& item) { return item == nullptr || is_at_hand_in_r(item); };
  if ((only_if_large || !session_.loops.empty()) && !session_.is_strict &&
      work < static_cast<double>(smallest_large()) &&
      std::all_of(resolver.items.begin(), resolver.items.end(), is_in_r)) {
    return Reason{concat("it is so short that R is quicker than a launch",
                         session_.loops.empty() ? "" : " at each turn of the loop around it")};
  }
  const auto note_work = [&] {
    if (Journal::is_active())
      Journal::note_step(loop_title(loop), "device", describe_grid(kernel, verdict, inputs));
    workload.add(static_cast<std::size_t>(std::min(work, 0x1p62)));
  };
  if (!can_launch()) {
    note_work();
    printed(variant, verdict.care);
    return Reason{};
  }
  if (script_.outlives_errors || (!session_.is_strict && may_give_up(kernel)))
    resolver.expendable.clear();
  Launch launch(variant, verdict.care, resolver, origin_of(loop));
  const auto can_repeat = [&] { return !session_.is_strict && !launch.has_overwritten(); };
  try {
    launch.start();
    if (launch.fault() == nullptr) take_results(launch);
  } catch (const Error& error) {
    if (!error.is(kTranslateError) || !can_repeat()) throw;
    return refused(error.what());
  }
  if (const Fault* fault = launch.fault(); fault != nullptr && can_repeat()) {
    if (!fault->in_r) return Reason{fault->message};
    // With new draws the error might not come again.
    const bool is_worth_repeating = work <= kMostRepeatedWork && !fault->names_iteration;
    if (!kernel.draws && (script_.outlives_errors || is_worth_repeating))
      return Reason{"it raises an error"};
  }
  note_work();
  launch.raise();
  return std::nullopt;
}

std::optional<Reason> Region::try_parallel(const Node& node, const Header& header,
                                           const Item& sequence) {
  const Names& live = live_after(node);
  Attempt grid = best_grid(node, header, sequence, frame_);
  for (const auto& [symbol, environment] : grid.resolver.arrays_found)
    session_.note_array(symbol, environment);
  if (!grid.refusal.empty()) return refused(grid.refusal);
  const Kernel& kernel = *grid.variant->kernel;
  for (const Effect& effect : kernel.effects) {
    const bool is_called =
        effect.may_be_function && calls_any(*activation_.function, {effect.name}) &&
        count_mentions(*activation_.function, effect.name) > count_mentions(node, effect.name);
    if (effect.kind != Effect::Kind::kLost || (live.count(effect.name) == 0 && !is_called))
      continue;
    return refused(concat(
        "Cannot run `", loop_title(node), "` in parallel: each iteration has its own `",
        effect.name,
        "`, and the last one's may be read after the loop; give it another name within the loop."));
  }
  if (is_one_step(kernel, grid.resolver.inputs)) return Reason{"it has one iteration"};
  NewValues values;
  const auto take_results = [&](const Launch& launch) {
    values = effects_of(node, kernel, launch, grid.resolver);
  };
  if (auto reason = run_grid(node, *grid.variant, grid.verdict, grid.resolver, false, take_results))
    return reason;
  define_all(values);
  for (const Effect& effect : kernel.effects) {
    if (effect.kind == Effect::Kind::kLost && effect.axis < 0) lose_variable(effect);
  }
  return std::nullopt;
}

// R lets `out[i] <- ...` grow a vector. Where every iteration does just that, it can grow first.
// Gives the vectors as they were.
Region::NewValues Region::make_room(const Node& loop, const Item& sequence) {
  auto& growing = notes_on<CallNotes>(loop).growing;
  if (!growing) growing = assigned_at_each_step(loop);
  if (growing->empty() || script_.outlives_errors) return {};
  const auto even = progression(*sequence);
  if (!even || even->first < 1 || even->step < 1) return {};
  NewValues before;
  const double end = even->at(sequence->shape.length - 1);
  for (const Node* name : *growing) {
    SEXP home = home_of(origin_of(*name), frame_);
    if (home == nullptr || reading_of(origin_of(*name), home) != Reading::kHarmless) continue;
    const Protected vector(cudr::evaluate(origin_of(*name), frame_));
    const int type = TYPEOF(vector);
    const bool is_plain = (type == NILSXP || type == LGLSXP || type == INTSXP || type == REALSXP ||
                           type == CPLXSXP) &&
                          Rf_isObject(vector) != TRUE && Rf_isArray(vector) != TRUE;
    if (!is_plain || !(static_cast<double>(Rf_xlength(vector)) < end) ||
        has_helper_reading(*activation_.function->head, name->text))
      continue;
    before.emplace_back(origin_of(*name), from_r(vector));
    const Protected last(Rf_ScalarReal(end));
    define_variable(origin_of(*name),
                    call_r("base", "[<-", {vector, last, Rf_ScalarLogical(NA_LOGICAL)}), frame_);
  }
  return before;
}

Operand Region::for_loop(const Node& node, bool is_statement) {
  const Header header = read_header(node, [&](const Node& call) -> const Builtin* {
    SEXP function =
        call.is(Node::Kind::kCall) && !called_name(call).empty() ? callee(call) : nullptr;
    return function == nullptr ? nullptr : row_of(function);
  });
  Operand sequence = evaluate(*header.sequence);
  std::optional<Reason> reason = Reason{kNotOverNumbers};
  if (!sequence.is_object() && sequence.item()->is_data && !sequence.item()->is_factor &&
      sequence.item()->shape.length > 0) {
    const NewValues before = make_room(node, sequence.item());
    reason = try_parallel(node, header, sequence.item());
    // Such code may look at the vector, or make it a list, whose gaps are not NA.
    if (reason && (!calls_only_rows(node[2]) || calls_any(node[2], {"list", "lapply", "Map"})))
      define_all(before);
  }
  if (reason) return serial_loop(node, std::move(sequence), *reason, is_statement);
  set_visible(false);
  return Operand(R_NilValue);
}

}  // namespace cudr::compiler
