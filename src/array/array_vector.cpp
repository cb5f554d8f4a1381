#include "array/array_vector.h"

#include <cudr/guard.h>

#include <cstring>
#include <unordered_map>

#include "array/pipeline.h"
#include "array/r_vector.h"
#include "array/transfer.h"

namespace cudr {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kDefaultDownloadLimit = 0x1p30;
// Memory that can change unseen is read afresh, except within one of C's loops over a vector,
// which may ask for the pointer at every element. No R code fits in so short a gap.
constexpr std::chrono::nanoseconds kGapWithinLoop{500};
// A kernel's arguments may be one array in several shapes.
constexpr std::size_t kMostShapes = 64;

void (*download_observer)(std::size_t bytes) = nullptr;

WeakList<ArrayContents>& pending_arrays() {
  static auto& arrays = *new WeakList<ArrayContents>();
  return arrays;
}

double download_limit() {
  static SEXP name = Rf_install("cudr.download_limit");
  SEXP limit = Rf_GetOption1(name);
  return limit == R_NilValue ? kDefaultDownloadLimit
                             : as_double(limit, "options(cudr.download_limit)");
}

}  // namespace

class Buffer {
 public:
  explicit Buffer(ArrayPtr memory) : type(memory->element_type()) { hold(std::move(memory)); }
  Buffer(std::shared_ptr<Deferred> elements, ElementType type)
      : type(type), deferred(std::move(elements)) {}
  explicit Buffer(SEXP pointer) : pointer_(pointer) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    by_pointer().erase(pointer_);
    if (array != nullptr) --array->allocation().buffers;
  }

  // Vectors that were saved with one pointer share a buffer again.
  static std::shared_ptr<Buffer> of_pointer(SEXP pointer) {
    if (auto known = by_pointer()[pointer].lock()) return known;
    auto buffer = std::make_shared<Buffer>(pointer);
    by_pointer()[pointer] = buffer;
    return buffer;
  }

  void hold(ArrayPtr memory) {
    array = std::move(memory);
    type = array->element_type();
    ++array->allocation().buffers;
  }

  // The external pointer through which R saves the memory, once for all the vectors over it.
  SEXP pointer() {
    if (pointer_.get() == R_NilValue)
      pointer_ = Root(wrap_saveable(array->view(0, array->length())));
    return pointer_;
  }
  bool is_in_file() const { return array == nullptr && deferred == nullptr; }

  std::optional<ElementType> type;
  std::shared_ptr<Deferred> deferred;
  ArrayPtr array;
  std::vector<ArrayPtr> shapes;

 private:
  static std::unordered_map<SEXP, std::weak_ptr<Buffer>>& by_pointer() {
    static auto& buffers = *new std::unordered_map<SEXP, std::weak_ptr<Buffer>>();
    return buffers;
  }

  Root pointer_;
};

ArrayContents::ArrayContents(std::shared_ptr<Buffer> buffer, std::size_t length)
    : Contents(length), buffer_(std::move(buffer)) {}

ElementType ArrayContents::type() {
  if (r_has_written()) return array()->element_type();
  if (!buffer_->type) buffer_->type = layout_of_pointer(buffer_->pointer()).type;
  return *buffer_->type;
}

const std::shared_ptr<Deferred>& ArrayContents::deferred() const { return buffer_->deferred; }

bool ArrayContents::is_staging_memory() const {
  return buffer_->array != nullptr && host_can_reach(buffer_->array->allocation().kind());
}

const ArrayPtr& ArrayContents::array() {
  if (r_has_written()) {
    // Other variables keep the old memory, as they would keep the old values in R.
    buffer_ = std::make_shared<Buffer>(
        upload(host_copy(), std::nullopt, current_stream().outside_capture(), "x"));
    host_is_newer_ = false;
    host_version_ = version();
  } else if (const std::shared_ptr<Deferred> elements = buffer_->deferred) {
    ArrayPtr memory = elements->take_array();
    // A handler of its warning may have got here first.
    if (buffer_->array == nullptr) buffer_->hold(std::move(memory));
    buffer_->deferred = nullptr;
  } else if (buffer_->is_in_file()) {
    Array& restored = as_handle<Array>(buffer_->pointer(), "x", "an array");
    const ElementType layout = element_info(restored.element_type()).r_type;
    if (restored.length() != length() || static_cast<int>(r_type_of(layout)) != TYPEOF(vector())) {
      fail(kSavedFormError, "The saved form of this array is damaged.");
    }
    buffer_->hold(share(restored));
  }
  return buffer_->array;
}

Array& ArrayContents::array_shaped_as(SEXP value) {
  const ArrayPtr& memory = array();
  std::vector<ArrayPtr>& shapes = buffer_->shapes;
  for (const ArrayPtr& shaped : shapes) {
    if (shaped->shape().is_that_of(value)) return *shaped;
  }
  if (shapes.size() == kMostShapes) shapes.erase(shapes.begin());
  return *shapes.emplace_back(memory->seen_as(memory->element_type(), Shape::of(value)));
}

