// One call of a binding, from R's arguments to its result.
#include <cudr/guard.h>
#include <cudr/platform.h>

#include <algorithm>

#include "bindings/callbacks.h"
#include "bindings/convert.h"
#include "bindings/hooks.h"
#include "bindings/lifetimes.h"
#include "bindings/options.h"
#include "bindings/stream_work.h"
#include "driver/interruption.h"
#include "driver/waiting.h"

namespace cudr::binding {
namespace {

// Some attributes are written as a wider type than the one that is documented.
constexpr std::size_t kSmallestVariant = 64;
constexpr std::size_t kLargestPlainFrame = 8 * sizeof(std::uint64_t);
constexpr std::size_t kLargeOutput = std::size_t{4} << 20;

class Invocation {
 public:
  explicit Invocation(const Routine& routine)
      : routine_(routine), call_(routine), frame_(call_.frame) {}
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() { Rf_unprotect(protected_); }

  SEXP run(const SEXP* arguments) {
    for (int i = 0; i < routine_.fields.size(); ++i) {
      if (routine_.fields[i].is(kIn)) frame_.values[i] = *arguments++;
    }
    frame_from_r(call_, frame_);
    if (!begin_releases(call_)) return R_NilValue;
    const Hook* hook = routine_.hook == nullptr ? nullptr : &find_hook(routine_.hook);
    if (hook != nullptr && hook->before != nullptr) hook->before(call_);
    prepare_outputs();
    const int status = call_library();
    rethrow_callback_error();
    if (status != 0 && status != routine_.answer) {
      if (hook != nullptr && hook->failed != nullptr) hook->failed(call_);
      raise(status);
    }
    SEXP result = protect(routine_.answer != 0 ? r_number(status == 0) : collect_outputs());
    if (hook != nullptr && hook->after != nullptr) hook->after(call_);
    settle_lifetimes(call_);
    raise_deferred_interrupt();
    result = add_options(result);
    run_queued_callbacks();
    return result;
  }

 private:
  SEXP protect(SEXP value) {
    ++protected_;
    return Rf_protect(value);
  }

  int call_library() {
    std::optional<KernelOutput> output;
    if (routine_.is(kPrints)) output.emplace();
    return routine_.call(frame_.base);
  }

  void prepare_outputs() {
    bool has_arrays = false;
    const Field* query = nullptr;
    for (int i = 0; i < routine_.fields.size(); ++i) {
      const Field& field = routine_.fields[i];
      const bool is_unset = field.is(kIndirect) && frame_.target(field) == nullptr;
      if (is_unset && field.is(kQuery)) query = &field;
      if (field.shape == Shape::kCount) {
        if (field.measure != nullptr) set_count(call_, frame_, i, field.measure(frame_.base));
        if (field.length != 0 || is_unset) set_count(call_, frame_, i, field.length);
      } else if (is_unset && (field.is(kQuery) || !field.is(kIn))) {
        store(frame_.slot(field), call_.allocate(1, std::max(field.type->size, sizeof(void*))));
      } else if (field.is(kOut) && field.shape != Shape::kValue) {
        has_arrays = true;
      }
    }
    if (query != nullptr) routine_.entry->check(routine_.call(frame_.base));
    if (!has_arrays) return;
    capacities_ = call_.allocate<std::size_t>(routine_.fields.size());
    for (int i = 0; i < routine_.fields.size(); ++i) {
      const Field& field = routine_.fields[i];
      if (field.is(kOut) && !field.is(kIndirect)) prepare_array(field, i);
    }
  }

  void prepare_array(const Field& field, int index) {
    if (field.shape == Shape::kValue) return;
    if (field.shape == Shape::kVariants) return prepare_variants(field);
    if (field.shape == Shape::kVariant) {
      const std::size_t size = select_case(frame_, field, *frame_.tag_for(field)).type->size;
      if (field.count >= 0) set_count(call_, frame_, field.count, size);
      return store(frame_.slot(field), call_.allocate(1, std::max(size, kSmallestVariant)));
    }
    const std::size_t length = capacities_[index] = array_length(frame_, field);
    if (field.shape == Shape::kBytes) {
      // The library writes straight into the result.
      if (length > R_XLEN_T_MAX) throw std::bad_alloc();
      frame_.values[index] = protect(new_vector(RAWSXP, static_cast<R_xlen_t>(length)));
      if (length >= kLargeOutput) platform::advise_huge_pages(RAW(frame_.values[index]), length);
      if (length > 0) return store(frame_.slot(field), RAW(frame_.values[index]));
    }
    // Asked for nothing, a two-call query must again see null.
    if (length == 0 && field.count >= 0 && frame_.fields[field.count].is(kQuery)) return;
    store(frame_.slot(field), call_.allocate(saturating_sum(length, 1), field.type->size));
  }

