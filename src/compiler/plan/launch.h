// Runs one translated kernel: sizes its grid, supplies its memory and reads its report.
#pragma once

#include <chrono>

#include "compiler/plan/report.h"
#include "compiler/plan/variant.h"
#include "compiler/plan/warnings.h"

namespace cudr::compiler {

inline constexpr unsigned kWarp = 32;

// False with neither a GPU nor NVRTC. Loops are then checked, and R runs everything.
bool can_launch();

std::size_t device_bytes(Device& device);
// The number of threads that fill the current device.
double resident_threads();

// 53 bits from R's generator.
double draw_seed();

using Clock = std::chrono::steady_clock;
inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// How many pieces of parallel work have been, or without a device would have been, sent to it.
struct Workload {
  std::uint64_t pieces = 0;
  std::uint64_t large_pieces = 0;
  double seconds_compiling = 0;

  void add(std::size_t elements) {
    ++pieces;
    large_pieces += elements >= smallest_large() ? 1 : 0;
  }
};
extern Workload workload;

// Waits for the kernels that may still warn.
void collect_warnings();

class Launch {
 public:
  // `code` is the call to blame for a fault.
  Launch(Variant& variant, const Cares& care, Resolver& resolver, SEXP code);

  // By default, warnings are given now, in the name of `code`.
  void warn(WarningTime time, SEXP blamed) {
    warning_time_ = time;
    blamed_ = blamed;
  }
  // The kernel is to write to this array, and to no copy or new one.
  void supply(const Storage& storage, ArrayPtr array) {
    arrays_.emplace_back(&storage, std::move(array));
  }
  // The plan has ruled out the kernel's faults, so nothing need wait for them.
  void trust() { is_trusted_ = true; }
  // Whether an input now holds what the kernel wrote, so that a failed run cannot be taken back.
  bool has_overwritten() const { return has_overwritten_; }
  // Runs the kernel to its end if it can fail or has results, and raises what it reports.
  void run() {
    start();
    raise();
  }
  // The two halves of run(). Between them, fault() tells whether raise() will raise an error.
  void start();
  const Fault* fault() const { return fault_in(report_, kernel_); }
  void raise();

  // What the kernel made of an input or an output, and what it put in a log.
  Item written(const Storage& storage) const;
  Item appended(const Storage& log, int reduction) const;
  double result(int reduction) const { return report_.results[reduction].value; }
  bool is_flagged(int flag) const { return flag < 0 || (report_.flags >> flag & 1U) != 0; }

 private:
  struct Log {
    ArrayPtr values;
    ArrayPtr orders;
  };

  Count count(const Expr& x) const;
  const ArrayPtr& array_of(const Storage& storage) const;
  Shape output_shape(const Storage& storage) const;
  double threads() const;
  double team_size() const {
    return kernel_.program.is_one_team() ? threads() : kernel_.program.lanes;
  }
  Count shared_bytes(const Storage& storage) const;
  void choose_shape();
  void shape_threads(unsigned most_blocks);
  void shape_one_team(unsigned resident);
  unsigned limit_blocks(unsigned blocks);
  ArrayPtr input_array(const Storage& storage);
  void pack(const Parameter& parameter);
  void pack_storage(const Storage& storage);
  CUdeviceptr temporary(double bytes, bool zeroed);
  template <typename T>
  void push(const T& value);
  bool launch_once();
  // Launches the kernel until no thread has paused.
  void run_slices(void** arguments);
  bool set_room(double room);

  Variant& variant_;
  const Kernel& kernel_;
  Compiled& compiled_;
  Resolver& resolver_;
  SEXP code_;
  Stream& stream_;
  LaunchShape shape_;
  Report report_{};
  bool has_logs_ = false;
  Count log_capacity_ = 0;
  Count seed_ = 0;
  WarningTime warning_time_ = WarningTime::kNow;
  SEXP blamed_;
  bool has_overwritten_ = false;
  bool is_trusted_ = false;
  std::size_t budget_argument_ = 0;
  Count shared_used_ = 0;
  std::vector<std::pair<const Storage*, ArrayPtr>> arrays_;
  std::map<const Storage*, Log> logs_;
  std::vector<ArrayPtr> temporaries_;
  std::vector<std::vector<char>> constants_;
  std::vector<std::array<std::uint64_t, 3>> arguments_;
};

// Prints the kernel if that has not been done, and notes it in the journal.
Compiled& printed(Variant& variant, const Cares& care);

}  // namespace cudr::compiler
