# Distributions of counts and tests on them, within one iteration of a parallel loop.

is_count <- function(x) isTRUE(all(x >= 0 & x == trunc(x) & x < 2^31))

# Three binomial terms at the chance that keeps each near its peak (Loader, 2000).
macro_dhyper <- function(x, m, n, k, log = FALSE) {
  is_usual <- is_count(abs(x)) && is_count(c(m, n, k)) && all(k <= m + n & m + n > 0)
  if (!settled(is_usual)) return(beyond_subset())
  p <- k / (m + n)
  logs <- stats::dbinom(x, m, p, TRUE) + stats::dbinom(k - x, n, p, TRUE) -
    stats::dbinom(k, m + n, p, TRUE)
  if (settled(log)) logs else exp(logs)
}

# The chances from `x` outwards, which fall ever faster.
hypergeometric_tail <- function(x, m, n, k) {
  term <- total <- stats::dhyper(x, m, n, k)
  at <- x
  while (term > 2^-54 * total) {
    term <- term * at * (n - k + at) / ((m - at + 1) * (k - at + 1))
    total <- total + term
    at <- at - 1
  }
  total
}

macro_phyper <- function(q, m, n, k, lower.tail = TRUE, log.p = FALSE) {
  if (settled(log.p) || has_names(c(q, m, n, k)) || !is.null(c(dim(q), dim(m), dim(n), dim(k)))) {
    return(beyond_subset())
  }
  mapply(function(q, m, n, k) {
    is_low <- q * (m + n) <= k * m
    near <- if (is_low) {
      hypergeometric_tail(q, m, n, k)
    } else {
      hypergeometric_tail(k - q - 1, n, m, k)
    }
    if (is_low == lower.tail) near else 1 - near
  }, floor(q + 1e-7), as.double(m), as.double(n), as.double(k))
}

# The balls are drawn one by one.
macro_rhyper <- function(nn, m, n, k) {
  white <- rep_len(m, nn)
  black <- rep_len(n, nn)
  taken <- rep_len(k, nn)
  if (!settled(is_count(c(m, n, k)) && all(taken <= white + black))) return(beyond_subset())
  vapply(seq_len(nn), function(i) {
    found <- 0L
    for (draw in seq_len(taken[i])) {
      found <- found + (stats::runif(1L) * (white[i] + black[i] - draw + 1) < white[i] - found)
    }
    found
  }, 0L)
}

are_weights <- function(prob) all(is.finite(prob) & prob >= 0) && any(prob > 0)

macro_rmultinom <- function(n, size, prob) {
  if (!settled(are_weights(prob) && length(size) == 1L && is_count(size))) return(beyond_subset())
  later <- rev(cumsum(rev(as.double(prob))))
  chances <- as.double(prob) / pmax(later, 2^-1074)
  draws <- vapply(seq_len(n), function(i) {
    left <- as.integer(size)
    counts <- integer(length(chances))
    for (k in seq_along(chances)) {
      counts[k] <- stats::rbinom(1L, left, chances[k])
      left <- left - counts[k]
    }
    counts
  }, integer(length(prob)))
  draws <- matrix(draws, length(prob), n)
  if (has_names(prob)) dimnames(draws) <- list(names(prob), NULL)
  draws
}

macro_dmultinom <- function(x, size = NULL, prob, log = FALSE) {
  is_usual <- length(x) == length(prob) && are_weights(prob) && is_count(x)
  if (!settled(is_usual && (is.null(size) || size == sum(x)))) return(beyond_subset())
  terms <- ifelse(x == 0, 0, x * base::log(prob / sum(prob))) - lgamma(x + 1)
  if (log) lgamma(sum(x) + 1) + sum(terms) else exp(lgamma(sum(x) + 1) + sum(terms))
}

# Pearson's statistic, with each gap shrunk by `correction`.
pearson_test <- function(name, observed, expected, correction, df, side, estimate) {
  if (any(expected < 5)) warning("Chi-squared approximation may be incorrect")
  statistic <- sum((abs(observed - expected) - correction)^2 / expected)
  root <- sign(observed[[1L]] - expected[[1L]]) * sqrt(statistic)
  p <- stats::pchisq(statistic, df, lower.tail = FALSE)
  if (side != 0) p <- stats::pnorm(-side * root)
  fields <- list(statistic = c("X-squared" = statistic), parameter = c(df = df), p.value = p)
  if (!is.null(estimate)) fields$estimate <- estimate
  some_fields_of(name, fields)
}

