// Loops that R runs. The first turns go through sites. Once those have long had no work for the
// device, the rest runs as byte code in which they are the user's own code again.

#include "compiler/handover/sequence.h"
#include "compiler/handover/serial_run.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

// With a dot, so that ls() does not show it.
SEXP sequence_name(const Node& loop) { return symbol_named(concat(".values of ", loop[0].text)); }

void collect_subscripted(const Node& node, Names& names) {
  if (!node.is(Node::Kind::kCall)) return;
  if ((node.calls("[") || node.calls("[[")) && !node.arguments.empty() &&
      node[0].is(Node::Kind::kName))
    names.insert(node[0].text);
  for (const Branch& argument : node.arguments) collect_subscripted(*argument.value, names);
}

Form form_for(const Site& site, const Visits& before) {
  // Byte code can leave a loop only by a jump that it can see.
  if (has_jump(site.node)) return Form::kOriginal;
  if (site.kind == Site::Kind::kResult || site.visits.with_work != before.with_work)
    return Form::kSite;
  return site.visits.all == before.all ? Form::kGuarded : Form::kOriginal;
}

}  // namespace

// Byte code reads and writes the elements of an ordinary vector much faster than those of ours.
void Region::make_ordinary(const Node& loop, const std::vector<Visits>& before, Loans& loans) {
  if (script_.is_observed || script_.reads_argument_code) return;
  const std::vector<Site*>& sites = notes_on<CallNotes>(loop).sites;
  Names subscripted;
  Names on_device;
  for (std::size_t k = 0; k < before.size(); ++k) {
    const Form form = form_for(*sites[k], before[k]);
    if (form == Form::kOriginal) collect_subscripted(sites[k]->node, subscripted);
    if (form == Form::kSite && sites[k]->kind != Site::Kind::kResult)
      on_device.merge(read_first(sites[k]->node));
  }
  for (const std::string& name : subscripted) {
    SEXP symbol = symbol_named(name);
    SEXP home = on_device.count(name) != 0 ? nullptr : home_of(symbol, frame_);
    if (home == nullptr || reading_of(symbol, home) != Reading::kHarmless) continue;
    const Protected value(cudr::evaluate(symbol, frame_));
    const bool is_array =
        array_contents(value) != nullptr && Rf_inherits(value, "gpu_array") == TRUE;
    // Other code in the loop might write to an array, or assign to a variable further out.
    if (is_array && calls_only_rows(loop) && (home == frame_ || !assigned_in(loop).has(name))) {
      loans.lend_over(symbol, values_of_array(value));
    } else if (home == frame_ && (temporary_of(value) != nullptr || was_device_vector(value))) {
      call_safely([&] {
        DATAPTR_RO(value);
        Rf_defineVar(symbol, Rf_protect(Rf_shallow_duplicate(value)), frame_);
        Rf_unprotect(1);
        return R_NilValue;
      });
    }
  }
}

SEXP Region::compiled_loop(const Node& node, SEXP sequence, bool is_statement,
                           const std::vector<Visits>& before) {
  auto& notes = notes_on<CallNotes>(node);
  std::map<const Site*, Form> forms;
  std::string key = TYPEOF(sequence) == SYMSXP ? CHAR(PRINTNAME(sequence)) : "";
  for (std::size_t k = 0; k < before.size(); ++k) {
    key += static_cast<char>(forms[notes.sites[k]] = form_for(*notes.sites[k], before[k]));
  }
  Root& code = notes.compiled_loops[key];
  if (code.get() == R_NilValue) {
    const auto choose = [&](Site& site) { return forms.at(&site); };
    const Protected loop(script_.rewritten_loop(node, sequence, is_statement, false, choose));
    code = Root(call_r("cudr", "compile_loop", {loop, frame_}));
  }
  for (Site* site : notes.sites) {
    if (forms[site] == Form::kGuarded) set_guard(*site, true);
  }
  return code;
}

Operand Region::serial_loop(const Node& node, Operand sequence, const Reason& reason,
                            bool is_statement) {
  auto& notes = notes_on<CallNotes>(node);
  SerialRun run(session_, node, reason);
  Loans loans(frame_);
  Root elements;
  SEXP name = R_NilValue;
  if (sequence.is_evaluated()) {
    const bool is_numbers = !sequence.is_object() && sequence.item()->is_data;
    elements = Root(is_numbers ? to_r(sequence.item()) : sequence.value());
    name = loans.lend(sequence_name(node), elements);
    // R gives a factor's labels, and only the loop itself can walk a pairlist.
    if (Rf_isVector(elements) != TRUE || Rf_isFactor(elements) == TRUE || TYPEOF(name) != SYMSXP)
      run.never_stop();
    if (Rf_isVector(elements) == TRUE) run.expect_turns(XLENGTH(elements));
  }
  if (notes.watched_loop.get() == R_NilValue ||
      (name != R_NilValue && CADDR(notes.watched_loop) != name)) {
    notes.sites.clear();
    const auto collect = [&](Site& site) {
      notes.sites.push_back(&site);
      return Form::kSite;
    };
    notes.watched_loop = Root(script_.rewritten_loop(node, name, is_statement, true, collect));
  }
  std::vector<Visits> before;
  for (const Site* site : notes.sites) before.push_back(site->visits);
  if (!notes.read) notes.read = read_first(node);
  const auto drop_taken_turns = [&] {
    define_variable(name, rest_of(elements, run.turns(), *sequence.item()), frame_);
  };
  if (session_.note_reads(*notes.read, frame_) || script_.outlives_errors ||
      calls_any(node, {"return"})) {
    session_.note_effect();
    cudr::evaluate(notes.watched_loop, frame_);
  } else {
    if (name != R_NilValue) run.allow_replay(activation_);
    const Root code = notes.watched_loop;
    run.evaluate_hiding_errors(code, frame_);
    if (run.has_replayed()) {
      drop_taken_turns();
      run.evaluate_hiding_errors(code, frame_);
    }
  }
  if (run.has_stopped()) {
    run.leave_to_r([&] {
      if (name != R_NilValue) drop_taken_turns();
      const Protected code(compiled_loop(node, name, is_statement, before));
      make_ordinary(node, before, loans);
      cudr::evaluate(code, frame_);
    });
  }
  run.end();
  set_visible(false);
  return Operand(R_NilValue);
}

}  // namespace cudr::compiler
