#include "compiler/plan/late_checks.h"

#include <algorithm>
#include <cstring>

#include "compiler/plan/pass.h"
#include "compiler/plan/r_functions.h"
#include "device/recording.h"

namespace cudr::compiler {
namespace {

// One wait for so many kernels costs next to nothing.
constexpr std::size_t kMostEntries = 16384;
// A kernel that can only warn touches no more of its report.
constexpr std::size_t kReportBytes = offsetof(Report, flags);

struct Board {
  explicit Board(Device& device)
      : cells(Array::create(device.default_stream(), ElementType::kFloat64,
                            Shape(1 + (kMostEntries * kReportBytes + sizeof(Report)) / 8),
                            MemoryKind::kPinned)) {
    *reinterpret_cast<double*>(cells->address()) = 0;
  }
  ArrayPtr cells;
  // It stays set if a loop is interrupted, whose kernels may then still report.
  bool has_writers = false;
};

LateChecks* (*allowing_rule)(bool) = nullptr;
// The checks that a handler has still to hear of.
LateChecks* watched = nullptr;

char* report_at(const Array& board, std::size_t place) {
  return reinterpret_cast<char*>(board.address()) + sizeof(double) + place * kReportBytes;
}

// The operands are the mask, the check's number, and the lowest number that is in use.
void check_mask(Translator& t, Variant& variant, const Expr& element, const Values& operands) {
  Kernel& kernel = t.kernel();
  kernel.name = "check_mask";
  kernel.is_streaming = true;
  for (const Expr& counts : {is_na(element), convert(element, Type::kBool)}) {
    const Expr total = read(*t.new_reduction("count", "Total", Type::kDouble).variable);
    t.run(op::kAccumulate, {total, convert(counts, Type::kDouble)});
  }
  Storage& verdict = t.new_storage("verdict", Type::kDouble, Storage::Space::kOutput, index(1));
  variant.outputs.push_back(&verdict);
  t.within(kernel.conclusion, [&] {
    const auto exceeds = [&](int reduction, double most) {
      return less(constant(Type::kDouble, most),
                  t.outcome(Type::kDouble, op::kResult, {index(reduction)}));
    };
    t.when(both(exceeds(0, 0), exceeds(1, 1)), [&] {
      t.when(less(t.load(verdict, index(0)), operands[2].scalar),
             [&] { t.store(verdict, index(0), operands[1].scalar); });
    });
  });
}

}  // namespace

LateChecks::~LateChecks() {
  if (watched == this) watched = nullptr;
}

void LateChecks::set_rule(LateChecks* (*rule)(bool)) { allowing_rule = rule; }

LateChecks* LateChecks::if_allowed(bool is_watched) {
  LateChecks* checks = allowing_rule(is_watched);
  if (checks == nullptr) return nullptr;
  if (checks->entries_.size() == kMostEntries ||
      (!checks->entries_.empty() && &checks->board_->device() != &current_stream().device())) {
    checks->settle();
  }
  if (is_watched) watched = checks;
  return checks;
}

std::size_t LateChecks::append(SEXP code, bool is_warning) {
  if (entries_.empty()) {
    static double last_reserved = 0;
    first_number_ = last_reserved += kMostEntries;
    Board& board = current_stream().device().state<Board>();
    board_ = board.cells;
    if (std::exchange(board.has_writers, true)) board_->allocation().wait(cudr::Access::kRead);
  }
  entries_.push_back({Root(code), is_warning});
  has_warnings_ |= is_warning;
  return entries_.size() - 1;
}

void LateChecks::queue(const Item& mask, SEXP code) {
  // The assignment reads the mask several times.
  mask->pending.must_be_stored = true;
  // The checks of one assignment can share a number, unless warnings lie between them.
  const auto is_same = [&](const Entry& entry) { return entry.code.get() == code; };
  const auto known =
      has_warnings_ ? entries_.end() : std::find_if(entries_.begin(), entries_.end(), is_same);
  const std::size_t place =
      known == entries_.end() ? append(code, false) : known - entries_.begin();
  Pass pass(bundle_of({mask, from_number(Type::kDouble, first_number_ + static_cast<double>(place)),
                       from_number(Type::kDouble, first_number_)},
                      code),
            0, WarningTime::kNow, mask->shape.length);
  pass.require("m", [&](Translator& t, Variant& variant, Values& operands) {
    check_mask(t, variant, t.let(operands[0].at(pass.graph.spread(t, operands[0]))), operands);
  });
  const bool owes_warning = mask->owes_warning();
  pass.run([&](Launch& launch) {
    launch.trust();
    launch.supply(*pass.variant().outputs[0], board_->view(0, 1));
    if (!owes_warning) launch.warn(WarningTime::kNever, R_NilValue);
  });
}

CUdeviceptr LateChecks::report_for(Stream& stream, SEXP blamed) {
  // Each replay would report to the same place.
  Recording::abandon_active();
  const std::size_t place = append(blamed, true);
  board_->use(stream, cudr::Access::kWrite);
  char* report = report_at(*board_, place);
  std::memset(report, 0, kReportBytes);
  return reinterpret_cast<CUdeviceptr>(report);
}

std::size_t LateChecks::first_failed() const {
  board_->require_usable();
  const double place = *reinterpret_cast<const volatile double*>(board_->address()) - first_number_;
  return place < 0 ? entries_.size() : std::min(static_cast<std::size_t>(place), entries_.size());
}

void LateChecks::poll() {
  if (!entries_.empty() && first_failed() < entries_.size()) settle();
}

void LateChecks::settle() {
  if (watched == this) watched = nullptr;
  if (entries_.empty()) return;
  board_->allocation().wait(cudr::Access::kRead);
  board_->device().state<Board>().has_writers = has_warnings_ = false;
  const std::size_t failed = first_failed();
  const std::vector<Entry> entries = std::exchange(entries_, {});
  // A handler may run another loop, which would use the board.
  std::vector<std::pair<Report, SEXP>> warned;
  for (std::size_t place = 0; place < failed; ++place) {
    if (!entries[place].is_warning) continue;
    Report report{};
    std::memcpy(&report, report_at(*board_, place), kReportBytes);
    if (has_warned(report)) warned.emplace_back(report, entries[place].code);
  }
  for (auto& [report, code] : warned) raise_each(report, code, WarningTime::kNow);
  if (failed < entries.size())
    stop_in_r("NAs are not allowed in subscripted assignments", entries[failed].code);
}

void catch_up_handlers() {
  if (watched != nullptr) watched->settle();
}

void before_possible_warning() {
  catch_up_handlers();
  // A replay would not give the warning again.
  if (Recording::active() != nullptr && are_warnings_watched()) Recording::abandon_active();
}

bool would_warning_matter() { return watched != nullptr || Recording::active() != nullptr; }

}  // namespace cudr::compiler