macro_chisq_test <- function(x, y = NULL, correct = TRUE, p = NULL) {
  if (length(dim(x)) > 2L) return(beyond_subset())
  counts <- if (is.null(y) || is.matrix(x)) x else cross_counts(x, y)
  if (!settled(is_count(counts) && sum(counts) > 0 && length(counts) > 1L)) return(beyond_subset())
  if (!is.matrix(counts)) {
    shares <- if (is.null(p)) rep_len(1 / length(x), length(x)) else as.double(p)
    is_usual <- length(shares) == length(x) && all(shares >= 0) && abs(sum(shares) - 1) <= 2^-26
    if (!settled(is_usual)) return(beyond_subset())
    return(pearson_test("chisq.test", as.double(x), sum(x) * shares, 0, length(x) - 1, 0, NULL))
  }
  if (!settled(min(dim(counts)) > 1L)) return(beyond_subset())
  expected <- as.double(outer(as.double(rowSums(counts)), as.double(colSums(counts)))) / sum(counts)
  if (!settled(all(expected > 0))) return(beyond_subset())
  observed <- as.double(counts)
  correction <- if (correct && length(counts) == 4L) min(0.5, abs(observed - expected)) else 0
  df <- (nrow(counts) - 1L) * (ncol(counts) - 1L)
  pearson_test("chisq.test", observed, expected, correction, df, 0, NULL)
}

# Unlike t.test(), the tests of proportions take neither 0 nor 1.
is_inner_level <- function(level) settled(length(level) == 1L && isTRUE(all(level > 0 & level < 1)))

# nolint start: object_name_linter.
macro_prop_test <- function(x, n, p = NULL, alternative = "two.sided", conf.level = 0.95,
                            correct = TRUE) {
  if (!is_inner_level(conf.level)) return(beyond_subset())
  groups <- length(x)
  is_usual <- length(n) == groups && is_count(c(x, n)) && all(x <= n & n > 0)
  if (!is.null(dim(x)) || !settled(is_usual)) return(beyond_subset())
  is_single <- settled(groups == 1L)
  if (!is_single && !is.null(p)) return(beyond_subset())
  chance <- if (!is_single) sum(x) / sum(n) else if (is.null(p)) 0.5 else one_number(p)
  if (!settled(chance > 0 && chance < 1)) return(beyond_subset())
  observed <- as.double(c(x, n - x))
  expected <- as.double(c(n * chance, n * (1 - chance)))
  correction <- if (correct && groups <= 2L) min(0.5, abs(observed[1L] - expected[1L])) else 0
  side <- if (groups > 2L) 0 else side_of(alternative)
  shares <- as.double(x) / as.double(n)
  estimate <- if (is_single) c(p = shares[[1L]]) else with_unknown_names(shares)
  df <- if (is_single) 1L else groups - 1
  pearson_test("prop.test", observed, expected, correction, df, side, estimate)
}

# The chance of an outcome that is no likelier than the one seen.
no_likelier <- function(chance_of, seen, first, last) {
  limit <- chance_of(seen) * (1 + 1e-7)
  total <- 0
  for (k in first:last) total <- total + (if (chance_of(k) <= limit) chance_of(k) else 0)
  min(total, 1)
}

macro_binom_test <- function(x, n, p = 0.5, alternative = "two.sided", conf.level = 0.95) {
  if (!is_inner_level(conf.level)) return(beyond_subset())
  side <- side_of(alternative)
  hits <- one_number(x)
  tries <- one_number(n)
  chance <- one_number(p)
  is_usual <- is_count(c(hits, tries)) && hits <= tries && tries > 0
  if (!settled(is_usual && chance > 0 && chance < 1)) return(beyond_subset())
  p_value <- if (side == 0) {
    no_likelier(function(k) stats::dbinom(k, tries, chance), hits, 0, tries)
  } else {
    stats::pbinom(hits - (side > 0), tries, chance, lower.tail = side < 0)
  }
  outside <- (1 - conf.level) / (if (side == 0) 2 else 1)
  interval <- function() {
    with_level(c(
      if (side < 0 || hits == 0) 0 else stats::qbeta(outside, hits, tries - hits + 1),
      if (side > 0 || hits == tries) 1 else stats::qbeta(1 - outside, hits + 1, tries - hits)
    ))
  }
  if (has_names(c(x, n))) return(beyond_subset())
  some_fields_of("binom.test", list(
    p.value = p_value, conf.int = interval, estimate = c("probability of success" = hits / tries)
  ))
}
# nolint end

macro_fisher_test <- function(x, y = NULL, alternative = "two.sided") {
  counts <- if (is.null(y) || is.matrix(x)) x else cross_counts(x, y)
  if (!is.matrix(counts) || !settled(all(dim(counts) == 2L) && is_count(counts))) {
    return(beyond_subset())
  }
  side <- side_of(alternative)
  cells <- as.double(counts)
  m <- cells[1L] + cells[2L]
  n <- cells[3L] + cells[4L]
  k <- cells[1L] + cells[3L]
  p_value <- if (side == 0) {
    no_likelier(function(a) stats::dhyper(a, m, n, k), cells[1L], max(0, k - n), min(k, m))
  } else {
    stats::phyper(cells[1L] - (side > 0), m, n, k, lower.tail = side < 0)
  }
  some_fields_of("fisher.test", list(p.value = p_value))
}
