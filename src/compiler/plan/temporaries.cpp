#include "compiler/plan/temporaries.h"

#include <algorithm>

#include "array/r_vector.h"
#include "array/transfer.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/uploads.h"
#include "compiler/plan/warnings.h"

namespace cudr::compiler {
namespace {

// Older ones are left to R's collector, so that a loop that keeps many takes linear time.
constexpr std::size_t kMostExamined = 64;

Temporaries* innermost = nullptr;

bool is_attached(const std::shared_ptr<Temporary>& temporary) {
  return temporary != nullptr && temporary->vector() != R_NilValue;
}

}  // namespace

std::size_t Temporary::find_length() {
  if (item_->masked != nullptr) settled(Item(item_));
  return item_->shape.length;
}

std::shared_ptr<Contents> Temporary::alias() {
  if (find_length() <= 1 && item_->shape.dim.empty()) return nullptr;
  auto copy = std::make_shared<Temporary>(item_);
  copy->is_rs_copy_ = true;
  return copy;
}

void* Temporary::values(bool /*writable*/) {
  const Protected self(vector());
  const Protected values(fresh_r_value(item_));
  // A later region need not upload what the device still has.
  const bool is_exact = item_->array != nullptr && item_->type != Type::kFloat &&
                        item_->array->element_type() == element_type_of(item_->type);
  if (is_exact && !is_rs_copy_ && !item_->is_borrowed) note_upload(self, item_->array);
  make_ordinary(values);
  return writable_elements(values);
}

const Array* Temporary::source() {
  const bool is_short = find_length() < smallest_large();
  return is_short || settled(Item(item_))->in_r || is_cheap_in_r(*item_) ? nullptr
                                                                         : to_array(item_).get();
}

Temporary* temporary_of(SEXP value) { return dynamic_cast<Temporary*>(contents_of(value)); }

SEXP expose(const Item& item) {
  // R does the arithmetic, and so gives its warning at once.
  if (item->is_device_number() && item->owes_warning() && are_warnings_watched()) settled(item);
  const bool is_single =
      item->shape.length == 1 && item->shape.dim.empty() && !item->is_device_number();
  if ((item->in_r && !item->is_constant) || is_single || !item->is_data) return to_r(item);
  hand_to_r(item);
  const auto temporary = std::make_shared<Temporary>(item);
  const Protected vector(new_device_vector(vector_type_of(item->type), temporary));
  item->shape.apply_to(vector);
  if (item->attributes.get() != R_NilValue) Rf_copyMostAttrib(item->attributes, vector);
  temporary->set_pinned(true);
  if (innermost != nullptr) innermost->made_.push_back(temporary);
  return vector;
}

bool is_unshared_temporary(SEXP value) {
  Temporary* temporary = temporary_of(value);
  return temporary != nullptr && temporary->vector() == value && !temporary->is_shared();
}

Temporaries::Temporaries() : outer_(std::exchange(innermost, this)) {}

Temporaries::~Temporaries() { innermost = outer_; }

void Temporaries::release_unreferenced(std::size_t mark) {
  std::size_t place = std::max(mark, made_.size() - std::min(made_.size(), kMostExamined));
  while (place < made_.size()) {
    const std::shared_ptr<Temporary> temporary = made_[place].lock();
    if (is_attached(temporary) && temporary->is_referenced()) {
      ++place;
      continue;
    }
    made_.erase(made_.begin() + static_cast<std::ptrdiff_t>(place));
    if (!is_attached(temporary)) continue;
    temporary->discard();
    // Work that reads it will give the warning.
    if (temporary->item().use_count() == 1) give_owed_warnings(Item(temporary->item()));
  }
}

bool Temporaries::has_any() const {
  return std::any_of(made_.begin(), made_.end(),
                     [](const auto& entry) { return is_attached(entry.lock()); });
}

void Temporaries::compute_those(FunctionRef<bool(const Item&)> rule) {
  if (innermost == nullptr) return;
  const auto& made = innermost->made_;
  for (std::size_t k = made.size() - std::min(made.size(), kMostExamined); k < made.size(); ++k) {
    const std::shared_ptr<Temporary> temporary = made[k].lock();
    if (is_attached(temporary) && temporary->item()->is_pending() && rule(temporary->item()))
      compute(*temporary->item());
  }
}

void Temporaries::watch(bool stores, FunctionRef<void()> code) {
  std::vector<std::weak_ptr<Temporary>> watched;
  for (std::size_t k = stores ? 0 : made_.size() - std::min(made_.size(), kMostExamined);
       k < made_.size(); ++k) {
    const std::shared_ptr<Temporary> temporary = made_[k].lock();
    if (is_attached(temporary) && (stores || !temporary->is_shared())) watched.push_back(temporary);
  }
  code();
  for (const auto& entry : watched) {
    const std::shared_ptr<Temporary> temporary = entry.lock();
    if (is_attached(temporary) && (stores || temporary->is_shared())) temporary->may_be_kept = true;
  }
}

void Temporaries::make_ordinary(SEXP root, SEXP boundary) {
  for (const std::shared_ptr<Contents>& contents : contents_reached_from(root, boundary)) {
    const auto temporary = std::dynamic_pointer_cast<Temporary>(contents);
    if (is_attached(temporary)) temporary->values(false);
  }
}

void Temporaries::pass_on(SEXP result) {
  if (outer_ == nullptr) make_ordinary(result, R_GlobalEnv);
  if (outer_ == nullptr) return finish(true);
  outer_->made_.insert(outer_->made_.end(), made_.begin(), made_.end());
  made_.clear();
}

void Temporaries::finish(bool are_dead) {
  // The newest come first, so that one kernel serves a chain.
  for (; !made_.empty(); made_.pop_back()) {
    const std::shared_ptr<Temporary> temporary = made_.back().lock();
    if (!is_attached(temporary)) continue;
    if (are_dead) temporary->discard();
    if (!are_dead && temporary->may_be_kept && temporary->is_referenced()) temporary->values(false);
    give_owed_warnings(Item(temporary->item()));
  }
}

}  // namespace cudr::compiler