Array& ArrayContents::array_in_any_shape(SEXP value) {
  // A buffer has shapes only once it has memory.
  const bool is_ready = before_writing_ == nullptr && !host_is_newer_ && !buffer_->shapes.empty();
  return is_ready ? *buffer_->shapes.back() : array_shaped_as(value);
}

bool ArrayContents::has_dependants() {
  const Allocation& allocation = array()->allocation();
  const auto is_held = [](const ArrayPtr& shaped) { return shaped.use_count() > 1; };
  return allocation.is_in_graph() || allocation.buffers > 1 ||
         std::any_of(buffer_->shapes.begin(), buffer_->shapes.end(), is_held);
}

std::shared_ptr<Contents> ArrayContents::alias() {
  if (r_has_written()) return nullptr;
  if (deferred() != nullptr) array();
  return std::make_shared<ArrayContents>(buffer_, length());
}

std::uint64_t ArrayContents::version() noexcept {
  if (buffer_->array == nullptr) return 0;
  const Allocation& allocation = buffer_->array->allocation();
  if (allocation.changes_unseen()) {
    const Clock::time_point now = Clock::now();
    if (now - std::exchange(last_access_, now) > kGapWithinLoop) ++unseen_changes_;
  }
  return allocation.version() + unseen_changes_;
}

void* ArrayContents::ready_values(bool writable) noexcept {
  if (host_is_newer_) return host_;
  const bool is_ready = host_ != nullptr && (!writable || before_writing_ != nullptr);
  return is_ready && host_version_ == version() ? host_ : nullptr;
}

std::size_t ArrayContents::host_bytes() const {
  const int type = TYPEOF(vector());
  return length() * (type == REALSXP ? sizeof(double) : type == CPLXSXP ? sizeof(Rcomplex) : 4);
}

bool ArrayContents::r_has_written() {
  if (const std::unique_ptr<char[]> before = std::move(before_writing_)) {
    host_is_newer_ = length() > 0 && std::memcmp(host_, before.get(), host_bytes()) != 0;
  }
  return host_is_newer_;
}

bool ArrayContents::may_download_whole() const {
  return host_ != nullptr || static_cast<double>(host_bytes()) <= download_limit();
}

void ArrayContents::refresh() {
  if (!may_download_whole()) {
    fail("cudr_limit_error", "A function that has no method for arrays would download all ",
         format_bytes(static_cast<double>(host_bytes())), " of this one. Give it gpu_read(x) if ",
         "that is meant, or raise options(cudr.download_limit).");
  }
  const ArrayPtr memory = array();
  memory->require_usable();
  const ElementType layout = element_info(memory->element_type()).r_type;
  if (host_ == nullptr) {
    set_host_copy(new_r_vector(layout, length()));
    host_ = writable_elements(host_copy());
  }
  host_version_.reset();
  download_pieces(*memory, nullptr, layout, host_, "x");
  if (download_observer != nullptr) download_observer(memory->bytes());
}

void* ArrayContents::values(bool writable) {
  if (host_ == nullptr || host_version_ != version()) {
    if (r_has_written()) return host_;
    refresh();
  }
  if (writable && before_writing_ == nullptr) {
    before_writing_.reset(new char[host_bytes()]);
    if (length() > 0) std::memcpy(before_writing_.get(), host_, host_bytes());
  }
  host_version_ = version();
  return host_;
}

const Array* ArrayContents::source() { return r_has_written() ? nullptr : array().get(); }

SEXP ArrayContents::saved_state() {
  if (r_has_written()) return nullptr;
  ListBuilder state;
  state.add("length", r_number(length()));
  try {
    if (deferred() != nullptr) array();
    state.add("pointer", buffer_->pointer());
  } catch (const Error& error) {
    // An error here would abort the whole save.
    REprintf("A gpu_array is saved without its contents: %s\n", error.what());
  }
  return state.list();
}

namespace {

// Stands for the elements of an array that was saved without them.
class Unsaved final : public Deferred {
  ArrayPtr take_array() override {
    fail(kSavedFormError, "This array was saved without its contents, which could not be computed ",
         "at the time. Make it again.");
  }
  bool was_used() const override { return true; }
};

SEXP classes_for(ElementType type) {
  static const Root& usual = *new Root(r_string("gpu_array"));
  if (element_info(type).r_type != ElementType::kInt64) return usual;
  // Without bit64's class and methods, R would take the bits for tiny doubles.
  static const Root& long_integers = [&]() -> const Root& {
    const Protected name(r_string("bit64"));
    call_r("cudr", "load_if_installed", {name});
    return *new Root(r_strings({"gpu_array", "integer64"}));
  }();
  return long_integers;
}

SEXP new_array_vector(const std::shared_ptr<ArrayContents>& contents, ElementType type,
                      const Shape& shape) {
  const Protected vector(new_device_vector(r_type_of(element_info(type).r_type), contents));
  shape.apply_to(vector);
  Rf_setAttrib(vector, R_ClassSymbol, classes_for(type));
  return vector;
}

Handle* find_array_handle(SEXP value, const Argument& where) { return find_array(value, where); }

void offer_array_finder(DllInfo* /*dll*/) { set_vector_finder(find_array_handle); }
CUDR_ON_LOAD(offer_array_finder);

}  // namespace

