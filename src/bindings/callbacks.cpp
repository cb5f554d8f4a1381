#include "bindings/callbacks.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <iterator>
#include <mutex>
#include <thread>

#include "bindings/convert.h"
#include "core/weak_reference.h"

namespace cudr::binding {

struct Callback {
  Callback(SEXP closure, std::uintptr_t number) : closure(closure), number(number) {}
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback();

  // See HeldCallback. The function is in the protected slot, and the data in the tag.
  WeakReference closure;
  // 0 without a data pointer, when it can only be the callback of the innermost call in progress.
  std::uintptr_t number;
  // The callback that had this number before, and gets it back when this one goes.
  std::weak_ptr<Callback> outer;
  // How many of C's arguments the function takes.
  int arity = 0;
  bool once = false;
  // Whether a handle or a stream's work will keep it alive.
  bool is_kept = false;
  // What to tell another thread, which cannot ask R.
  std::atomic<std::uint64_t> last_result{0};
  std::optional<HeldCallback> self;
};

namespace {

// The arguments are copied, with what they point to, since the library reuses its own.
struct Delivery {
  std::shared_ptr<Callback> callback;
  const Type* signature;
  std::deque<std::string> memory;
};

// The library is given a number, not an address, so that a late call finds nothing and is harmless.
struct Switchboard {
  std::mutex mutex;
  std::map<std::uintptr_t, std::weak_ptr<Callback>> callbacks;
  std::uintptr_t last_number = 0;
  std::deque<Delivery> queue;
  // What the queue may still need.
  Callbacks finished;
  std::thread::id main_thread = std::this_thread::get_id();
  std::exception_ptr error;
  int pauses = 0;
  int answers_pending = 0;
};

// Never destroyed, as the driver's threads may outlive static objects.
Switchboard& board = *new Switchboard;

const Field* data_field(Span<Field> fields) {
  const auto* found = std::find_if(fields.begin(), fields.end(),
                                   [](const Field& f) { return f.shape == Shape::kUserData; });
  return found == fields.end() ? nullptr : found;
}

std::shared_ptr<Callback> find_callback(const Frame& frame) {
  const Field* data = data_field(frame.fields);
  const std::lock_guard<std::mutex> lock(board.mutex);
  const auto found = board.callbacks.find(data ? load<std::uintptr_t>(frame.slot(*data)) : 0);
  return found == board.callbacks.end() ? nullptr : found->second.lock();
}

int arity_of(SEXP function) {
  const Protected formals(call_r("base", "formals", {function}));
  for (SEXP formal = formals; formal != R_NilValue; formal = CDR(formal)) {
    if (TAG(formal) == R_DotsSymbol) return INT32_MAX;
  }
  return TYPEOF(function) == CLOSXP ? Rf_length(formals) : INT32_MAX;
}

SEXP call_back(const Callback& callback, const Frame& frame) {
  const Protected closure(callback.closure.key());
  if (closure == R_NilValue) return R_NilValue;
  Invocation call;
  int count = 0;
  for (const Field& field : frame.fields) count += field.is(kIn) ? 1 : 0;
  const Protected arguments(new_vector(VECSXP, std::min(count, callback.arity)));
  for (int i = 0; i < Rf_length(arguments); ++i) {
    const Field& field = frame.fields[i];
    const bool is_data = field.shape == Shape::kUserData;
    SET_VECTOR_ELT(arguments, i,
                   is_data ? R_ExternalPtrTag(closure) : field_to_r(call, frame, field));
  }
  return call_r("base", "do.call",
                {R_ExternalPtrProtected(closure), arguments, Protected(r_number(true))});
}

// An error must not unwind through the library, so it waits until the routine has returned.
// Meanwhile the answer is 1, which tells a compiler to stop.
std::uint64_t answer(Callback& callback, const Frame& frame, const Field& result) {
  if (std::this_thread::get_id() != board.main_thread) return callback.last_result;
  if (board.error) return 1;
  const CallbackPause pause;
  const Postponement no_releases;
  ++board.answers_pending;
  try {
    const Protected value(call_back(callback, frame));
    number_from_r(*result.type, value, frame.slot(result), "the callback's result");
    callback.last_result = load_integer(*result.type, frame.slot(result));
  } catch (...) {
    board.error = std::current_exception();
    callbacks_pending = true;
  }
  --board.answers_pending;
  return board.error ? 1 : callback.last_result.load();
}

void enqueue(std::shared_ptr<Callback> callback, const Type& signature, const char* arguments) {
  Delivery delivery{std::move(callback), &signature, {}};
  const Frame copy{signature.fields,
                   delivery.memory.emplace_back(arguments, signature.size).data()};
  for (const Field& field : signature.fields) {
    const bool is_string = field.type->kind == Kind::kString;
    if (!is_string && !field.is(kIndirect)) continue;
    const char* source = load<char*>(copy.slot(field));
    if (source == nullptr) continue;
    const std::size_t bytes = !is_string        ? field.type->size
                              : field.count < 0 ? std::strlen(source)
                                                : copy.number(field.count);
    store(copy.slot(field), delivery.memory.emplace_back(source, bytes).data());
  }
  const std::lock_guard<std::mutex> lock(board.mutex);
  board.queue.push_back(std::move(delivery));
  callbacks_pending = true;
}

std::optional<Delivery> next_delivery() {
  const std::lock_guard<std::mutex> lock(board.mutex);
  callbacks_pending = !board.queue.empty() || board.error;
  if (board.queue.empty()) return std::nullopt;
  std::optional<Delivery> delivery = std::move(board.queue.front());
  board.queue.pop_front();
  return delivery;
}

// `data` is null if the library takes none. Returns what the library is given as its data.
std::optional<std::uintptr_t> connect(Invocation& call, SEXP function, SEXP data, unsigned traits,
                                      const Argument& where) {
  if (function == R_NilValue && (traits & kOptional) != 0) return std::nullopt;
  if (!Rf_isFunction(function)) reject(where, "a function", function);
  const int arity = arity_of(function);
  const Root closure(R_MakeExternalPtr(nullptr, data == nullptr ? R_NilValue : data, function));
  const auto callback =
      std::make_shared<Callback>(closure, data == nullptr ? 0 : ++board.last_number);
  callback->arity = arity;
  callback->once = (traits & kOnce) != 0;
  callback->is_kept = data == nullptr || call.keeps_arguments() || (traits & kKept) != 0;
  call.held().callbacks.push_back({callback, closure});
  const std::lock_guard<std::mutex> lock(board.mutex);
  callback->outer = std::exchange(board.callbacks[callback->number], callback);
  return callback->number;
}

}  // namespace

Callback::~Callback() {
  const std::lock_guard<std::mutex> lock(board.mutex);
  if (outer.expired()) {
    board.callbacks.erase(number);
  } else {
    board.callbacks[number] = outer;
  }
}

std::optional<std::uintptr_t> Invocation::add_callback(SEXP function, SEXP data, unsigned traits) {
  return connect(*this, function, data, traits, argument_);
}

void callback_from_r(Invocation& call, const Frame& frame, const Field& field, SEXP value) {
  const Field* data = data_field(frame.fields);
  SEXP given = data == nullptr ? nullptr : frame.values[data - frame.fields.begin()];
  if (data != nullptr && given == nullptr) given = R_NilValue;
  const auto number = connect(call, value, given, field.traits, frame.where(field));
  if (!number) return;
  std::memcpy(frame.slot(field), field.type->trampoline, field.type->size);
  if (data != nullptr) store(frame.slot(*data), *number);
}

SEXP callback_to_r(const Frame& frame, const Field& field) {
  const std::shared_ptr<Callback> callback = find_callback(frame);
  SEXP closure = callback == nullptr ? R_NilValue : callback->closure.key();
  if (closure == R_NilValue) return R_NilValue;
  return field.shape == Shape::kUserData ? R_ExternalPtrTag(closure)
                                         : R_ExternalPtrProtected(closure);
}

void hold_unkept(const Callbacks& callbacks) {
  for (const HeldCallback& held : callbacks) {
    if (held.callback->once || !held.callback->is_kept) held.callback->self = held;
  }
}

void drop_after_queued_calls(Callbacks callbacks) {
  if (!callbacks_are_pending()) return;
  std::move(callbacks.begin(), callbacks.end(), std::back_inserter(board.finished));
}

void deliver(const Type& signature, void* arguments) noexcept {
  const Frame frame{signature.fields, static_cast<char*>(arguments)};
  std::shared_ptr<Callback> callback = find_callback(frame);
  if (callback == nullptr) return;
  const Field& last = signature.fields[signature.fields.size() - 1];
  if (!last.is(kOut)) return enqueue(std::move(callback), signature, frame.base);

  store_integer(*last.type, frame.slot(last), answer(*callback, frame, last));
}

CallbackPause::CallbackPause() { ++board.pauses; }
CallbackPause::~CallbackPause() { --board.pauses; }

void run_queued_callbacks() {
  if (!callbacks_are_pending() || board.pauses > 0) return;
  const CallbackPause pause;
  while (std::optional<Delivery> delivery = next_delivery()) {
    Callback& callback = *delivery->callback;
    const auto last_hold = callback.once ? std::exchange(callback.self, {}) : std::nullopt;
    call_back(callback, {delivery->signature->fields, delivery->memory.front().data()});
  }
  board.finished.clear();
}

bool is_answering_library() { return board.answers_pending > 0; }

void rethrow_callback_error() {
  if (board.error) std::rethrow_exception(std::exchange(board.error, nullptr));
}

}  // namespace cudr::binding
