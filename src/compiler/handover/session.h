// One call of a gpu_function(), with the helpers that it calls.
#pragma once

#include <chrono>

#include "compiler/handover/script.h"
#include "compiler/plan/late_checks.h"
#include "compiler/plan/temporaries.h"
#include "compiler/plan/uploads.h"

namespace cudr::compiler {

class SerialRun;

// A running function whose code has sites.
struct Activation {
  Tree function;
  Script& script;
  SEXP frame;
  std::size_t first_temporary;
  // Of a helper that was called from a site.
  const Node* call = nullptr;
  SEXP caller = nullptr;
};

// Times a step in R, less what the compiler took meanwhile over kernels that the step needed.
class Stopwatch {
 public:
  Stopwatch();
  double seconds() const;

 private:
  std::chrono::steady_clock::time_point start_;
  double compiling_;
};

class Session {
 public:
  // `has_advised` is set when the message about a slow step has been given.
  Session(bool is_strict, bool is_single, bool& has_advised);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  static Session* current();

  // Makes a function's frame known for a scope.
  class Entry {
   public:
    Entry(Session& session, const Tree& function, SEXP frame);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { session_.activations_.pop_back(); }

    Activation activation;

   private:
    Session& session_;
  };

  // Null if `frame` is not that of a running function.
  Activation* activation_of(SEXP frame) const;
  bool is_outermost(const Activation& activation) const {
    return &activation == activations_[0] && has_outermost;
  }

  // Code that cudr does not know is about to run or has run. It may change any vector by reference,
  // and keep any value.
  void note_foreign_code();
  // The same for what only has to come after the errors of the steps before it.
  void note_effect();
  // Whether this is within a serial loop that has given the device work.
  bool drives_device() const;
  // Whether an error, or with `is_watched` a warning too, may now be raised late.
  bool may_be_late(bool is_watched) const;
  // Code in a loop is about to read these variables. True if that may have effects.
  bool note_reads(const Names& variables, SEXP environment);
  // The variable may hold temporaries after the call.
  void note_outside_variable(SEXP symbol, SEXP environment);
  // The variable, or a field of it, is an array. Results are arrays if it came from an argument.
  void note_array(SEXP symbol, SEXP environment);
  bool may_be_argument(SEXP symbol, SEXP environment) const;
  void note_list(SEXP list);
  // Time that R took over a step. `total` is the step's own tally.
  struct Tally {
    std::uint64_t session = 0;
    double seconds = 0;
  };
  void note_time(const Node& node, const std::string& why, Tally& total, const Stopwatch& watch);

  // Data as the outermost function is to return it: an array or an ordinary value.
  SEXP result_of(const Item& item) const;
  // The value that the outermost function is to return. Afterwards no temporary is in use.
  SEXP finish(SEXP value, bool is_invisible);

  const bool is_strict;
  // False while it only runs one of cudr's own definitions.
  bool has_outermost = false;
  Temporaries temporaries;
  LateChecks late_checks;
  // How often note_effect() has been called.
  std::uint64_t effects = 0;
  // The loops that R is running and cudr is watching, the innermost last.
  std::vector<SerialRun*> loops;
  // How many loops R is running from its own code, out of cudr's sight.
  int unwatched_loops = 0;
  // Downloads of whole arrays so far.
  std::uint64_t downloads = 0;
  const std::uint64_t number;

 private:
  SEXP as_result(SEXP value, bool may_upload);
  bool advise();

  Session* outer_;
  const Setting<bool> precision_;
  bool& has_advised_;
  std::chrono::steady_clock::time_point start_;
  std::vector<Activation*> activations_;
  std::vector<std::pair<SEXP, Root>> outside_variables_;
  // The latest results of list(). Only their addresses are used, so they need no protection.
  std::vector<SEXP> lists_;
  SEXP finished_ = nullptr;
  bool has_run_foreign_code_ = false;
  bool reads_shared_variable_ = false;
  bool has_array_argument_ = false;
  bool result_took_work_ = false;
  bool result_has_other_parts_ = false;
  struct {
    double seconds = 0;
    Root code;
    std::string why;
  } slowest_;
};

// For what .External2() returns: R takes its visibility from the last thing that was evaluated.
void set_visible(bool is_visible);

}  // namespace cudr::compiler
