# Random programs for the differential test that read and assign slices and masks, with overlap, NA
# and subscripts out of range, and that pass summaries on to later steps.
#
# A and B stand for the vectors u and v, and P and Q for the matrices g and h. I, J, R and C are
# subscripts, and M a mask; each is the same throughout a statement. Arithmetic is exact.

slice_parts <- list(
  # Pairs of equal length come first, so that most assignments fit.
  IJ = list(
    alist(-1, -n), alist(-n, -1), alist(2:n, 1:(n - 1)), alist(inner, inner - 1), alist(n:1, 1:n),
    alist(inner + 1L, inner), alist(c(2:n, 1), c(n, 1:(n - 1))), alist(-2, -c(n)), alist(2, n),
    alist(seq(1, n, by = 2), seq(n, 1, by = -2)), alist(-c(1, n), inner), alist(-(1:2), 3:n),
    alist(mixed, rev(mixed)), alist(1:2, (n - 1):n), alist(2 * (1:(n %/% 2)), 1:(n %/% 2)),
    alist(c(1, 1:(n - 1)), seq_len(n)), alist(c(TRUE, FALSE), seq(1, n, 2)), alist(1:n, 1:2),
    alist(0:2, 1:2), alist(c(1, NA), 2:3), alist(2:(n + 1), 1:n), alist(-(n + 3), 1:n),
    alist(c(-1, 2), 1:2), alist(integer(), 0), alist(c(1.5, 3.9), 2:3), alist(1:3, 1:2),
    alist(c(TRUE, logical(n)), 1), alist(k, k),
    alist(mixed - 1L, mixed), alist(-c(1, 3, 5), -c(2, 4, 6)), alist(step, step + 1)
  ),
  RS = list(
    alist(-1, -rows), alist(-rows, -1), alist(2:rows, 1:(rows - 1)), alist(1, rows), alist(2, 2),
    alist(rows:1, 1:rows), alist(c(2:rows, 1), seq_len(rows)), alist(-2, -1), alist(1:2, 3:4),
    alist(c(3, 1, 4, 2), 1:4), alist(g[, 1] > 0, g[, 1] > 0), alist(1:(rows + 1), 0:rows),
    alist(c(1, NA), 1:2), alist(c(2, 2), 1:2), alist(step, step + 1), alist(-99, -98),
    alist(c(TRUE, logical(rows)), 1), alist(c(TRUE, FALSE), c(TRUE, FALSE)), alist(0, 0)
  ),
  CD = list(
    alist(-1, -columns), alist(1:columns, columns:1), alist(2, 1), alist(2:3, 2:3),
    alist(-2, 2:columns), alist(c(columns, 1:(columns - 1)), 1:columns), alist(c(1, 3), c(3, 1)),
    alist(columns, columns), alist(h[1, ] > 0, h[1, ] > 0), alist(columns + 1, 1)
  ),
  M = alist(
    A > 0, B < 1, is.na(A), !is.na(B), A > 0 & !is.na(A), live, live, which(A > 0), which(live),
    A > 1000, A > mean(B, na.rm = TRUE), flags, k > 2L
  )
)

