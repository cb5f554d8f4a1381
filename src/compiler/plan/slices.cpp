// A long kernel runs as many short launches. So none trips a desktop's watchdog, Ctrl-C stops the
// work, and the user can be shown how far it has come.

#include "compiler/plan/launch.h"
#include "driver/interruption.h"

namespace cudr::compiler {
namespace {

// Budgets are in the units of passes/weight.h, for each thread.
constexpr double kFirstBudget = 0x1p18;
constexpr double kLargestBudget = 0x1p30;
constexpr double kFastestGrowth = 8;
constexpr double kSliceSeconds = 0.1;

// options(cudr.progress) is the number of seconds after which it appears.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (bar_.get() != R_NilValue) REprintf("\n");
  }

  void show(double share) {
    const Protected seconds(r_number(seconds_since(start_)));
    bar_ = Root(call_r("cudr", "show_progress", {bar_, Protected(r_number(share)), seconds}));
  }

 private:
  Clock::time_point start_ = Clock::now();
  Root bar_;
};

// Iterations after one that has failed need not be finished.
bool is_over(const Report& report) {
  return report.first_paused == 0 ||
         (report.fault != 0 && ~report.fault >> kFaultBits < ~report.first_paused);
}

}  // namespace

void Launch::run_slices(void** arguments) {
  Reports& reports = stream_.device().state<Reports>();
  // Tests fix the budget, to pause at every point.
  const double fixed = Rf_asReal(Rf_GetOption1(Rf_install("cudr.slice")));
  double budget = fixed >= 1 ? std::min(fixed, kLargestBudget) : kFirstBudget;
  const double total = iterations_of(kernel_, resolver_.inputs) * team_size();
  ProgressBar progress;
  for (bool is_first = true;; is_first = false) {
    const Clock::time_point start = Clock::now();
    *static_cast<int*>(arguments[budget_argument_]) = static_cast<int>(is_first ? -budget : budget);
    compiled_.function->launch_packed(stream_, shape_, arguments);
    report_ = reports.collect();
    if (!is_first) progress.show(1 - report_.iterations_left / total);
    if (is_over(report_)) return;
    check_interrupt();
    reports.forget_pauses(stream_);
    if (fixed >= 1) continue;
    budget *= std::min(kSliceSeconds / seconds_since(start), kFastestGrowth);
    budget = std::clamp(budget, 1.0, kLargestBudget);
  }
}

}  // namespace cudr::compiler
