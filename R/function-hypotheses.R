# Tests of hypotheses, in the simpler terms that the compiler reads.

# Marks a list as part of what R's function `name` gives. Its fields may leave a loop, but the list
# may not. A field that is a function is called when it is read.
some_fields_of <- function(name, fields) `class<-`(fields, name)

renamed_estimate <- function(test) marked("renamed_estimate", test)

with_level <- function(interval) with_attribute(interval, "conf.level", NULL, "conf.int")

macro_p_adjust <- function(p, method = "holm", n) {
  if (!is.character(method)) return(beyond_subset())
  is_step_up <- switch(method,
    hochberg = , BH = , fdr = , BY = TRUE,
    holm = , bonferroni = , none = FALSE,
    return(beyond_subset())
  )
  if (!is.numeric(p)) return(beyond_subset())
  given <- c(p) + 0
  if (method == "none") return(given)
  present <- sum(!is.na(given))
  tests <- if (missing(n)) present else n
  if (tests < present) stop("n >= lp is not TRUE")
  # R leaves a single value as it is, even one above 1.
  most <- if (tests > 1) 1 else Inf
  if (method == "bonferroni") return(pmin(given * tests, most))
  # Missing values come last, where they cannot spoil the running extreme.
  positions <- order(as.double(given), decreasing = is_step_up)
  ranks <- if (is_step_up) present + 1 - seq_along(positions) else seq_along(positions)
  factors <- switch(method,
    holm = , hochberg = tests + 1 - ranks,
    BY = sum(1 / seq_len(tests)) * tests / ranks,
    tests / ranks
  )
  scaled <- factors * as.double(given)[positions]
  running <- if (is_step_up) cummin(scaled) else cummax(scaled)
  adjusted <- pmin(running, most)[order(positions)]
  # The first operand gives the names.
  pmax(pmin(given, -Inf), adjusted)
}

# -1 if the alternative is that the parameter is less, 1 if it is greater, and 0 for either.
side_of <- function(alternative) {
  switch(alternative,
    two.sided = , two = , t = 0,
    less = , l = -1,
    greater = , g = 1,
    beyond_subset()
  )
}

t_p_value <- function(statistic, df, side) {
  if (side == 0) 2 * stats::pt(-abs(statistic), df) else stats::pt(-side * statistic, df)
}

check_level <- function(level) {
  if (length(level) != 1L || !is.finite(level) || level < 0 || level > 1) {
    stop("'conf.level' must be a single number between 0 and 1")
  }
}

# `size` is that of the means, against which the standard error may be mere rounding.
t_test_result <- function(centre, stderr, df, size, estimate, mu, side, level) {
  if (stderr < 10 * 2^-52 * size) stop("data are essentially constant")
  statistic <- (centre - mu) / stderr
  interval <- function() {
    reach <- stderr * stats::qt(if (side == 0) 1 - (1 - level) / 2 else level, df)
    with_level(c(if (side < 0) -Inf else centre - reach, if (side > 0) Inf else centre + reach))
  }
  some_fields_of("t.test", list(
    statistic = c(t = statistic[[1L]]), parameter = c(df = df),
    p.value = t_p_value(statistic, df, side), conf.int = interval, estimate = estimate,
    stderr = stderr
  ))
}

# nolint start: object_name_linter.
macro_t_test <- function(x, y = NULL, alternative = "two.sided", mu = 0, paired = FALSE,
                         var.equal = FALSE, conf.level = 0.95) {
  side <- side_of(alternative)
  if (length(mu) != 1L || is.na(mu)) stop("'mu' must be a single number")
  check_level(conf.level)
  if (is.null(y)) {
    if (paired) stop("'y' is missing for paired test")
    return(one_sample_t(x[!is.na(x)], FALSE, mu, side, conf.level))
  }
  if (!settled(paired)) {
    return(two_sample_t(x[!is.na(x)], y[!is.na(y)], var.equal, mu, side, conf.level))
  }
  if (length(x) != length(y)) stop("not all arguments have the same length")
  gaps <- as.vector(x) - as.vector(y)
  one_sample_t(gaps[!is.na(c(x)) & !is.na(c(y))], TRUE, mu, side, conf.level)
}

macro_cor_test <- function(x, y, alternative = "two.sided", method = "pearson", exact = NULL,
                           conf.level = 0.95) {
  side <- side_of(alternative)
  is_ranked <- switch(method, pearson = FALSE, spearman = TRUE, return(beyond_subset()))
  if (!is.numeric(x) || !is.numeric(y)) return(beyond_subset())
  if (length(x) != length(y)) stop("'x' and 'y' must have the same length")
  is_complete <- !is.na(as.vector(x)) & !is.na(as.vector(y))
  if (is_ranked) return(spearman_test(x[is_complete], y[is_complete], side, exact))
  df <- sum(is_complete) - 2L
  if (df < 1L) stop("not enough finite observations")
  if (df > 1L) check_level(conf.level)
  r <- stats::cor(x[is_complete], y[is_complete])
  statistic <- sqrt(df) * r / sqrt(1 - r^2)
  some_fields_of("cor.test", list(
    statistic = c(t = statistic), parameter = c(df = df),
    p.value = t_p_value(statistic, df, side), estimate = c(cor = r),
    conf.int = function() {
      if (!settled(df > 1L)) return(beyond_subset())
      reach <- stats::qnorm(if (side == 0) (1 + conf.level) / 2 else conf.level) / sqrt(df - 1)
      ends <- atanh(r) + c(if (side < 0) -Inf else -reach, if (side > 0) Inf else reach)
      with_level(tanh(ends))
    }
  ))
}