slice_statements <- alist(
  A[I] <- B[J], A[I] <- A[J], A[I] <- A[I] + A[J], A[I] <- A[I] * 2 - B[J], A[I] <- step,
  A[I] <- sqrt(B[J]^2), A[I] <- k[J], A[] <- B + 1, A[] <- rev(A), A[I] <- A[2], A[I] <- B,
  kept <- A[I] - B[J], kept <- A[I] <- A[J] + 1, k[I] <- k[J], k[I] <- B[J], A <- A[mixed],
  {
    before <- A[J]
    A[I] <- 0
    kept <- before
  },
  {
    B <- A
    A[I] <- A[J] - 1
  },
  P[R, C] <- P[S, D], P[R, C] <- P[R, C] + Q[S, D], P[R, ] <- P[S, ] - P[R, ], P[, C] <- Q[, D] * 2,
  P[R, C] <- step, P[R, C] <- P[R, C] - P[2, 2], P[R, C] <- P[R, 1], P[I] <- A[J], P[] <- Q + P,
  P[-1, -1] <- P[-1, -1] - P[-1, 1] %o% P[1, -1], kept <- t(P[R, C, drop = FALSE]),
  kept <- sum(abs(P[R, C] - Q[S, D])), diag(P) <- step, diag(P) <- diag(Q), P[P > 1] <- Q[P > 1],
  P <- sweep(P, 2, Q[1, ]), P <- aperm(t(Q)), kept <- aperm(array(P, c(2, rows, 3)), c(3, 1, 2)),
  A[M] <- 0, A[M] <- NA, A[M] <- -A[M], A[M] <- A[M] + B[M] * step, A[M] <- floor(sqrt(B[M])),
  A[M] <- is.na(B[M]), k[M] <- k[M] + 1L, k[M] <- B[M], A[M] <- B[I], A[M] <- max(B, na.rm = TRUE),
  A[M] <- A[M] - min(A[M]), kept <- A[M] * 2, kept <- is.na(A[M]), kept <- A[M] + B[live],
  kept <- c(sum(A[M]), length(A[M]), mean(B[M], na.rm = TRUE)),
  kept <- max(k[M]), kept <- rev(A[M]),
  kept <- list(any(A[M] > 1), min(B[M])), live <- A < 2, live <- B > 0 & !is.na(B),
  {
    part <- A[M] * 2
    B[M] <- part + 1
    kept <- part
  },
  {
    part <- log(A[M])
    A[M] <- 1
  },
  total <- total + sum(A, na.rm = TRUE), A <- A - max(A, na.rm = TRUE) + min(B, na.rm = TRUE),
  total <- max(total, sum(A > 0, na.rm = TRUE) / 2), B <- B + total, log[step] <- sum(A > 0),
  total <- floor(sqrt(min(A))), A[1] <- A[n] + total, if (isTRUE(sum(A) > total)) B <- -B,
  {
    top <- max(A)
    A[2] <- 50
    total <- top
  },
  A <- ifelse(B > 0 & !is.na(B), A + 1, B * 2), A[I] <- ifelse(is.na(A[J]), B[J], A[I] - 1),
  A <- ifelse(is.na(A), total, A), kept <- ifelse(is.na(A), sqrt(B), B[J]), k <- ifelse(live, k, 1),
  k <- ifelse(k > 2L, k - 1L, k), A <- c(A[-1], A[1]), A[c(1, n)] <- c(B[2], sum(A > 0)),
  B <- rep(min(A), n), kept <- c(kept, max(A)),
  kept <- var(A, na.rm = TRUE) > 1, stopifnot(step < 3), kept <- log[[step + 1]]
)

fill_slices <- function(statement) {
  pair <- function(names, choices) stats::setNames(as.list(pick(choices)), names)
  variables <- c(
    stats::setNames(sample(alist(u, v)), c("A", "B")),
    stats::setNames(sample(alist(g, h)), c("P", "Q"))
  )
  parts <- c(
    pair(c("I", "J"), slice_parts$IJ), pair(c("R", "S"), slice_parts$RS),
    pair(c("C", "D"), slice_parts$CD), M = pick(slice_parts$M)
  )
  do.call(substitute, list(do.call(substitute, list(statement, parts)), variables))
}

slices_inputs <- function(n, missing) {
  numbers <- function(count) replace(sample(-6:8, count, TRUE) / 2, runif(count) < missing, NA)
  rows <- pick(4:7)
  list(
    x = numbers(n), y = numbers(n), k = sample(n, n, TRUE), m = matrix(numbers(rows * 3L), rows),
    mixed = sample(n), flags = numbers(n) > 0
  )
}

# With `replays`, the turns are many and do not read their number, so a graph may take them.
slices_case <- function(seed, replays = FALSE) {
  withr::local_seed(seed)
  f <- function(x, y, k, m, mixed, flags) NULL
  body(f) <- bquote(splice = TRUE, {
    n <- length(x)
    inner <- 2:(n - 1)
    rows <- nrow(m)
    columns <- ncol(m)
    u <- x * 2
    v <- y
    g <- m + 1
    h <- m
    live <- x < 3
    kept <- NULL
    total <- 0
    log <- numeric(3)
    step <- 2L
    for (turn in seq_len(.(if (replays) 101L else pick(1:3)))) {
      ..(if (replays) list() else alist(step <- turn))
      ..(lapply(sample(slice_statements, pick(1:3), TRUE), fill_slices))
      # Each turn needs the last, so the loop is not a grid.
      u <- u + 0
    }
    list(x, y, m, k, u, v, g, h, kept, total, log)
  })
  environment(f) <- globalenv()
  list(f = f, independent = FALSE, inputs = list(
    slices_inputs(pick(6:9), 0), slices_inputs(pick(c(40L, 131L)), 0.02), slices_inputs(8L, 0.3)
  ))
}

replayed_slices_case <- function(seed) slices_case(seed, replays = TRUE)
