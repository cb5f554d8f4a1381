# Tests of a sample's distribution within one iteration of a parallel loop.

# The chance that Kolmogorov's statistic is below `d`, by Durbin's matrix as Marsaglia, Tsang and
# Wang (2003) give it. Only one column of the matrix's power is needed.
kolmogorov_exact <- function(d, n) {
  k <- floor(n * d) + 1
  size <- 2 * k - 1
  h <- k - n * d
  inverse_factorials <- 1 / cumprod(as.double(seq_len(2 * n + 1)))
  column <- as.double(seq_len(2 * n + 1) == k)
  following <- column
  for (step in seq_len(n)) {
    for (i in seq_len(size)) {
      total <- if (i < size) column[i + 1L] else 0
      for (j in seq_len(i)) {
        order <- i - j + 1L
        cuts <- (j == 1L) + (i == size)
        corner <- if (cuts == 2L) max(2 * h - 1, 0)^order else 0
        share <- if (cuts == 0L) 1 else 1 - cuts * h^order + corner
        total <- total + share * inverse_factorials[order] * column[j]
      }
      following[i] <- total * step / n
    }
    for (i in seq_len(size)) column[i] <- following[i]
  }
  column[k]
}

# The share of the paths through an m by n lattice that keep a gap below `d`.
smirnov_exact <- function(d, m, n) {
  limit <- round(d * m * n)
  shares <- as.double((seq_len(n + 1) - 1) * m < limit)
  for (i in seq_len(m)) {
    weight <- i / (i + n)
    for (j in seq_along(shares)) {
      left <- if (j > 1L) shares[j - 1L] else 0
      shares[j] <- if (abs(i * n - (j - 1) * m) < limit) weight * shares[j] + left else 0
    }
  }
  shares[n + 1]
}

# The limit of both, with as few terms as R takes.
kolmogorov_limit <- function(z) {
  if (z <= 0) return(0)
  if (z < 1) return(sqrt(2 * pi) / z * exp(-pi^2 / (8 * z^2)))
  total <- 1
  for (k in 1:4) {
    term <- 2 * exp(-2 * k^2 * z^2)
    total <- total + (if (k %% 2L == 1L) -term else term)
    if (term <= 1e-6) break
  }
  total
}

distribution_at <- function(values, y, ...) {
  if (!is.character(y)) return(y(values, ...))
  switch(y,
    pnorm = stats::pnorm(values, ...), punif = stats::punif(values, ...),
    pexp = stats::pexp(values, ...), pt = stats::pt(values, ...),
    pchisq = stats::pchisq(values, ...), pgamma = stats::pgamma(values, ...),
    pbeta = stats::pbeta(values, ...), plnorm = stats::plnorm(values, ...),
    pweibull = stats::pweibull(values, ...), plogis = stats::plogis(values, ...),
    beyond_subset()
  )
}

gaps_below <- function(sorted, y, ...) {
  chances <- distribution_at(sorted, y, ...)
  if (!is.null(chances)) chances - (seq_along(sorted) - 1) / length(sorted)
}

# With ties R warns, or takes a method that depends on its version.
has_no_ties <- function(sorted) settled(length(sorted) > 0L && isTRUE(all(diff(sorted) > 0)))

ks_result <- function(d, below) {
  some_fields_of("ks.test", list(statistic = c(D = d), p.value = min(1, max(0, 1 - below))))
}

two_sample_ks <- function(first, second, exact) {
  pooled <- sort(c(first, second))
  m <- as.double(length(first))
  n <- as.double(length(second))
  if (!has_no_ties(pooled) || !settled(m * n > 0)) return(beyond_subset())
  d <- max(abs(count_before(pooled, first) / m - count_before(pooled, second) / n))
  is_exact <- if (is.null(exact)) m * n < 10000 else exact
  size <- m * n / (m + n)
  ks_result(d, if (is_exact) smirnov_exact(d, m, n) else kolmogorov_limit(sqrt(size) * d))
}

