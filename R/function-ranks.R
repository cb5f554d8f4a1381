# Tests on ranks within one iteration of a parallel loop.

# The chance that the ranks of `m` among `m + n` exceed their least sum by at most `most`. The
# counts are the coefficients of a Gaussian binomial, which is a product of simple fractions.
rank_sum_tail <- function(most, m, n) {
  counts <- as.double(seq_len(max(most, 0) + 1) == 1L)
  for (i in seq_len(m)) {
    for (k in rev(seq_along(counts))) if (k > n + i) counts[k] <- counts[k] - counts[k - n - i]
    for (k in seq_along(counts)) if (k > i) counts[k] <- counts[k] + counts[k - i]
  }
  if (most < 0) 0 else sum(counts) / choose(m + n, m)
}

signed_rank_tail <- function(most, n) {
  counts <- as.double(seq_len(max(most, 0) + 1) == 1L)
  for (i in seq_len(n)) {
    for (k in rev(seq_along(counts))) if (k > i) counts[k] <- counts[k] + counts[k - i]
  }
  if (most < 0) 0 else sum(counts) / 2^n
}

# The sum of t^3 - t over the groups of ties, from what averaging took off the squared ranks.
weight_of_ties <- function(ranks) {
  n <- as.double(length(ranks))
  (n - 1) * n * (n + 1) - 12 * sum((ranks - (n + 1) / 2)^2)
}

# The statistic is symmetric about `centre`. `tail` gives its exact chances below that.
rank_p_value <- function(statistic, centre, variance, tail, side, is_exact, correct) {
  gap <- statistic - centre
  if (is_exact) {
    is_inward <- side * gap < 0
    near <- tail(centre - abs(gap) - is_inward)
    return(if (side == 0) min(2 * near, 1) else if (is_inward) 1 - near else near)
  }
  z <- (gap - correct * 0.5 * (if (side == 0) sign(gap) else side)) / sqrt(variance)
  if (side == 0) 2 * stats::pnorm(-abs(z)) else stats::pnorm(-side * z)
}

macro_wilcox_test <- function(x, y = NULL, alternative = "two.sided", mu = 0, paired = FALSE,
                              exact = NULL, correct = TRUE) {
  side <- side_of(alternative)
  has_pairs <- settled(paired)
  if (!is.numeric(x) || (has_pairs && is.null(y))) return(beyond_subset())
  is_usual <- !any(is.infinite(c(x, y))) && (!has_pairs || length(x) == length(y))
  if (!settled(is_usual && is.finite(mu))) return(beyond_subset())
  first <- present(if (has_pairs) as.double(x) - as.double(y) else as.double(x), TRUE) - mu
  is_single <- has_pairs || is.null(y)
  values <- if (is_single) first[first != 0] else c(first, present(as.double(y), TRUE))
  ranks <- rank(if (is_single) abs(values) else values)
  ties <- weight_of_ties(ranks)
  m <- as.double(length(first))
  n <- length(values) - (if (is_single) 0 else m)
  is_exact <- if (is.null(exact)) n < 50 && (is_single || m < 50) else exact
  # With ties or zeros, what R does about an exact test depends on its version.
  is_plain <- !is_exact || (ties == 0 && (!is_single || n == m) && max(m, n) < 50)
  if (!settled(m > 0 && n > 0 && is_plain)) return(beyond_subset())
  if (is_single) {
    statistic <- sum(ranks * (values > 0))
    variance <- n * (n + 1) * (2 * n + 1) / 24 - ties / 48
    tail <- function(most) signed_rank_tail(most, n)
    p <- rank_p_value(statistic, n * (n + 1) / 4, variance, tail, side, is_exact, correct)
    return(some_fields_of("wilcox.test", list(statistic = c(V = statistic), p.value = p)))
  }
  statistic <- sum(ranks * (seq_along(ranks) <= m)) - m * (m + 1) / 2
  variance <- m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
  tail <- function(most) rank_sum_tail(most, m, n)
  p <- rank_p_value(statistic, m * n / 2, variance, tail, side, is_exact, correct)
  some_fields_of("wilcox.test", list(statistic = c(W = statistic), p.value = p))
}