std::shared_ptr<Contents> restored_contents(SEXP state) {
  SEXP pointer = list_element(state, "pointer");
  const auto length =
      as_integer<std::size_t>(list_element(state, "length"), "length", 0, R_XLEN_T_MAX);
  return std::make_shared<ArrayContents>(
      TYPEOF(pointer) == EXTPTRSXP
          ? Buffer::of_pointer(pointer)
          : std::make_shared<Buffer>(std::make_shared<Unsaved>(), ElementType::kFloat64),
      length);
}

ArrayContents* array_contents(SEXP value) {
  Contents* contents = contents_of(value);
  // The class is final, so this is a dynamic_cast without its search.
  const bool is_array = contents != nullptr && typeid(*contents) == typeid(ArrayContents);
  return is_array ? static_cast<ArrayContents*>(contents) : nullptr;
}

SEXP wrap_array(ArrayPtr array) {
  const Array& memory = *array;
  return new_array_vector(
      std::make_shared<ArrayContents>(std::make_shared<Buffer>(std::move(array)), memory.length()),
      memory.element_type(), memory.shape());
}

SEXP wrap_deferred(std::shared_ptr<Deferred> elements, ElementType type, const Shape& shape) {
  const auto contents = std::make_shared<ArrayContents>(
      std::make_shared<Buffer>(std::move(elements), type), shape.length);
  const Protected vector(new_array_vector(contents, type, shape));
  pending_arrays().add(contents);
  return vector;
}

void finish_pending_arrays() {
  if (pending_arrays().is_empty()) return;
  // A graph has to make every array that a variable holds. Only a collection shows which those are.
  const bool is_recording = current_stream().capture() != nullptr;
  if (is_recording) call_r("base", "gc");
  for (const auto& contents : std::exchange(pending_arrays(), {}).living()) {
    if (contents->deferred() != nullptr && (is_recording || !contents->deferred()->was_used()))
      contents->array();
  }
}

SEXP vector_of_pointer(SEXP pointer) {
  const auto [type, shape] = layout_of_pointer(pointer);
  return new_array_vector(
      std::make_shared<ArrayContents>(Buffer::of_pointer(pointer), shape.length), type, shape);
}

Array* find_array(SEXP value, const Argument& where) {
  if (TYPEOF(value) == EXTPTRSXP) return find_handle<Array>(value, where);
  if (ALTREP(value) == 0 || Rf_isObject(value) != TRUE) return nullptr;
  ArrayContents* contents = array_contents(value);
  return contents == nullptr ? nullptr : &contents->array_shaped_as(value);
}

Array& as_array(SEXP value, const Argument& where) {
  if (Array* array = find_array(value, where)) return *array;
  if (has_lost_contents(value)) {
    throw Error(
        {kReleasedError, kArgumentError},
        concat("`", where.text(), "` is a gpu_array that the collector has already ",
               "released, as it may before it runs the finalizer of an object that held it."));
  }
  if (Rf_inherits(value, "gpu_array") == TRUE) {
    fail(kArgumentError, "`", where.text(), "` has the class of an array, but its values are in R ",
         "and not on the device. dnorm() and some other functions give such results, and so do ",
         "files saved with `version = 2`. gpu_array(", where.text(), ") uploads it.");
  }
  reject(where, "an array from gpu_array()", value);
}

void copy_own_attributes(SEXP value, SEXP target) {
  Rf_copyMostAttrib(value, target);
  SEXP classes = Rf_getAttrib(value, R_ClassSymbol);
  std::vector<std::string> kept;
  for (R_xlen_t k = 0; k < Rf_xlength(classes); ++k) {
    SEXP name = STRING_ELT(classes, k);
    if (std::string_view(CHAR(name)) != "gpu_array") kept.push_back(utf8(name));
  }
  Rf_setAttrib(target, R_ClassSymbol, kept.empty() ? R_NilValue : Protected(r_strings(kept)));
}

SEXP values_of_array(SEXP value) {
  const bool is_in_r = Rf_isVector(value) == TRUE && Rf_inherits(value, "gpu_array") == TRUE &&
                       array_contents(value) == nullptr;
  if (is_in_r) {
    const Protected copy(call_safely([&] { return Rf_shallow_duplicate(value); }));
    copy_own_attributes(value, copy);
    return copy;
  }
  const ArrayPtr array = share(as_array(value, "x"));
  const Protected values(download(*array, "x"));
  if (TYPEOF(value) != EXTPTRSXP) copy_own_attributes(value, values);
  if (download_observer != nullptr) download_observer(array->bytes());
  return values;
}

bool is_sole_holder(SEXP value) {
  ArrayContents* contents = array_contents(value);
  return contents != nullptr && !contents->has_aliases() && !wraps_shared_vector(value);
}

void observe_downloads(void (*observer)(std::size_t)) { download_observer = observer; }

}  // namespace cudr
