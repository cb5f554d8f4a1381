// What a call did, for gpu_explain() and gpu_source().
#pragma once

#include <cudr/r.h>

namespace cudr::compiler {

class Journal {
 public:
  // Active from construction to destruction.
  Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  static bool is_active();
  // Equal entries are counted. `where` is "device", "library", "host" or "R".
  static void note_step(const std::string& code, const char* where, const std::string& why);
  // Takes back one time of a step, and notes it in another place.
  static void move_step(const std::string& code, const char* from, const char* to,
                        const std::string& why);
  static void note_transfer(const char* direction, const std::string& name, std::size_t bytes);
  static void note_kernel(const std::string& name, const std::string& source,
                          const char* precision);

  // Within its scope, steps are noted as parts of `code`, unless that is NULL.
  class Alias {
   public:
    explicit Alias(SEXP code);
    Alias(const Alias&) = delete;
    Alias& operator=(const Alias&) = delete;
    ~Alias();

   private:
    Journal* journal_ = nullptr;
  };

  // A list of the data frames `steps`, `transfers` and `kernels`, and the number of `waits`.
  SEXP tables() const;

 private:
  struct Entry {
    std::vector<std::string> texts;
    double times;
    double bytes;
  };
  using Entries = std::vector<Entry>;

  static void add(Entries& entries, std::vector<std::string> texts, double bytes);
  static SEXP table(const Entries& entries, std::initializer_list<const char*> columns,
                    bool with_bytes);

  Journal* outer_;
  std::uint64_t first_wait_;
  std::string alias_;
  Entries steps_;
  Entries transfers_;
  Entries kernels_;
};

}  // namespace cudr::compiler
