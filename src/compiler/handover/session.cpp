#include "compiler/handover/session.h"

#include <cudr/guard.h>

#include <algorithm>

#include "compiler/handover/descriptions.h"
#include "compiler/handover/serial_run.h"
#include "compiler/plan/device_numbers.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/precision.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

constexpr double kShortestSlowCall = 0.2;
constexpr std::size_t kMostLists = 64;
constexpr int kDeepestList = 16;
constexpr int kLongestAliasChain = 16;

Session* innermost = nullptr;
std::uint64_t sessions = 0;

void note_download(std::size_t bytes) {
  if (innermost != nullptr) ++innermost->downloads;
  Journal::note_transfer("download", "(an array)", bytes);
}

LateChecks* checks_if_allowed(bool is_watched) {
  return innermost != nullptr && innermost->may_be_late(is_watched) ? &innermost->late_checks
                                                                    : nullptr;
}

void register_sessions(DllInfo* /*dll*/) {
  observe_downloads(note_download);
  LateChecks::set_rule(checks_if_allowed);
}
CUDR_ON_LOAD(register_sessions);

// The variables that `name` is assigned from, as in name <- x or name <- d$x.
void collect_sources(const Node& node, std::string_view name, std::vector<const Node*>& sources) {
  if (!node.is(Node::Kind::kCall)) return;
  if (node.is_assignment() && node[0].is_name(name)) {
    if (const Node* root = root_of_path(node[1])) sources.push_back(root);
  }
  for (const Branch& argument : node.arguments) collect_sources(*argument.value, name, sources);
}

bool is_argument(const Session& session, SEXP symbol, SEXP environment, int depth) {
  const Activation* owner = session.activation_of(home_of(symbol, environment));
  if (owner == nullptr || depth == kLongestAliasChain) return false;
  const std::string name = utf8(PRINTNAME(symbol));
  const auto any_is_argument = [&](const std::vector<const Node*>& roots, SEXP place) {
    return std::any_of(roots.begin(), roots.end(), [&](const Node* root) {
      return root != nullptr && is_argument(session, origin_of(*root), place, depth + 1);
    });
  };
  const std::vector<Branch>& formals = owner->function->arguments;
  const auto formal = std::find_if(formals.begin(), formals.end(),
                                   [&](const Branch& one) { return one.name == name; });
  std::vector<const Node*> roots;
  if (formal == formals.end()) {
    collect_sources(*owner->function->head, name, roots);
    return any_is_argument(roots, owner->frame);
  }
  if (session.is_outermost(*owner)) return true;
  if (owner->call == nullptr) return false;
  const Matching matching = match_arguments(formals, argument_names(*owner->call));
  for (const int position :
       name == "..." ? matching.dots : std::vector{matching.formals[formal - formals.begin()]}) {
    if (position >= 0) roots.push_back(root_of_path((*owner->call)[position]));
  }
  return any_is_argument(roots, owner->caller);
}

// Whether it can hold no temporary but itself.
bool is_bare(SEXP value) {
  return value == R_NilValue || (Rf_isVectorAtomic(value) == TRUE &&
                                 (ALTREP(value) == 0 || array_contents(value) != nullptr) &&
                                 Rf_getAttrib(value, R_NamesSymbol) == R_NilValue &&
                                 Rf_getAttrib(value, R_DimNamesSymbol) == R_NilValue &&
                                 other_attributes(value).get() == R_NilValue);
}

}  // namespace

void set_visible(bool is_visible) {
  static const Root& invisible = *new Root(Rf_lang1(Rf_install("invisible")));
  Rf_eval(is_visible ? R_NilValue : invisible.get(), R_BaseEnv);
}

Stopwatch::Stopwatch() : start_(Clock::now()), compiling_(workload.seconds_compiling) {}

double Stopwatch::seconds() const {
  return seconds_since(start_) - (workload.seconds_compiling - compiling_);
}

Session::Session(bool is_strict, bool is_single, bool& has_advised)
    : is_strict(is_strict),
      number(++sessions),
      outer_(std::exchange(innermost, this)),
      precision_(computes_in_single, is_single),
      has_advised_(has_advised),
      start_(Clock::now()) {}

Session::~Session() { innermost = outer_; }

Session* Session::current() { return innermost; }

Session::Entry::Entry(Session& session, const Tree& function, SEXP frame)
    : activation{function, Script::of(function), frame, session.temporaries.mark()},
      session_(session) {
  session.activations_.push_back(&activation);
}

Activation* Session::activation_of(SEXP frame) const {
  const auto found = std::find_if(activations_.rbegin(), activations_.rend(),
                                  [&](const Activation* one) { return one->frame == frame; });
  return found == activations_.rend() ? nullptr : *found;
}

void Session::note_foreign_code() {
  has_run_foreign_code_ = true;
  note_effect();
  launch_device_numbers();
  if (has_outermost) forget_uploads();
}

void Session::note_effect() {
  ++effects;
  late_checks.settle();
  // One of cudr's definitions has a session of its own.
  catch_up_handlers();
}

bool Session::drives_device() const {
  return std::any_of(loops.begin(), loops.end(),
                     [](const SerialRun* loop) { return loop->has_used_device(); });
}

bool Session::may_be_late(bool is_watched) const {
  if (loops.empty() || !loops.back()->hides_errors() ||
      activations_.back()->script.outlives_errors || current_stream().capture() != nullptr) {
    return false;
  }
  // A handler that runs late must not change what the loop reads.
  const auto assigns_outside = [](const Activation* one) {
    return calls_any(*one->function, {"<<-"});
  };
  return !is_watched || (!reads_shared_variable_ &&
                         std::none_of(activations_.begin(), activations_.end(), assigns_outside));
}