macro_kruskal_test <- function(x, g) {
  groups <- groups_in(g)
  if (!is.numeric(x) || !settled(length(groups$codes) == length(x))) return(beyond_subset())
  is_complete <- !is.na(as.vector(x)) & !is.na(groups$codes)
  codes <- groups$codes[is_complete]
  ranks <- rank(as.double(x)[is_complete])
  n <- as.double(length(ranks))
  sizes <- tabulate(codes, groups$count)
  df <- sum(sizes > 0L) - 1L
  if (!settled(df > 0L)) return(beyond_subset())
  sums <- vapply(seq_along(sizes), function(level) sum(ranks * (codes == level)), 0)
  spread <- 12 * sum(sums^2 / pmax(sizes, 1L)) / (n * (n + 1)) - 3 * (n + 1)
  statistic <- spread / (1 - weight_of_ties(ranks) / (n^3 - n))
  some_fields_of("kruskal.test", list(
    statistic = c("Kruskal-Wallis chi-squared" = statistic), parameter = c(df = df),
    p.value = stats::pchisq(statistic, df, lower.tail = FALSE)
  ))
}

# From 100 values on, R uses the normal approximation.
whole_wilcox_test <- function(x, y = NULL, ..., .call) {
  if (!suits_test(x, y, list(...), macro_wilcox_test)) return(NULL)
  if (by_r("exact" %in% ...names())) return(NULL)
  is_paired <- length(y) == length(x) && by_r(!is.null(list(...)$paired))
  if (sum(is.finite(if (is_paired) x - y else x)) < 100L) return(NULL)
  found <- macro_wilcox_test(x, y, ...)
  if (is.null(found)) return(NULL)
  by_r(as_htest(found, stats::wilcox.test, !is.null(y), list(..., exact = FALSE), .call))
}

# The chance that Spearman's S is at least `s`, or is below it, by the Edgeworth series of Best and
# Roberts (1975).
spearman_tail <- function(s, n, is_below) {
  if (s <= 0 || s > (n^3 - n) / 3) return(as.double((s <= 0) != is_below))
  z <- (6 * (s - 1) / (n^3 - n) - 1) * sqrt(n - 1)
  series <- z / n * polynomial_at(z^2, c(
    0.2274 + 0.2531 / n + 0.1745 / n^2, -0.0758 + 0.1033 / n + 0.3932 / n^2,
    -0.0879 / n - 0.0151 / n^2, 0.0072 / n - 0.0831 / n^2, 0.0131 / n^2, -0.00046 / n^2
  ))
  sign <- if (is_below) -1 else 1
  min(1, max(0, stats::pnorm(-sign * z) + sign * series * exp(-z^2 / 2)))
}

spearman_test <- function(x, y, side, exact) {
  first <- rank(as.double(x))
  second <- rank(as.double(y))
  n <- as.double(length(first))
  if (!settled(n > 2 && max(first) > min(first) && max(second) > min(second))) {
    return(beyond_subset())
  }
  wants_exact <- if (is.null(exact)) TRUE else exact
  has_ties <- anyDuplicated(first) > 0L || anyDuplicated(second) > 0L
  is_exact <- wants_exact && !has_ties && n <= 1290
  if (!settled(!is_exact || n > 9)) return(beyond_subset())
  if (wants_exact && has_ties) warning("Cannot compute exact p-value with ties")
  rho <- stats::cor(first, second)
  s <- (n^3 - n) * (1 - rho) / 6
  is_below <- if (side == 0) s <= (n^3 - n) / 6 else side > 0
  p <- if (is_exact) {
    spearman_tail(round(s) + 2 * is_below, n, is_below)
  } else {
    stats::pt((if (is_below) -rho else rho) * sqrt((n - 2) / (1 - rho^2)), n - 2)
  }
  some_fields_of("cor.test", list(
    statistic = c(S = s), p.value = if (side == 0) min(2 * p, 1) else p, estimate = c(rho = rho)
  ))
}