macro_ks_test <- function(x, y, ..., alternative = "two.sided", exact = NULL) {
  if (!is.numeric(x) || !settled(side_of(alternative) == 0)) return(beyond_subset())
  sorted <- sort(as.double(x))
  if (is.numeric(y) && length(list(...)) > 0L) return(beyond_subset())
  if (is.numeric(y)) return(two_sample_ks(sorted, sort(as.double(y)), exact))
  n <- as.double(length(sorted))
  gaps <- gaps_below(sorted, y, ...)
  if (is.null(gaps)) return(NULL)
  d <- max(gaps, 1 / n - gaps)
  is_exact <- if (is.null(exact)) n < 100 else exact
  is_usual <- !is.na(d) && (!is_exact || n <= 500)
  if (!has_no_ties(sorted) || !settled(is_usual)) return(beyond_subset())
  ks_result(d, if (is_exact) kolmogorov_exact(d, n) else kolmogorov_limit(sqrt(n) * d))
}

# From 100 values on, R uses the limit.
whole_ks_test <- function(x, y, ..., .call) {
  if (missing(y) || !is_bare_vector(x) || is.logical(y)) return(NULL)
  is_pair <- is_bare_vector(y)
  if (!is_pair && !is.character(y) && !is.function(y)) return(NULL)
  parameters <- c("", "mean", "sd", "min", "max", "rate", "df", "shape", "scale")
  is_usual <- by_r(all(...names() %in% parameters, lengths(list(...)) == 1L))
  if (!is_usual || (is_pair && by_r(...length()) > 0L)) return(NULL)
  if (min(sum(!is.na(x)), if (is_pair) sum(!is.na(y))) < 100L) return(NULL)
  found <- macro_ks_test(x, y, ...)
  if (is.null(found)) return(NULL)
  model <- function(x, y) stats::ks.test(x, if (is_pair) y + 0.5 else stats::punif, exact = FALSE)
  test <- by_r(as_htest(found, model, is_pair, list(), .call))
  # Some versions of R keep what they compared.
  if (by_r(!"data" %in% names(test))) return(test)
  first <- if (is_pair) present(x, TRUE) else gaps_below(sort(as.double(x)), y, ...)
  second <- if (is_pair) present(y, TRUE) else y
  if (is.character(y)) second <- by_r(getExportedValue("stats", y))
  by_r(replace(test, "data", list(list(x = first, y = second))))
}

polynomial_at <- function(x, coefficients) sum(coefficients * x^(seq_along(coefficients) - 1L))

# The weights and the p-value are the approximations of Royston (1992).
shapiro_weights <- function(n) {
  places <- seq_len(n)
  scores <- stats::qnorm((places - 0.375) / (n + 0.25))
  total <- sum(scores^2)
  u <- 1 / sqrt(n)
  last <- scores[n] / sqrt(total) +
    polynomial_at(u, c(0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056))
  before <- scores[n - 1L] / sqrt(total) +
    polynomial_at(u, c(0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633))
  has_two <- n > 5L
  scale <- sqrt((total - 2 * scores[n]^2 - 2 * has_two * scores[n - 1L]^2) /
    (1 - 2 * last^2 - 2 * has_two * before^2))
  depth <- pmin(places, n + 1L - places)
  inner <- ifelse(depth == 2L & has_two, before, abs(scores) / scale)
  sign(scores) * ifelse(depth == 1L, last, inner)
}

macro_shapiro_test <- function(x) {
  if (!is.numeric(x)) return(beyond_subset())
  sorted <- sort(as.double(x))
  n <- length(sorted)
  is_usual <- n > 3L && n <= 5000L && all(is.finite(sorted)) && sorted[n] - sorted[1L] > 1e-10
  if (!settled(is_usual)) return(beyond_subset())
  centred <- sorted - mean(sorted)
  w <- sum(shapiro_weights(n) * centred)^2 / sum(centred^2)
  z <- if (n < 12L) {
    centre <- polynomial_at(n, c(0.544, -0.39978, 0.025054, -6.714e-4))
    (-log(0.459 * n - 2.273 - log(1 - w)) - centre) /
      exp(polynomial_at(n, c(1.3822, -0.77857, 0.062767, -0.0020322)))
  } else {
    (log(1 - w) - polynomial_at(log(n), c(-1.5861, -0.31082, -0.083751, 0.0038915))) /
      exp(polynomial_at(log(n), c(-0.4803, -0.082676, 0.0030302)))
  }
  some_fields_of("shapiro.test", list(statistic = c(W = w), p.value = stats::pnorm(-z)))
}