  void prepare_variants(const Field& field) {
    const Field& keys = frame_.fields[field.by];
    const std::size_t count = array_length(frame_, keys);
    auto* targets = call_.allocate<char*>(count);
    auto* sizes = call_.allocate<std::size_t>(count);
    for (std::size_t i = 0; i < count; ++i) {
      const char* key = load<char*>(frame_.slot(keys)) + i * keys.type->size;
      const auto tag = static_cast<std::int64_t>(load_integer(*keys.type, key));
      sizes[i] = select_case(frame_, field, tag).type->size;
      targets[i] = call_.allocate(1, std::max(sizes[i], kSmallestVariant));
    }
    store(frame_.slot(field), targets);
    if (field.other >= 0) store(frame_.slot(frame_.fields[field.other]), sizes);
  }

  SEXP output(const Field& field) {
    const auto index = &field - routine_.fields.begin();
    if (field.is(kBorrowed) || capacities_ == nullptr) return field_to_r(call_, frame_, field);
    if (field.shape == Shape::kBytes) return frame_.values[index];
    return field_to_r(call_, frame_, field, capacities_[index]);
  }

  SEXP collect_outputs() {
    const auto is_output = [](const Field& field) { return field.is(kOut); };
    const Span<Field> fields = routine_.fields;
    const auto count = std::count_if(fields.begin(), fields.end(), is_output);
    if (count == 0) return R_NilValue;
    if (count == 1) return output(*std::find_if(fields.begin(), fields.end(), is_output));
    ListBuilder list;
    for (const Field& field : fields) {
      if (is_output(field)) list.add(field.name, output(field));
    }
    return list.list();
  }

  const Options* reported_options() const {
    if (call_.options != nullptr || !routine_.is(kReportsOptions)) return call_.options.get();
    const Resource* handle = call_.resource(routine_.fields[0]);
    return handle == nullptr ? nullptr : handle->options.get();
  }

  SEXP add_options(SEXP result) {
    const Options* options = reported_options();
    if (options == nullptr) return result;
    SEXP outputs = protect(options->outputs(call_));
    if (result == R_NilValue) return outputs;
    Rf_setAttrib(result, Rf_install("options"), outputs);
    return result;
  }

  [[noreturn]] void raise(int status) {
    Error error = routine_.entry->library().failure(status, routine_.entry->routine());
    for (const Field& field : routine_.fields) {
      if (field.is(kOnFailure)) error.with(field.name, std::make_shared<Root>(output(field)));
    }
    std::string log;
    if (const Options* options = reported_options()) {
      error.with("options", std::make_shared<Root>(options->outputs(call_)));
      log = options->error_log();
    } else if (routine_.log != nullptr) {
      SEXP text = Invocation(*routine_.log).run(frame_.values);
      log = as_string(protect(text), "log");
    }
    if (!log.empty()) error.with("log", log).append("\n" + log);
    throw Error(error);
  }

  const Routine& routine_;
  Call call_;
  Frame& frame_;
  std::size_t* capacities_ = nullptr;
  int protected_ = 0;
};

// The quickest routines would spend most of their time in the general steps.
SEXP run_plain(const Routine& routine, const SEXP* arguments) {
  alignas(std::uint64_t) char frame[kLargestPlainFrame];
  std::uint64_t output = 0;
  const Type* output_type = nullptr;
  for (const Field& field : routine.fields) {
    if (field.is(kIn)) {
      number_from_r(*field.type, *arguments++, frame + field.offset, field.name);
    } else {
      store(frame + field.offset, &output);
      output_type = field.type;
    }
  }
  routine.entry->check(routine.call(frame));
  raise_deferred_interrupt();
  run_queued_callbacks();
  return output_type == nullptr ? R_NilValue
                                : number_to_r(*output_type, reinterpret_cast<char*>(&output));
}

void follow_waits(DllInfo* /*dll*/) {
  after_each_wait(drop_finished_work);
  after_each_wait(run_queued_callbacks);
}
CUDR_ON_LOAD(follow_waits);

CUDR_EXPORT(run_queued_callbacks);

}  // namespace

SEXP invoke(const Routine& routine, const SEXP* arguments) {
  if (routine.is(kPlain)) return guard([&] { return run_plain(routine, arguments); });
  return guard([&] { return Invocation(routine).run(arguments); });
}

}  // namespace cudr::binding
