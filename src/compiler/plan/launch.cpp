#include "compiler/plan/launch.h"

#include <R_ext/Random.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

#include "algorithm/margins.h"
#include "algorithm/sort.h"
#include "array/r_vector.h"
#include "array/transfer.h"
#include "compiler/ir/coverage.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/late_checks.h"
#include "compiler/plan/uploads.h"
#include "compiler/translate/precision.h"
#include "driver/driver.h"
#include "driver/nvrtc_library.h"
#include "module/launch/generated_code.h"

namespace cudr::compiler {
namespace {

using Space = Storage::Space;

constexpr std::size_t kShortestWorthSparing = 4096;
constexpr double kMostRoom = 1 << 21;

bool may_still_warn = false;

}  // namespace

Workload workload;

bool can_launch() {
  static bool found = false;
  if (found) return true;
  try {
    nvrtc_path();
  } catch (const Error&) {
    if (driver().cpu == nullptr) throw;
    return false;
  }
  return found = true;
}

double draw_seed() {
  // Every replay would repeat the same numbers.
  current_stream().forbid_in_capture("Drawing random numbers");
  double seed = 0;
  call_safely([&] {
    GetRNGstate();
    seed = std::floor(unif_rand() * 0x1p27) * 0x1p26;
    seed += std::floor(unif_rand() * 0x1p26);
    PutRNGstate();
    return R_NilValue;
  });
  return seed;
}

void collect_warnings() {
  if (has_unread_conclusions()) fetch_together({});
  if (std::exchange(may_still_warn, false) && current_stream().capture() == nullptr)
    current_stream().wait();
}

Compiled& printed(Variant& variant, const Cares& care) {
  Compiled& compiled = variant.by_care[care];
  if (compiled.source.text.empty()) compiled.source = print_kernel(*variant.kernel, care);
  if (Journal::is_active())
    Journal::note_kernel(compiled.source.name, compiled.source.text, precision_of(*variant.kernel));
  return compiled;
}

Launch::Launch(Variant& variant, const Cares& care, Resolver& resolver, SEXP code)
    : variant_(variant),
      kernel_(*variant.kernel),
      compiled_(printed(variant, care)),
      resolver_(resolver),
      code_(code),
      stream_(current_stream()),
      blamed_(code) {
  if (compiled_.device != &stream_.device()) {
    const Clock::time_point start = Clock::now();
    // R rounds after each multiplication.
    compiled_.function = generated_function(stream_.device(), compiled_.source.text,
                                            compiled_.source.name, {"--fmad=false"});
    compiled_.device = &stream_.device();
    workload.seconds_compiling += seconds_since(start);
  }
  for (const Effect& effect : kernel_.effects) has_logs_ |= effect.kind == Effect::Kind::kAppended;
}

Count Launch::count(const Expr& x) const {
  return static_cast<Count>(std::clamp(host_value(x, resolver_.inputs), 0.0, kMissingIndex));
}

ArrayPtr Launch::input_array(const Storage& storage) {
  const Item& item = resolver_.items[storage.input];
  if (!storage.written) return to_array(item);
  const auto length = static_cast<Count>(item->shape.length);
  const auto box = item->shape.length < kShortestWorthSparing
                       ? std::nullopt
                       : overwritten(kernel_, storage, resolver_.inputs);
  if (box && box->size() == length && (!item->is_pending() || is_cheap_in_r(*item)))
    return Array::create(stream_, element_type_of(storage.type), item->shape);
  const auto is_alias = [&](const Item& other) {
    return other != nullptr && other != item && other->r.get() == item->r.get();
  };
  const Items& items = resolver_.items;
  if (item->in_r && item->array == nullptr && std::none_of(items.begin(), items.end(), is_alias))
    return upload_afresh(*item, storage.type);
  // A copy of the pending value is computed, since another variable may hold the original.
  if (is_cheap_in_r(*item) && storage.type == item->type)
    return to_array(std::make_shared<Object>(*item));
  const ArrayPtr& array = to_array(item);
  // A log, or want of room, may make the kernel run again. The item's two holders are its temporary
  // and the resolver.
  const bool is_alone =
      resolver_.is_expendable(*item) && item.use_count() <= 2 && array.use_count() == 1 &&
      array->allocation().weak_from_this().use_count() == 1 && !item->is_borrowed && !has_logs_ &&
      kernel_.room < 0 && storage.type == item->type;
  if (is_alone) {
    has_overwritten_ = true;
    return array;
  }
  if (box && box->size() > length / 2 && storage.type == item->type)
    return algorithm::copy_margins(stream_, *array, *box);
  return cast(*array, element_type_of(storage.type), stream_, "x");
}

double Launch::threads() const {
  return 1.0 * shape_.grid.x * shape_.grid.y * shape_.grid.z * shape_.block.x * shape_.block.y *
         shape_.block.z;
}

template <typename T>
void Launch::push(const T& value) {
  std::memcpy(arguments_.emplace_back().data(), &value, sizeof value);
}

CUdeviceptr Launch::temporary(double bytes, bool zeroed) {
  const auto size = static_cast<std::size_t>(std::min(bytes, 0x1p52));
  temporaries_.push_back(Array::create(stream_, ElementType::kUint8, Shape(size)));
  if (zeroed) fill_with_zeros(*temporaries_.back(), stream_);
  return temporaries_.back()->use(stream_, cudr::Access::kWrite);
}

void Launch::pack_storage(const Storage& storage) {
  if (storage.space == Space::kShared) {
    push(shared_used_);
    shared_used_ += shared_bytes(storage);
  } else if (storage.is_constant) {
    const Item& item = resolver_.items[storage.input];
    std::vector<char>& bytes = constants_.emplace_back(kConstantBytes);
    SEXP values = to_r(item);
    std::memmove(bytes.data(), readable_elements(values, 0, item->shape.length, bytes.data()),
                 item->shape.length * size_of(item->type));
    push(bytes.data());
  } else if (storage.space == Space::kScratch) {
    const double teams = kernel_.program.has_one_copy(storage) ? 1
                         : storage.is_per_thread               ? threads()
                                                               : threads() / team_size();
    push(temporary(teams * static_cast<double>(count(storage.capacity)) * size_of(storage.type),
                   false));
  } else if (storage.space == Space::kLog) {
    const auto make = [&] {
      return Array::create(stream_, ElementType::kFloat64, Shape(log_capacity_));
    };
    const Log& log = logs_[&storage] = {make(), make()};
    push(std::array<std::uint64_t, 3>{log.values->use(stream_, cudr::Access::kWrite),
                                      log.orders->use(stream_, cudr::Access::kWrite),
                                      static_cast<std::uint64_t>(log_capacity_)});
  } else {
    const bool writes = storage.written || storage.space == Space::kOutput;
    push(array_of(storage)->use(stream_, writes ? cudr::Access::kWrite : cudr::Access::kRead));
  }
}

void Launch::pack(const Parameter& parameter) {
  const double blocks = 1.0 * shape_.grid.x * shape_.grid.y * shape_.grid.z;
  switch (parameter.kind) {
    case Parameter::Kind::kReport:
      return push(CUdeviceptr{});
    case Parameter::Kind::kSeed:
      return push(seed_);
    case Parameter::Kind::kKept:
      return push(temporary(threads() * 8 * compiled_.source.kept_words, false));
    case Parameter::Kind::kMailboxes:
      return push(temporary(8 * (3 + 2 * blocks * kernel_.program.team_words), true));
    case Parameter::Kind::kBudget:
      budget_argument_ = arguments_.size();
      return push(0);
    case Parameter::Kind::kPartials:
      return push(temporary(blocks * kPartialBytes * static_cast<double>(kernel_.reductions.size()),
                            false));
    case Parameter::Kind::kStorage:
      return pack_storage(*parameter.storage);
    case Parameter::Kind::kBlockShadow:
    case Parameter::Kind::kThreadShadow: {
      const double copies = parameter.storage->space == Space::kShared ? blocks : 1;
      return push(
          temporary(copies * 8 * static_cast<double>(count(parameter.storage->capacity)), true));
    }
    case Parameter::Kind::kMarks:
      return push(temporary(
          8 * std::floor(static_cast<double>(count(parameter.storage->capacity)) / 64 + 1), true));
    case Parameter::Kind::kValue:
      break;
  }
  const double value = host_value(parameter.value, resolver_.inputs);
  const Type type = parameter.value->type;
  if (type == Type::kIndex)
    return push(static_cast<Count>(std::fmax(-0x1p62, std::fmin(value, 0x1p62))));
  if (type == Type::kFloat) return push(static_cast<float>(value));
  type == Type::kDouble ? push(value)
                        : push(std::isnan(value) ? NA_INTEGER : static_cast<int>(value));
}

const ArrayPtr& Launch::array_of(const Storage& storage) const {
  static const ArrayPtr none;
  for (const auto& [owner, array] : arrays_) {
    if (owner == &storage) return array;
  }
  return none;
}

// False if a log was too short.
bool Launch::launch_once() {
  const Source& source = compiled_.source;
  const bool may_warn = source.may_warn && warning_time_ != WarningTime::kNever;
  const bool may_fail = source.may_fail && !is_trusted_;
  const bool concludes = !kernel_.conclusion.empty();
  const bool is_sliced = kernel_.program.is_sliced && stream_.capture() == nullptr;
  bool waits = is_sliced || (!kernel_.reductions.empty() && !concludes) ||
               !kernel_.warnings.empty() || kernel_.stops_at_warnings ||
               (stream_.capture() == nullptr && may_fail);
  for (const Parameter& parameter : source.parameters) {
    if (parameter.kind != Parameter::Kind::kStorage) continue;
    const Storage& storage = *parameter.storage;
    waits |= storage.flag >= 0;
    if (array_of(storage) != nullptr) continue;
    if (storage.space == Space::kInput && !storage.is_constant)
      arrays_.emplace_back(&storage, input_array(storage));
    if (storage.space == Space::kOutput) {
      arrays_.emplace_back(
          &storage, Array::create(stream_, element_type_of(storage.type), output_shape(storage)));
      if (storage.starts_at_zero) fill_with_zeros(*arrays_.back().second, stream_);
    }
  }
  arguments_.reserve(source.parameters.size());
  for (const Parameter& parameter : source.parameters) pack(parameter);
  const bool is_watched = !waits && may_warn && warning_time_ == WarningTime::kNow &&
                          stream_.capture() == nullptr && are_warnings_watched();
  LateChecks* late = is_watched && !concludes ? LateChecks::if_allowed(true) : nullptr;
  waits |= is_watched && late == nullptr;
  Reports& reports = stream_.device().state<Reports>();
  arguments_[0][0] = waits                  ? reports.immediate(stream_, has_logs_)
                     : late != nullptr      ? late->report_for(stream_, blamed_)
                     : concludes            ? reports.for_conclusion(stream_, may_warn, blamed_)
                     : may_warn || may_fail ? reports.deferred(blamed_)
                                            : reports.ignored();
  std::vector<void*> pointers;
  pointers.reserve(arguments_.size());
  for (std::size_t k = 0; k < arguments_.size(); ++k) {
    const Storage* storage = source.parameters[k].storage;
    const bool is_elsewhere = storage != nullptr && storage->is_constant;
    pointers.push_back(is_elsewhere ? reinterpret_cast<void*>(arguments_[k][0])
                                    : arguments_[k].data());
  }
  if (is_sliced) {
    run_slices(pointers.data());
  } else {
    compiled_.function->launch_packed(stream_, shape_, pointers.data());
    if (waits) report_ = reports.collect();
  }
  may_still_warn = !waits && (may_still_warn || (may_warn && !concludes && late == nullptr));
  if (!waits) return true;
  const Count capacity = log_capacity_;
  for (const Effect& effect : kernel_.effects) {
    if (effect.kind != Effect::Kind::kAppended) continue;
    log_capacity_ =
        std::max(log_capacity_, static_cast<Count>(report_.results[effect.reduction].count));
  }
  return log_capacity_ == capacity || report_.fault != 0;
}

// False, with nothing changed, if the kernel or the device cannot have that much.
bool Launch::set_room(double room) {
  const double before = std::exchange(resolver_.inputs[kernel_.room].value, room);
  double bytes = 0;
  for (const Storage& storage : kernel_.storages) {
    const double copies = storage.space == Space::kScratch  ? kWarp
                          : storage.space == Space::kOutput ? 1
                                                            : 0;
    if (copies > 0)
      bytes += copies * static_cast<double>(count(storage.capacity)) * size_of(storage.type);
  }
  const auto is_kept = [&](const Guard& guard) { return holds(guard, resolver_.inputs); };
  const bool fits = room <= kMostRoom &&
                    bytes <= static_cast<double>(device_bytes(stream_.device())) / 4 &&
                    std::all_of(kernel_.guards.begin(), kernel_.guards.end(), is_kept);
  variant_.room = resolver_.inputs[kernel_.room].value = fits ? room : before;
  return fits;
}

void Launch::start() {
  if (kernel_.room >= 0 && variant_.room > 0) set_room(variant_.room);
  choose_shape();
  if (kernel_.draws) seed_ = static_cast<Count>(draw_seed());
  // A second run keeps the seed. A new one would bias the draws against those that need more room.
  const auto finds_room = [&] {
    if (fault() == nullptr || !fault()->wants_room ||
        !set_room(4 * resolver_.inputs[kernel_.room].value))
      return false;
    choose_shape();
    return true;
  };
  while (!launch_once() || finds_room()) {
    arrays_.clear();
    temporaries_.clear();
    arguments_.clear();
    shared_used_ = 0;
  }
  temporaries_.clear();
  const auto was_given = [&](const auto& warning) { return is_flagged(warning.first); };
  if (kernel_.stops_at_warnings &&
      (has_warned(report_) ||
       std::any_of(kernel_.warnings.begin(), kernel_.warnings.end(), was_given)))
    refuse_at(nullptr, "an iteration warns, and only R can give that to the loop's handler");
  for (std::size_t k = 0; k < kernel_.reductions.size() && has_warned(report_); ++k) {
    const Reduction& reduction = kernel_.reductions[k];
    if (reduction.short_circuit != nullptr &&
        result(static_cast<int>(k)) == (reduction.reducer == "Any" ? 1 : 0)) {
      refuse_at(reduction.short_circuit,
                "whether R would warn depends on the order of the iterations; use & or |");
    }
  }
}

void Launch::raise() {
  raise_warnings(report_, kernel_, blamed_, warning_time_);
  raise_fault(report_, kernel_, code_);
}

Shape Launch::output_shape(const Storage& storage) const {
  if (storage.dims.empty()) return Shape(count(storage.capacity));
  std::vector<int> dim;
  for (const Expr& extent : storage.dims) dim.push_back(static_cast<int>(count(extent)));
  return Shape::with_dim(std::move(dim));
}

Item Launch::written(const Storage& storage) const {
  if (storage.space == Space::kOutput) {
    if (array_of(storage) != nullptr) return from_array(array_of(storage));
    // An output that is known to be empty is no parameter of the kernel.
    return from_array(Array::create(stream_, element_type_of(storage.type), output_shape(storage)));
  }
  const Item& before = resolver_.items[storage.input];
  if (array_of(storage) == nullptr || !is_flagged(storage.flag)) return before;
  Item after = from_array(array_of(storage));
  after->shape = before->shape;
  after->attributes = before->attributes;
  return after;
}

Item Launch::appended(const Storage& log, int reduction) const {
  const std::size_t length = report_.results[reduction].count;
  if (length == 0) return from_r(new_vector(REALSXP, 0));
  const Log& arrays = logs_.at(&log);
  // The iteration numbers are integers, whose bits sort the same way as doubles. The sort is
  // stable, and the entries of one iteration are in order already.
  const ArrayPtr order =
      algorithm::order(stream_, *arrays.orders->view(0, length), false, algorithm::Missing::kLast);
  return apply("[", {from_array(arrays.values->view(0, length)), from_array(order)});
}

}  // namespace cudr::compiler
