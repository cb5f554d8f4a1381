// The derivatives of densities, distribution functions, quantiles and draws. All follow from two
// formulas for each parameter.

#include "compiler/functions/distributions.h"
#include "compiler/functions/elementwise.h"

namespace cudr::compiler {
namespace {

struct Parameter {
  const char* name;
  // The slope of the log density at x.
  const char* score;
  // How fast x has to move to keep its probability. Null for a shape, which has no closed form.
  const char* drift;
};

struct Law {
  const char* name;
  // The slope of the log density in x, or null for counts.
  const char* score;
  std::vector<Parameter> parameters;
  const char* common = "0";  // `z` in the formulas
};

const Law kLaws[] = {
    {"norm",
     "-z / sd",
     {{"mean", "z / sd", "1"}, {"sd", "(z^2 - 1) / sd", "z"}},
     "(x - mean) / sd"},
    {"lnorm",
     "-(1 + z / sdlog) / x",
     {{"meanlog", "z / sdlog", "x"}, {"sdlog", "(z^2 - 1) / sdlog", "x * z"}},
     "(log(x) - meanlog) / sdlog"},
    {"unif",
     "0",
     {{"min", "1 / z", "(max - x) / z"}, {"max", "-1 / z", "(x - min) / z"}},
     "max - min"},
    {"exp", "-rate", {{"rate", "1 / rate - x", "-x / rate"}}},
    {"weibull",
     "(shape - 1 - shape * z) / x",
     {{"shape", "1 / shape + (1 - z) * log(x / scale)", "-x * log(x / scale) / shape"},
      {"scale", "shape * (z - 1) / scale", "x / scale"}},
     "(x / scale)^shape"},
    {"logis",
     "-tanh(z / 2) / scale",
     {{"location", "tanh(z / 2) / scale", "1"}, {"scale", "(z * tanh(z / 2) - 1) / scale", "z"}},
     "(x - location) / scale"},
    {"cauchy",
     "-2 * z / (1 + z^2) / scale",
     {{"location", "2 * z / (1 + z^2) / scale", "1"},
      {"scale", "(1 - 2 / (1 + z^2)) / scale", "z"}},
     "(x - location) / scale"},
    {"gamma",
     "(shape - 1) / x - 1 / scale",
     {{"shape", "log(z) - digamma(shape)", nullptr}, {"scale", "(z - shape) / scale", "z"}},
     "x / scale"},
    {"chisq", "(df / 2 - 1) / x - 0.5", {{"df", "(log(x / 2) - digamma(df / 2)) / 2", nullptr}}},
    {"beta",
     "(shape1 - 1) / x - (shape2 - 1) / (1 - x)",
     {{"shape1", "log(x) - digamma(shape1) + digamma(z)", nullptr},
      {"shape2", "log1p(-x) - digamma(shape2) + digamma(z)", nullptr}},
     "shape1 + shape2"},
    {"t",
     "-(1 + 1 / df) * x / (1 + z)",
     {{"df",
       "(digamma((df + 1) / 2) - digamma(df / 2) - log1p(z) + ((df + 1) * z / (1 + z) - 1) / df) / "
       "2",
       nullptr}},
     "x^2 / df"},
    {"f",
     "(df1 / 2 - 1) / x - (df1 + df2) * df1 / (2 * z)",
     {{"df1",
       "(log(df1 * x / z) + df2 * (1 - x) / z + digamma((df1 + df2) / 2) - digamma(df1 / 2)) / 2",
       nullptr},
      {"df2",
       "(log(df2 / z) + df1 * (x - 1) / z + digamma((df1 + df2) / 2) - digamma(df2 / 2)) / 2",
       nullptr}},
     "df1 * x + df2"},
    {"pois", nullptr, {{"lambda", "(if (x == 0) 0 else x / lambda) - 1", "1"}}},
    {"binom",
     nullptr,
     {{"size", "NA", "NA"}, {"prob", "(if (x == 0) 0 else x / prob) - z", "z"}},
     "if (x == size) 0 else (size - x) / (1 - prob)"},
    {"nbinom",
     nullptr,
     {{"size", "digamma(x + size) - digamma(size) + log(prob)", nullptr},
      {"prob", "size / prob - (if (x == 0) 0 else x / (1 - prob))", "-(x + size) / prob"}}},
    {"nbinom_mu",
     nullptr,
     {{"size", "digamma(x + size) - digamma(size) - log1p(mu / size) + (mu - x) / (size + mu)",
       nullptr},
      {"mu", "(if (x == 0) 0 else x / mu) - z", "z"}},
     "(x + size) / (size + mu)"},
    {"geom",
     nullptr,
     {{"prob", "1 / prob - (if (x == 0) 0 else x / (1 - prob))", "-(x + 1) / prob"}}},
};

constexpr const char* kSide = "(if (lower) 1 else -1)";

// The call of one of the law's functions at x, with `shift` added to the operand of that name.
std::string call_of(char kind, const Law& law, const char* flags, std::string_view shifted = "") {
  const std::string_view name = law.name;
  const auto operand = [&](const char* each) {
    return concat(each, each == shifted ? " + shift" : "");
  };
  std::string call = concat(kind, name.substr(0, name.find('_')), "(", operand("x"));
  for (const Parameter& each : law.parameters)
    call += concat(", ", each.name, " = ", operand(each.name));
  return concat(call, ", ", flags, ")");
}

std::string log_density(const Law& law) { return call_of('d', law, "log = TRUE"); }

// The slope of the logarithm of the tail at x.
std::string tail_slope(const Law& law, const Parameter& shape) {
  return differenced(call_of('p', law, "lower.tail = lower, log.p = TRUE", shape.name),
                     concat("min(", shape.name, ", sqrt(", shape.name, "))"));
}

std::string at_point(const Law& law, std::string_view x, std::string_view formula) {
  if (formula == "NA") return "NA";
  const std::string common = contains(formula, "z") ? concat("z <- ", law.common, "\n") : "";
  return concat("{\nx <- ", x, "\n", common, formula, "\n}");
}

// `parameter` is null for the slope in x, here and below.
std::string of_density(const Law& law, const Parameter* parameter) {
  const char* score = parameter != nullptr ? parameter->score : law.score;
  if (score == nullptr || score == std::string_view("NA")) return "NA";
  // Where a density starts from 0, its slope is that towards a point just inside its support.
  const std::string at_edge =
      concat("{\nshift <- if (score > 0) 1e-150 else -2^-53\n",
             call_of('d', law, "log = FALSE", parameter != nullptr ? parameter->name : "x"),
             " / shift\n}");
  return at_point(
      law, "x",
      concat("score <- ", score, "\nif (logs) score else if (value != 0) value * score ",
             "else if (is.infinite(score)) ", at_edge, " else 0"));
}

std::string of_probability(const Law& law, const Parameter* parameter) {
  const bool counts = law.score == nullptr;
  if (parameter == nullptr && counts) return "0";
  const char* drift = parameter == nullptr ? "-1" : parameter->drift;
  if (drift != nullptr && drift == std::string_view("NA")) return "NA";
  const std::string slope = drift == nullptr
                                ? concat("(if (logs) 1 else value) * ", tail_slope(law, *parameter))
                                : concat("-", kSide, " * (", drift, ") * exp(", log_density(law),
                                         " - (if (logs) value else 0))");
  // No parameter moves the probability at an end of the support, where a formula may be 0 / 0.
  return at_point(
      law, counts ? "floor(x + 1e-7)" : "x",
      concat("slope <- ", slope, "\nis_at_end <- value == 0 | value == (if (logs) -Inf else 1)\n",
             "if (is.na(slope) & is_at_end) 0 else slope"));
}

std::string of_quantile(const Law& law, const Parameter* parameter) {
  if (law.score == nullptr) return "0";
  if (parameter != nullptr && parameter->drift != nullptr)
    return at_point(law, "value", parameter->drift);
  const std::string inverse =
      concat(kSide, " * exp((if (logs) p else 0) - ", log_density(law), ")");
  return at_point(law, "value",
                  parameter == nullptr ? inverse
                                       : concat(inverse, " * (if (logs) -1 else -p) * ",
                                                tail_slope(law, *parameter)));
}

// With its random numbers held fixed, a draw moves as a quantile does, unless it is found by
// trials.
std::string of_draw(const Law& law, const Parameter* parameter) {
  if (parameter == nullptr) return "0";
  return law.score == nullptr || parameter->drift == nullptr
             ? "NA"
             : at_point(law, "value", parameter->drift);
}

}  // namespace

std::string slopes_of_distribution(std::string_view callee) {
  callee.remove_prefix(callee.rfind(':') + 1);
  const char kind = callee[0];
  // log(sd) is an operand of its own.
  if (callee == "dnorm") {
    const std::string factor = "(if (logs) 1 else value)";
    return concat("x, mean, sd, log_sd, logs: ", factor, " * (mean - x) / sd^2; ", factor,
                  " * (x - mean) / sd^2; ", factor, " * ((x - mean) / sd)^2 / sd; -", factor);
  }
  const std::string_view name = callee.substr(1, callee.find("_in_single") - 1);
  const Law& law = *std::find_if(std::begin(kLaws), std::end(kLaws),
                                 [&](const Law& each) { return each.name == name; });
  const auto rule = kind == 'd'   ? of_density
                    : kind == 'p' ? of_probability
                    : kind == 'q' ? of_quantile
                                  : of_draw;
  std::string names = kind == 'q' ? "p" : "x";
  std::string slopes = rule(law, nullptr);
  for (const Parameter& parameter : law.parameters) {
    names += concat(", ", parameter.name);
    slopes += concat("; ", rule(law, &parameter));
  }
  return concat(names, kind == 'd' ? ", logs" : kind == 'r' ? "" : ", lower, logs", ": ", slopes);
}

}  // namespace cudr::compiler