bool Session::note_reads(const Names& variables, SEXP environment) {
  bool has_effects = false;
  for (const std::string& name : variables) {
    SEXP symbol = symbol_named(name);
    SEXP home = symbol == R_DotsSymbol ? nullptr : home_of(symbol, environment);
    if (home == nullptr) continue;
    has_effects |= reading_of(symbol, home) == Reading::kHasEffects;
    reads_shared_variable_ |=
        activation_of(home) == nullptr && R_BindingIsLocked(symbol, home) != TRUE;
  }
  if (reads_shared_variable_) catch_up_handlers();
  return has_effects;
}

void Session::note_outside_variable(SEXP symbol, SEXP environment) {
  has_run_foreign_code_ = true;
  const auto is_same = [&](const auto& known) {
    return known.first == symbol && known.second.get() == environment;
  };
  if (std::none_of(outside_variables_.begin(), outside_variables_.end(), is_same)) {
    outside_variables_.emplace_back(symbol, Root(environment));
  }
}

bool Session::may_be_argument(SEXP symbol, SEXP environment) const {
  return is_argument(*this, symbol, environment, 0);
}

void Session::note_array(SEXP symbol, SEXP environment) {
  has_array_argument_ = has_array_argument_ || may_be_argument(symbol, environment);
}

void Session::note_list(SEXP list) {
  if (lists_.size() == kMostLists) lists_.erase(lists_.begin());
  lists_.push_back(list);
}

void Session::note_time(const Node& node, const std::string& why, Tally& total,
                        const Stopwatch& watch) {
  if (total.session != number) total = {number, 0};
  total.seconds += watch.seconds();
  if (total.seconds < kShortestSlowCall / 2 || total.seconds <= slowest_.seconds) return;
  if (slowest_.code.get() != origin_of(node)) slowest_ = {0, Root(origin_of(node)), why};
  slowest_.seconds = total.seconds;
}

bool Session::advise() {
  if (has_advised_ || slowest_.seconds == 0 || !can_launch()) return false;
  const double seconds = seconds_since(start_);
  if (seconds <= kShortestSlowCall || slowest_.seconds <= seconds / 2) return false;
  has_advised_ = true;
  inform(describe_slow_step(slowest_.code, slowest_.why, slowest_.seconds, seconds));
  return true;
}

SEXP Session::result_of(const Item& item) const {
  const bool is_one = item->shape.length == 1 && item->shape.dim.empty();
  if (!has_array_argument_ || !item->is_data || is_one || item->attributes.get() != R_NilValue) {
    return item->in_r ? item->r.get() : fresh_r_value(item);
  }
  if (item->is_pending()) compute(*item);
  return to_gpu_array(item);
}

// `may_upload` is false within a list that some function of R's has made.
SEXP Session::as_result(SEXP value, bool may_upload) {
  const bool is_temporary = temporary_of(value) != nullptr && Rf_isObject(value) != TRUE;
  const int type = TYPEOF(value);
  const bool is_numbers =
      (type == REALSXP || type == INTSXP || type == LGLSXP || type == CPLXSXP) &&
      array_contents(value) == nullptr;
  // A function such as dnorm() copies an array's class to its result.
  const bool has_stray_class = is_numbers && Rf_inherits(value, "gpu_array") == TRUE;
  if (is_temporary || has_stray_class || (is_numbers && has_array_argument_ && may_upload)) {
    const Item item = from_r(value);
    if (has_array_argument_ || !item->in_r) result_took_work_ = true;
    value = result_of(item);
  }
  const Protected kept(value);
  static int depth = 0;
  if (type != VECSXP || Rf_isObject(value) == TRUE || depth == kDeepestList) {
    result_has_other_parts_ = result_has_other_parts_ || (temporaries.has_any() && !is_bare(value));
    return value;
  }
  const Setting<int> deeper(depth, depth + 1);
  result_has_other_parts_ = true;
  const bool is_users = std::count(lists_.begin(), lists_.end(), value) != 0;
  if (!is_users && !temporaries.has_any()) return value;
  Root copy;
  for (R_xlen_t k = 0; k < XLENGTH(value); ++k) {
    const Protected element(as_result(VECTOR_ELT(value, k), is_users));
    if (element == VECTOR_ELT(value, k)) continue;
    if (copy.get() == R_NilValue)
      copy = Root(call_safely([&] { return Rf_shallow_duplicate(value); }));
    SET_VECTOR_ELT(copy, k, element);
  }
  return copy.get() == R_NilValue ? value : copy.get();
}

SEXP Session::finish(SEXP value, bool is_invisible) {
  // A site within the function may have done this already.
  if (value == finished_) return value;
  const Protected kept(value);
  late_checks.settle();
  const Protected result(as_result(value, true));
  const Activation& outermost = *activations_[0];
  if (temporaries.has_any()) {
    SEXP boundary = parent_environment(outermost.frame);
    if (result_has_other_parts_) Temporaries::make_ordinary(result, boundary);
    for (const auto& [symbol, home] : outside_variables_) {
      if (R_existsVarInFrame(home, symbol) != TRUE) continue;
      Temporaries::make_ordinary(Protected(evaluate(symbol, home)), boundary);
      result_took_work_ = true;
    }
    temporaries.finish(!has_run_foreign_code_);
    result_took_work_ = result_took_work_ || is_invisible;
  }
  collect_warnings();
  if (advise() || result_took_work_) set_visible(!is_invisible);
  finished_ = result;
  return result;
}

}  // namespace cudr::compiler
