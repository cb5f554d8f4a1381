#include <cudr/handle.h>
#include <cudr/r.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>

namespace cudr {

Root::Root(SEXP value) : value_(value), token_(Rcpp::Rcpp_precious_preserve(Protected(value))) {}

Root::~Root() {
  if (token_ != nullptr) Rcpp::Rcpp_precious_remove(token_);
}

SEXP call_safely(FunctionRef<SEXP()> body) {
  struct Call {
    FunctionRef<SEXP()> body;
    SEXP result;
    std::exception_ptr thrown;
  } call{body, nullptr, nullptr};
  // The result bypasses R's token, whose reference would make the first change to it a copy.
  Rcpp::unwindProtect(
      [](void* data) -> SEXP {
        auto& pending = *static_cast<Call*>(data);
        // An exception may not cross R's frames.
        try {
          pending.result = pending.body();
        } catch (...) {
          pending.thrown = std::current_exception();
        }
        return R_NilValue;
      },
      &call);
  if (call.thrown) std::rethrow_exception(call.thrown);
  return call.result;
}

SEXP evaluate(SEXP expression, SEXP environment) {
  const Protected kept(expression);
  return call_safely([&] { return Rf_eval(expression, environment); });
}

SEXP call_r(SEXP function, std::initializer_list<SEXP> arguments) {
  const Protected call(Rf_lcons(function, R_NilValue));
  SEXP last = call;
  for (SEXP argument : arguments) {
    const bool is_code = TYPEOF(argument) == LANGSXP || TYPEOF(argument) == SYMSXP;
    last = SETCDR(
        last, Rf_cons(is_code ? Rf_lang2(Rf_install("quote"), argument) : argument, R_NilValue));
  }
  return evaluate(call, R_BaseEnv);
}

SEXP call_r(const char* package, const char* function, std::initializer_list<SEXP> arguments) {
  const Protected name(Rf_lang3(R_TripleColonSymbol, Rf_install(package), Rf_install(function)));
  return call_r(name, arguments);
}

void check_interrupt() {
  call_safely([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

void warn(const std::string& message) {
  const Protected text(r_string(message));
  const Protected condition(call_r("base", "simpleWarning", {text}));
  call_r("base", "warning", {condition});
}

void inform(const std::string& message) {
  const Protected text(r_string(message));
  call_r("base", "message", {text});
}

void print_text(std::string_view text) noexcept {
  R_ToplevelExec(
      [](void* data) {
        constexpr std::size_t kPiece = 4096;
        const std::string_view whole = *static_cast<std::string_view*>(data);
        for (std::size_t at = 0; at < whole.size(); at += kPiece) {
          Rprintf("%.*s", static_cast<int>(std::min(kPiece, whole.size() - at)), &whole[at]);
        }
      },
      &text);
}

SEXP new_vector(SEXPTYPE type, R_xlen_t length) {
  // Guarding costs more than a small allocation, which fails only when R itself cannot go on.
  constexpr R_xlen_t kSmall = 1024;
  if (length >= 0 && length <= kSmall) return Rf_allocVector(type, length);
  return call_safely([&] { return Rf_allocVector(type, length); });
}

SEXP r_char(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  if (text.size() > INT_MAX) fail("cudr_limit_error", "The text is too long for an R string.");
  return Rf_mkCharLenCE(text.empty() ? "" : text.data(), static_cast<int>(text.size()), CE_UTF8);
}

SEXP r_string(std::string_view text) { return Rf_ScalarString(r_char(text)); }

SEXP r_strings(const std::vector<std::string>& texts) {
  const Protected result(new_vector(STRSXP, static_cast<R_xlen_t>(texts.size())));
  R_xlen_t index = 0;
  for (const std::string& text : texts) SET_STRING_ELT(result, index++, r_char(text));
  return result;
}

SEXP r_raw(std::string_view bytes) {
  SEXP result = new_vector(RAWSXP, static_cast<R_xlen_t>(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), RAW(result));
  return result;
}

std::string utf8(SEXP r_char) {
  const char* text = nullptr;
  call_safely([&] {
    text = Rf_translateCharUTF8(r_char);
    return R_NilValue;
  });
  return text;
}

SEXP list_element(SEXP list, std::string_view name) {
  if (TYPEOF(list) != VECSXP) return R_NilValue;
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t index = 0; index < Rf_xlength(names); ++index) {
    if (name == CHAR(STRING_ELT(names, index))) return VECTOR_ELT(list, index);
  }
  return R_NilValue;
}

ListBuilder& ListBuilder::add(std::string name, SEXP value) {
  values_.emplace_back(value);
  names_.push_back(std::move(name));
  return *this;
}

SEXP ListBuilder::list() const {
  const Protected result(new_vector(VECSXP, static_cast<R_xlen_t>(values_.size())));
  R_xlen_t index = 0;
  for (const Root& value : values_) SET_VECTOR_ELT(result, index++, value);
  Rf_setAttrib(result, R_NamesSymbol, Protected(r_strings(names_)));
  return result;
}

SEXP ListBuilder::data_frame() const { return call_r("base", "list2DF", {Protected(list())}); }

namespace {

std::string describe_scalar(SEXP value) {
  switch (TYPEOF(value)) {
    case LGLSXP: {
      const int flag = LOGICAL_ELT(value, 0);
      return flag == NA_LOGICAL ? "NA" : flag != 0 ? "TRUE" : "FALSE";
    }
    case INTSXP:
      return INTEGER_ELT(value, 0) == NA_INTEGER ? "NA" : concat(INTEGER_ELT(value, 0));
    case REALSXP: {
      const double number = REAL_ELT(value, 0);
      if (std::isnan(number)) return R_IsNA(number) != 0 ? "NA" : "NaN";
      if (std::isinf(number)) return number > 0 ? "Inf" : "-Inf";
      // Fifteen digits would show 3.0000000000000004 as a whole number.
      char exact[32];
      std::snprintf(exact, sizeof exact, "%.17g", number);
      const std::string brief = concat(number);
      return R_strtod(brief.c_str(), nullptr) == number ? brief : exact;
    }
    case STRSXP: {
      constexpr int kLongest = 60;
      SEXP text = STRING_ELT(value, 0);
      if (text == NA_STRING) return "NA";
      if (Rf_length(text) > kLongest) return concat("a string of ", Rf_length(text), " bytes");
      return concat('"', utf8(text), '"');
    }
    default:
      return "";
  }
}

}  // namespace

std::string describe(SEXP value) {
  if (value == R_NilValue) return "NULL";
  if (SEXP pointer = handle_pointer(value)) return describe_handle(pointer);
  if (Rf_isFunction(value)) return "a function";
  if (is_integer64(value) && Rf_xlength(value) == 1) {
    const std::optional<WholeNumber> number = whole_number_at(value, 0);
    return number ? concat(number->negative ? "-" : "", number->magnitude) : "NA";
  }
  SEXP classes = Rf_getAttrib(value, R_ClassSymbol);
  if (Rf_xlength(classes) > 0) {
    return concat("an object of class \"", utf8(STRING_ELT(classes, 0)), '"');
  }
  const std::string type = Rf_type2char(TYPEOF(value));
  if (!Rf_isVector(value)) return concat("an object of type \"", type, '"');
  const std::string scalar = Rf_xlength(value) == 1 ? describe_scalar(value) : "";
  if (!scalar.empty()) return scalar;
  return concat(type[0] == 'i' || type[0] == 'e' ? "an " : "a ", type,
                TYPEOF(value) == VECSXP ? "" : " vector", " of length ", Rf_xlength(value));
}

}  // namespace cudr
