// What R would have to wait for at each step of a serial loop: whether a kernel warns, where a
// handler is in force, and whether `x[mask] <- v` meets an NA. The device notes these while R goes
// on, and they are raised in their order before anything else can be seen.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

class LateChecks {
 public:
  LateChecks() = default;
  LateChecks(const LateChecks&) = delete;
  LateChecks& operator=(const LateChecks&) = delete;
  ~LateChecks();

  // Null unless a check may now be late. `is_watched` says that warnings have a handler.
  static LateChecks* if_allowed(bool is_watched);
  // The hand-over supplies the rule by which if_allowed() answers.
  static void set_rule(LateChecks* (*rule)(bool is_watched));

  // For an assignment `code` whose value has an element for each that the mask chooses.
  void queue(const Item& mask, SEXP code);
  // Where a kernel that can only warn is to report.
  CUdeviceptr report_for(Stream& stream, SEXP blamed);

  // Waits, gives the warnings and raises the first error.
  void settle();
  // The same, but only if a kernel that has ended has found an error.
  void poll();

 private:
  struct Entry {
    Root code;
    bool is_warning;
  };

  std::size_t append(SEXP code, bool is_warning);
  // The place of the first check that has failed so far, or else the number of entries.
  std::size_t first_failed() const;

  // In the host's memory: the number of the first check that fails, then a report for each entry.
  ArrayPtr board_;
  // The number of the first entry's check. Lower numbers belong to earlier loops.
  double first_number_ = 0;
  std::vector<Entry> entries_;
  bool has_warnings_ = false;
};

// Settles the checks, if a handler of warnings is in force.
void catch_up_handlers();
// For a step of R's own that may warn.
void before_possible_warning();
// Whether before_possible_warning() has anything to do.
bool would_warning_matter();

}  // namespace cudr::compiler
