// Where R's C API meets C++: protection, long jumps and making values. Main thread only.
#pragma once

#ifndef R_NO_REMAP
#define R_NO_REMAP
#endif
#ifndef STRICT_R_HEADERS
#define STRICT_R_HEADERS
#endif
#include <cudr/error.h>
#include <cudr/function_ref.h>

#include <R.h>
#include <Rinternals.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace cudr {

// To or from DL_FUNC. Going through void (*)() tells the compiler that the change of type is meant.
template <typename To, typename From>
To function_cast(From* function) {
  return reinterpret_cast<To>(reinterpret_cast<void (*)()>(function));
}

// Protects a value for one scope. For local variables only, as it uses R's protection stack.
class Protected {
 public:
  explicit Protected(SEXP value) : value_(Rf_protect(value)) {}
  Protected(const Protected&) = delete;
  Protected& operator=(const Protected&) = delete;
  // Unprotects by address, because a temporary in an initialiser ends before the variable that it
  // helps make.
  ~Protected() { Rf_unprotect_ptr(value_); }
  operator SEXP() const { return value_; }

 private:
  SEXP value_;
};

// Keeps a value alive for as long as a C++ object holds it. The collector cannot see through a
// Root, so a cycle that passes through one is never freed.
class Root {
 public:
  Root() = default;
  explicit Root(SEXP value);
  Root(const Root& other) : Root(other.get()) {}
  Root(Root&& other) noexcept { swap(other); }
  Root& operator=(Root other) noexcept {
    swap(other);
    return *this;
  }
  ~Root();
  SEXP get() const { return value_ == nullptr ? R_NilValue : value_; }
  operator SEXP() const { return get(); }

 private:
  void swap(Root& other) noexcept {
    std::swap(value_, other.value_);
    std::swap(cell_, other.cell_);
  }
  SEXP value_ = nullptr;
  SEXP cell_ = nullptr;
};

// Runs R API calls that may jump (errors, interrupts, failed allocations). A jump becomes a C++
// exception, which the guard resumes; `body` itself must hold nothing that has a destructor.
SEXP call_safely(FunctionRef<SEXP()> body);

SEXP evaluate(SEXP expression, SEXP environment);

// Calls an R function. The arguments must be protected, and are passed as values.
SEXP call_r(SEXP function, std::initializer_list<SEXP> arguments = {});
SEXP call_r(const char* package, const char* function, std::initializer_list<SEXP> arguments = {});

// Throws if the user has pressed Ctrl-C.
void check_interrupt();

// R's warning() and message(). Handlers run, so both may throw.
void warn(const std::string& message);
void inform(const std::string& message);

// Writes to R's console, or to the current sink. Never throws.
void print_text(std::string_view text) noexcept;

// Rf_allocVector() whose failure unwinds the C++ stack.
SEXP new_vector(SEXPTYPE type, R_xlen_t length);

// Text in C++ is UTF-8.
SEXP r_char(std::string_view text);
SEXP r_string(std::string_view text);
SEXP r_strings(const std::vector<std::string>& texts);
SEXP r_raw(std::string_view bytes);
std::string utf8(SEXP r_char);

// The element of a list with that name, or R_NilValue.
SEXP list_element(SEXP list, std::string_view name);

// Builds a named list: return ListBuilder().add("free", a).add("total", b).list();
class ListBuilder {
 public:
  ListBuilder& add(std::string name, SEXP value);
  SEXP list() const;
  SEXP data_frame() const;

 private:
  std::vector<std::string> names_;
  std::vector<Root> values_;
};

// A value in a few words, for messages: "1.5", "NULL", "a character vector of length 3".
std::string describe(SEXP value);

}  // namespace cudr