macro_var_test <- function(x, y, ratio = 1, alternative = "two.sided") {
  side <- side_of(alternative)
  first <- as.double(x)[is.finite(as.double(x))]
  second <- as.double(y)[is.finite(as.double(y))]
  df <- c("num df" = length(first) - 1L, "denom df" = length(second) - 1L)
  if (!settled(min(df) > 0L && one_number(ratio) > 0)) return(beyond_subset())
  estimate <- stats::var(first) / stats::var(second)
  statistic <- estimate / ratio
  below <- stats::pf(statistic, df[[1L]], df[[2L]])
  some_fields_of("var.test", list(
    statistic = c("F" = statistic), parameter = df,
    p.value = if (side == 0) 2 * min(below, 1 - below) else if (side < 0) below else 1 - below,
    estimate = c("ratio of variances" = estimate)
  ))
}

# Runs R's own test on a few numbers for its words and labels, and puts the device's results in.
as_htest <- function(found, test, has_y, options, call) {
  model <- do.call(test, c(list(c(1, 2, 4, 8, 9), if (has_y) c(2, 1, 7, 5, 6)), options))
  for (name in names(found)) {
    model[[name]][] <- if (is.function(found[[name]])) found[[name]]() else found[[name]]
  }
  code <- as.list(match.call(function(x, y, ...) NULL, call))[c("x", if (has_y) "y")]
  replace(model, "data.name", paste(vapply(code, deparse1, ""), collapse = " and "))
}

suits_test <- function(x, y, options, definition) {
  is_bare_vector(x) && (is.null(y) || is_bare_vector(y)) &&
    by_r(sum(names(options) %in% names(formals(definition))) == length(options)) &&
    by_r(all(vapply(options[names(options) %in% c("alternative", "method")], is.character, NA))) &&
    by_r(all(c(options$alternative, "less") %in% c("two.sided", "less", "greater")))
}

whole_t_test <- function(x, y = NULL, ..., .call) {
  if (!suits_test(x, y, list(...), macro_t_test)) return(NULL)
  found <- macro_t_test(x, y, ...)
  by_r(as_htest(found, stats::t.test, !is.null(y), list(...), .call))
}

whole_cor_test <- function(x, y, ..., .call) {
  if (!suits_test(x, y, list(...), macro_cor_test)) return(NULL)
  found <- macro_cor_test(x, y, ...)
  if (is.null(found) || isTRUE(found$parameter <= 1L)) return(NULL)
  by_r(as_htest(found, stats::cor.test, TRUE, list(...), .call))
}
# nolint end

test_of_two_groups <- function(.values, .group, .test, ...) {
  groups <- groups_in(.group)
  codes <- groups$codes
  if (is.matrix(.values) || !settled(length(codes) == length(.values))) return(beyond_subset())
  present <- which(tabulate(codes[!is.na(as.vector(.values))], groups$count) > 0L)
  if (!settled(length(present) == 2L)) return(beyond_subset())
  of_level <- function(k) as.vector(.values)[which(codes == present[k])]
  renamed_estimate(.test(of_level(1L), of_level(2L), ...))
}

one_sample_t <- function(x, is_paired, mu, side, level) {
  n <- length(x)
  if (n < 2L) stop("not enough 'x' observations")
  centre <- mean(x)
  estimate <- if (settled(is_paired)) c("mean difference" = centre) else c("mean of x" = centre)
  t_test_result(centre, sqrt(stats::var(x) / n), n - 1, abs(centre), estimate, mu, side, level)
}

two_sample_t <- function(x, y, is_pooled, mu, side, level) {
  nx <- length(x)
  ny <- length(y)
  fewest <- if (is_pooled) 1L else 2L
  if (nx < fewest) stop("not enough 'x' observations")
  if (ny < fewest) stop("not enough 'y' observations")
  if (nx + ny < 3L) stop("not enough observations")
  vx <- if (nx > 1L) stats::var(x) else 0
  vy <- if (ny > 1L) stats::var(y) else 0
  if (is_pooled) {
    df <- nx + ny - 2
    variance <- ((nx - 1) * vx + (ny - 1) * vy) / df * (1 / nx + 1 / ny)
  } else {
    # Welch's approximation.
    variance <- vx / nx + vy / ny
    df <- variance^2 / ((vx / nx)^2 / (nx - 1) + (vy / ny)^2 / (ny - 1))
  }
  mx <- mean(x)
  my <- mean(y)
  t_test_result(mx - my, sqrt(variance), df, max(abs(mx), abs(my)),
                c("mean of x" = mx, "mean of y" = my), mu, side, level)
}
