#include "bindings/invocation.h"

#include <cudr/guard.h>
#include <cudr/platform.h>

#include <algorithm>
#include <cstdlib>

#include "bindings/options.h"
#include "bindings/stream_work.h"
#include "core/guard_in_line.h"
#include "driver/context.h"
#include "driver/interruption.h"

namespace cudr::binding {
namespace {

constexpr std::size_t kLargeOutput = std::size_t{4} << 20;

void follow_waits(DllInfo* /*dll*/) {
  after_each_wait(drop_finished_work);
  after_each_wait(run_queued_callbacks);
}
CUDR_ON_LOAD(follow_waits);

CUDR_EXPORT(run_queued_callbacks);

}  // namespace

char* Invocation::allocate_on_heap(std::size_t bytes) {
  void* block = bytes > PTRDIFF_MAX / 2 ? nullptr : std::calloc(bytes + kAlignment, 1);
  if (block == nullptr) throw std::bad_alloc();
  (allocates_to_lend ? held().lent : held().blocks).emplace_back(block, std::free);
  return aligned(static_cast<char*>(block), kAlignment);
}

RawVector Invocation::raw_room(std::size_t bytes) {
  if (bytes > R_XLEN_T_MAX) throw std::bad_alloc();
  SEXP vector = protect(new_vector(RAWSXP, static_cast<R_xlen_t>(bytes)));
  if (bytes == 0) return {vector, allocate(1, 1)};
  if (bytes >= kLargeOutput) platform::advise_huge_pages(RAW(vector), bytes);
  return {vector, RAW(vector)};
}

void Invocation::check(int status) {
  // The routine may have destroyed a context.
  SteadyContexts::end();
  if (status != 0 || printing_ || held_ || callbacks_are_pending()) check_further(status);
}

void Invocation::check_further(int status) {
  printing_.reset();
  if (callbacks_are_pending()) rethrow_callback_error();
  if (status != 0) raise(status);
  if (held_) hold_unkept(held_->callbacks);
}

void Invocation::raise(int status) {
  Error error = entry_->library().failure(status, routine());
  for (const NamedValue* field = outputs_; field != nullptr; field = field->next) {
    error.with(field->name, std::make_shared<Root>(field->value));
  }
  std::string log = log_ == nullptr ? "" : as_string(log_, "log");
  if (held().options != nullptr) {
    error.with("options", std::make_shared<Root>(held().options->outputs(*this)));
    log = held().options->error_log();
  }
  if (!log.empty()) error.with("log", log).append("\n" + log);
  throw Error(error);
}

void Invocation::report_options_of(const char* name) {
  const Resource* handle = resource(name);
  if (held().options == nullptr && handle != nullptr) held().options = handle->options;
}

void Invocation::output(const char* name, SEXP value) {
  NamedValue** end = &outputs_;
  while (*end != nullptr) end = &(*end)->next;
  *end = copy(NamedValue{name, protect(value), nullptr});
}

SEXP Invocation::outputs() {
  if (outputs_->next == nullptr) return outputs_->value;
  ListBuilder list;
  for (const NamedValue* one = outputs_; one != nullptr; one = one->next) {
    list.add(one->name, one->value);
  }
  return list.list();
}

SEXP Invocation::add_options(SEXP result) {
  SEXP reported = protect(held().options->outputs(*this));
  if (result == R_NilValue) return reported;
  Rf_setAttrib(result, Rf_install("options"), reported);
  return result;
}

inline SEXP Invocation::finish(SEXP result) {
  // A routine of numbers alone asks nothing of the streams.
  const bool drops_work = (used_ > 0 || took_steps_ || held_) && has_work_to_drop();
  if (!drops_work && !held_ && !interrupt_is_deferred && !callbacks_are_pending()) return result;
  protect(result);
  if (drops_work) drop_finished_work();
  raise_deferred_interrupt();
  if (held_ && held_->options != nullptr) result = add_options(result);
  if (callbacks_are_pending()) run_queued_callbacks();
  return result;
}

Call& current_call() { return Invocation::current(); }

SEXP run(EntryBase& entry, FunctionRef<SEXP(Call&)> proxy) {
  return guard_in_line([&]() __attribute__((always_inline)) {
    Invocation call(&entry);
    const SteadyContexts until_the_routine_runs;
    return call.finish(proxy(call));
  });
}

}  // namespace cudr::binding
