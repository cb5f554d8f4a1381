#include "compiler/handover/loop_graph.h"

#include <algorithm>

#include "array/transfer.h"
#include "compiler/handover/descriptions.h"
#include "compiler/handover/serial_run.h"
#include "compiler/plan/compute.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/runs.h"
#include "compiler/plan/variables.h"
#include "device/capture.h"
#include "driver/waiting.h"

namespace cudr::compiler {
namespace {

// By then the loop has compiled its kernels and uploaded its data.
constexpr std::size_t kTurnsBefore = 4;
constexpr std::size_t kTurnsRecorded = 8;
// Turns that use more memory keep the device busy for longer than R takes to queue them.
constexpr std::size_t kMostBytes = std::size_t{256} << 20;
constexpr R_xlen_t kLongestCompared = 4096;

bool is_identical(SEXP a, SEXP b) {
  constexpr int kBitForBit = 7;
  return R_compute_identical(a, b, kBitForBit) == TRUE;
}

// Null unless it is an ordinary variable of that very environment.
SEXP value_in(SEXP environment, SEXP symbol) {
  const bool is_there = R_existsVarInFrame(environment, symbol) == TRUE &&
                        reading_of(symbol, environment) == Reading::kHarmless;
  // An argument that no turn has read must stay unevaluated.
  SEXP value = !is_there                    ? nullptr
               : environment == R_GlobalEnv ? evaluate(symbol, environment)
                                            : code_or_value(symbol, environment);
  return value == nullptr || Rf_isLanguage(value) == TRUE || TYPEOF(value) == SYMSXP ? nullptr
                                                                                     : value;
}

SEXP random_seed() {
  SEXP seed = value_in(R_GlobalEnv, Rf_install(".Random.seed"));
  return seed == nullptr ? R_NilValue : seed;
}

SEXP copy_of(SEXP value) {
  return call_safely([&] { return Rf_duplicate(value); });
}

bool is_short_and_in_r(SEXP value) {
  return value != nullptr && Rf_isVectorAtomic(value) == TRUE && contents_of(value) == nullptr &&
         Rf_isObject(value) != TRUE && XLENGTH(value) <= kLongestCompared;
}

// Null unless it is a temporary that only the device has.
Item on_device(SEXP value) {
  const Temporary* temporary = value == nullptr ? nullptr : temporary_of(value);
  if (temporary == nullptr || Rf_isObject(value) == TRUE) return nullptr;
  const Item& item = temporary->item();
  const bool is_usual =
      item->masked == nullptr && !item->in_r && !item->is_constant && item->shape.length > 0 &&
      item->facts.chosen == nullptr && item->shape.is_that_of(value) &&
      other_attributes(value).get() == R_NilValue && !(item->is_pending() && runs_of(*item));
  return is_usual ? item : nullptr;
}

// All that the plan can know of a value without waiting.
Object form_of(const Object& x) {
  Object form;
  form.is_data = true;
  form.type = x.type;
  form.shape = x.shape;
  form.facts = x.facts;
  form.stays_on_device = x.stays_on_device;
  form.name = x.name;
  return form;
}

bool has_form(const Object& x, const Object& form) {
  const auto knowledge = [](const Facts& facts) {
    const Range range = facts.range.value_or(Range{R_NegInf, R_PosInf});
    return std::tuple(range.lowest, range.highest, facts.is_distinct, facts.has_no_na,
                      facts.is_checked);
  };
  return x.type == form.type && x.shape.length == form.shape.length &&
         x.shape.dim == form.shape.dim && is_identical(x.shape.names, form.shape.names) &&
         is_identical(x.shape.dimnames, form.shape.dimnames) &&
         x.stays_on_device == form.stays_on_device && knowledge(x.facts) == knowledge(form.facts);
}

bool is_mentioned_by_functions(const Node& node, const std::string& name) {
  if (node.is(Node::Kind::kFunction)) return count_mentions(node, name) != 0;
  return (node.head != nullptr && is_mentioned_by_functions(*node.head, name)) ||
         std::any_of(node.arguments.begin(), node.arguments.end(), [&](const Branch& part) {
           return is_mentioned_by_functions(*part.value, name);
         });
}

}  // namespace

bool LoopGraph::may_repeat() const {
  const Node& function = *activation_.function;
  const std::string& counter = loop_[0].text;
  const auto reads_counter = [&](const Branch& formal) {
    return count_mentions(*formal.value, counter) != 0;
  };
  return Capture::active() == nullptr && !activation_.script.is_observed &&
         !calls_any(function, {"<<-"}) && count_mentions(loop_[2], counter) == 0 &&
         !is_mentioned_by_functions(*function.head, counter) &&
         std::none_of(function.arguments.begin(), function.arguments.end(), reads_counter);
}

void LoopGraph::begin() {
  SEXP frame = activation_.frame;
  const Assigned assigned = assigned_in(loop_[2]);
  Items items;
  for (const std::string& name : read_first(loop_)) {
    if (!assigned.has(name)) continue;
    Carried& variable = carried_.emplace_back(Carried{symbol_named(name)});
    SEXP value = value_in(frame, variable.symbol);
    if (items.emplace_back(on_device(value)) != nullptr) continue;
    if (!is_short_and_in_r(value)) return;
    variable.value = Root(copy_of(value));
  }
  Stream& stream = current_stream();
  // Each replay overwrites what the first turn reads, so that must be memory which nothing shares.
  for (std::size_t k = 0; k < items.size(); ++k) {
    if (items[k] == nullptr) continue;
    const ArrayPtr values = to_array(items[k]);
    Carried& variable = carried_[k];
    variable.form = form_of(*items[k]);
    const Item own = std::make_shared<Object>(variable.form);
    own->array = cast(*values, values->element_type(), stream, "x");
    variable.address = own->array->address();
    variable.bytes = own->array->bytes();
    define_variable(variable.symbol, expose(own), frame);
  }
  items.clear();
  session_.temporaries.release_unreferenced(activation_.first_temporary);
  seed_ = Root(copy_of(random_seed()));
  recording_.emplace(stream, std::min(kMostBytes, device_bytes(stream.device()) / 16));
}

bool LoopGraph::pass_on(const Carried& variable) {
  SEXP value = value_in(activation_.frame, variable.symbol);
  if (variable.address == 0) return is_short_and_in_r(value) && is_identical(value, variable.value);
  const Item item = on_device(value);
  if (item == nullptr || !has_form(*item, variable.form)) return false;
  const CUdeviceptr address = to_array(item)->use(current_stream(), cudr::Access::kRead);
  if (address == variable.address) return true;
  // As after a swap, when one copy would overwrite the source of another.
  const auto holds_it = [&](const Carried& other) { return address - other.address < other.bytes; };
  if (std::any_of(carried_.begin(), carried_.end(), holds_it)) return false;
  recording_->feed(variable.address, address, variable.bytes);
  return true;
}

bool LoopGraph::end() {
  if (!recording_->is_active() || session_.effects != effects_ ||
      !is_identical(random_seed(), seed_) ||
      !std::all_of(carried_.begin(), carried_.end(),
                   [&](const Carried& variable) { return pass_on(variable); })) {
    return false;
  }
  // The next turn would have seen to these.
  session_.temporaries.release_unreferenced(activation_.first_temporary);
  for (const std::string& name : assigned_in(loop_[2]).all()) {
    SEXP value = value_in(activation_.frame, symbol_named(name));
    if (const Temporary* temporary = value == nullptr ? nullptr : temporary_of(value))
      give_owed_warnings(Item(temporary->item()));
  }
  return recording_->finish();
}

std::size_t LoopGraph::before_turn(std::size_t taken, std::size_t left) {
  if (taken + 1 == kTurnsBefore) {
    effects_ = session_.effects;
    waits_ = waits_so_far();
  }
  if (taken == kTurnsBefore && effects_ == session_.effects && waits_ == waits_so_far() &&
      session_.loops.back()->has_used_device() && can_launch() && may_repeat()) {
    begin();
  }
  if (taken != kTurnsBefore + kTurnsRecorded || !recording_) return 0;
  std::size_t replayed = 0;
  // R takes the last turn, which leaves each variable as it should.
  for (bool goes_on = end(); goes_on && replayed + kTurnsRecorded < left;
       goes_on = recording_->is_active()) {
    recording_->replay();
    replayed += kTurnsRecorded;
    session_.late_checks.poll();
    check_interrupt();
  }
  recording_.reset();
  if (replayed > 0 && Journal::is_active())
    Journal::note_step(loop_title(loop_), "device",
                       concat("a graph replayed ", replayed, " turns"));
  return replayed;
}

}  // namespace cudr::compiler
