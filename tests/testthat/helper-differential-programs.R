# Random R programs and inputs for the differential test.
#
# Every program is a function(x, y, k, b, p, m, s, j): x and y are doubles, k integers, b logicals
# and p valid subscripts, all of one length; m is a matrix; s and j are a double and an integer.
# Conditions and subscripts use exact operations only, so rounding cannot change a program's path.

pick <- function(choices) choices[[sample.int(length(choices), 1L)]]

# Templates of expressions. D, I and L stand for a random double, integer and logical expression,
# and N for either kind of number.
elementwise_templates <- list(
  D = alist(
    D + N, N - D, D * N, N / N, -D, abs(D), sqrt(abs(N)), N^2, floor(D), ceiling(D), trunc(D),
    round(D), sign(D), as.numeric(I), pmin(D, N), pmax(N, D), pmax(D, N, na.rm = TRUE),
    I %% 2.5, I %/% 0.5, L * D, (D)
  ),
  I = alist(I + I, I - I, I * I, I %% I, I %/% I, -I, abs(I), L + L, as.integer(L), pmin(I, I)),
  L = alist(
    N < N, N >= N, N == N, N != N, is.na(N), is.finite(N), !L, L & L, L | L, xor(L, L),
    as.logical(N)
  )
)

scalar_templates <- list(
  D = c(elementwise_templates$D, alist(max(D, N), min(N, D), if (SURE) D else D, blend(D, N))),
  I = c(elementwise_templates$I, alist(max(I, I), if (SURE) I else I, as.integer(D))),
  L = c(elementwise_templates$L, alist(L && L, L || L))
)

# Results that are compared with a tolerance, and so may only come last.
rounded_templates <- alist(
  exp(D), log(abs(N)), sqrt(N), log1p(D), atan(N), tanh(D), abs(N)^0.5, I^3, ifelse(L, D, D)
)

constants <- list(
  D = alist(0, 1, -1.5, 0.1, 2, s, s), I = alist(0L, 1L, 2L, -3L, 7L, j), L = alist(TRUE, FALSE)
)

leaves_at <- function(at) {
  list(D = list(bquote(x[.(at)]), bquote(y[.(at)])), I = list(bquote(k[.(at)])),
       L = list(bquote(b[.(at)])))
}

vector_scope <- list(templates = elementwise_templates, leaves = lapply(leaves_at(1L), function(e) {
  lapply(e, `[[`, 2L)
}))
loop_scope <- list(templates = scalar_templates, leaves = leaves_at(quote(i)))
loop_scope$leaves$I <- c(loop_scope$leaves$I, alist(i, p[i]))
loop_scope$leaves$D <- c(loop_scope$leaves$D, alist(x[p[i]]))
matrix_scope <- list(templates = scalar_templates, leaves = list(
  D = alist(m[row, col], m[row, 1L], m[nrow(m) + 1L - row, col]), I = alist(row, col),
  L = alist(row > col)
))

random_r_expression <- function(type, scope, depth) {
  if (type == "N") type <- pick(c("D", "I"))
  if (depth > 0L && runif(1L) < 0.8) {
    return(fill_template(pick(scope$templates[[type]]), scope, depth - 1L))
  }
  pick(if (runif(1L) < 0.8) scope$leaves[[type]] else constants[[type]])
}

# Besides D, I, L and N: SURE is a condition that is never NA, and ANY a result of any type.
fill_template <- function(template, scope, depth = 2L) {
  if (is.call(template)) {
    template[-1L] <- lapply(template[-1L], fill_template, scope, depth)
    return(template)
  }
  if (!is.name(template)) return(template)
  switch(as.character(template),
    D = , I = , L = , N = random_r_expression(as.character(template), scope, depth),
    SURE = bquote(holds(.(random_r_expression("L", scope, depth)))),
    ANY = fill_template(pick(c(alist(D, D, I, L), pick(rounded_templates))), scope, depth),
    template
  )
}

program_helpers <- list2env(parent = baseenv(), list(
  holds = function(test) !is.na(test) && test,
  blend = function(a, b = 1) {
    if (is.na(a)) return(0)
    a - b / 2
  }
))
for (name in ls(program_helpers)) environment(program_helpers[[name]]) <- program_helpers

# Reordered sums of terms of both signs have no relative tolerance, so these sum magnitudes.
vector_programs <- alist(
  ANY, ANY, ANY, list(ANY, ANY), sum(abs(D)), sum(abs(D), na.rm = TRUE), sum(L), sum(I %% 100L),
  mean(abs(N)), mean(L, na.rm = TRUE), max(N), min(N, na.rm = TRUE), any(L), all(L),
  all(L, na.rm = TRUE), which(L), which.max(N), which.min(N), cumsum(I), cummax(N), sort(N),
  order(N), x[x > D], y[p], x[b], {
    u <- D
    v <- N
    u * v + u
  }, {
    top <- max(N)
    x - top
  }
)

# Each part is the start, the step and the result of one job. A loop does one to three at once.
independent_parts <- list(
  alist(o1 <- numeric(length(x)), o1[i] <- D, o1),
  alist(o2 <- integer(length(x)), o2[i] <- I, o2),
  alist(o3 <- logical(length(x)), o3[i] <- L, o3),
  alist(o4 <- integer(length(x)), o4[i] <- ANY, o4),
  alist(o5 <- y, if (SURE) o5[i] <- o5[i] + N, o5),
  alist(o6 <- y, if (L) o6[i] <- D else o6[i] <- N, o6),
  alist(o7 <- y, o7[length(x) + 1L - i] <- D, o7),
  alist(o8 <- numeric(2L * length(x)), {
    o8[2L * i - 1L] <- D
    o8[2L * i] <- N
  }, o8),
  alist(o9 <- y, {
    t1 <- D
    for (q in 1:3) t1 <- t1 * 0.5 + N
    o9[i] <- t1
  }, o9),
  alist(o10 <- k, {
    t2 <- 0L
    while (t2 < p[i]) {
      t2 <- t2 + 2L
      if (SURE) break
    }
    o10[i] <- t2
  }, o10),
  alist(o11 <- y, {
    t3 <- c(D, D, N)
    o11[i] <- max(t3 * 2) - t3[2L]
  }, o11),
  alist(r1 <- 0, r1 <- r1 + abs(D), r1),
  alist(r2 <- 0, if (SURE) r2 <- r2 - abs(N), r2),
  alist(r3 <- 0L, if (SURE) r3 <- r3 + 1L, r3),
  alist(r4 <- 0L, r4 <- r4 + I, r4),
  alist(r5 <- -Inf, r5 <- max(r5, N), r5),
  alist(r6 <- 100L, r6 <- min(I, r6), r6),
  alist(r7 <- TRUE, r7 <- r7 && L, r7),
  alist(r8 <- FALSE, r8 <- r8 | L, r8),
  alist(r9 <- 1, r9 <- r9 * (1 + sign(D) / 4), r9),
  alist({
    best <- Inf
    at <- 0L
  }, {
    t4 <- D
    if (!is.na(t4)) {
      if (t4 < best) {
        best <- t4
        at <- i
      }
    }
  }, list(best, at)),
  alist(h1 <- numeric(length(x)), h1[p[i]] <- h1[p[i]] + abs(D), h1),
  alist(h2 <- integer(length(x)), if (SURE) h2[p[i]] <- h2[p[i]] + 1L, h2),
  alist(a1 <- integer(), if (SURE) a1 <- c(a1, i), a1),
  alist(a2 <- numeric(), if (SURE) a2 <- c(a2, D), a2),
  alist(NULL, if (SURE) next, NULL),
  alist(NULL, if (holds(N == 7L)) stop("found a seven"), NULL)
)

dependent_parts <- list(
  alist(d1 <- y, if (i > 1L) d1[i] <- d1[i - 1L] + N, d1),
  alist(d2 <- y, if (i < length(x)) d2[i] <- d2[i + 1L] * N, d2),
  alist(d3 <- y, d3[p[i]] <- D, d3),
  alist(d4 <- y, d4[i] <- d4[p[i]] + 1, d4),
  alist(d5 <- y, d5[length(x) + 1L - i] <- d5[i] - N, d5),
  alist(d6 <- y, d6[1L] <- D, d6),
  alist(d7 <- y, d7[(i + 1L) %/% 2L] <- D, d7),
  alist(c1 <- 1, c1 <- c1 * 0.5 + N, c1),
  alist(c2 <- 0, c2 <- N - c2, c2),
  alist(c3 <- 0, if (SURE) c3 <- D, c3),
  alist({
    c4 <- 0
    d8 <- y
  }, {
    c4 <- c4 + N
    d8[i] <- c4
  }, d8),
  alist({
    c5 <- 0
    d9 <- y
  }, {
    d9[i] <- c5
    c5 <- D
  }, d9),
  alist({
    c6 <- 0
    d10 <- y
  }, {
    if (SURE) c6 <- D
    d10[i] <- c6
  }, d10),
  alist(c7 <- 0L, if (c7 < 3L) c7 <- c7 + 1L, c7),
  alist(c8 <- 0, c8 <- max(c8, N) + 1, c8),
  alist(h3 <- numeric(length(x)), h3[p[i]] <- h3[p[i]] * 2 + i, h3),
  alist(a3 <- integer(), a3 <- c(i, a3), a3),
  alist(a4 <- integer(), a4 <- c(a4, length(a4)), a4),
  alist(NULL, if (SURE) break, NULL)
)

independent_cells <- alist(
  out[row, col] <- ANY, out[row, col] <- out[row, col] + N, if (SURE) out[row, col] <- D,
  out[nrow(m) + 1L - row, col] <- D, if (row > 1L) out[row, col] <- m[row - 1L, col] - N
)

dependent_cells <- alist(
  if (row > 1L) out[row, col] <- out[row - 1L, col] + N,
  if (col > 1L) out[row, col] <- out[row, col - 1L] * N,
  if (row > 1L && col > 1L) out[row, col] <- out[row - 1L, col] - out[row, col - 1L],
  if (row > 1L && col < ncol(m)) out[row, col] <- out[row - 1L, col + 1L] + N,
  out[row, 1L] <- D, out[row, col] <- out[nrow(m) + 1L - row, col] + 1
)

loop_ranges <- alist(seq_along(x), seq_along(x), seq_along(x), seq_len(length(x)),
                     seq_len(length(x) %/% 2L), seq_along(p), 1:length(x)) # nolint: seq_linter.

loop_program <- function(independent) {
  parts <- sample(independent_parts, pick(1:3) - !independent)
  if (!independent) parts <- sample(c(parts, sample(dependent_parts, 1L)))
  steps <- lapply(parts, function(part) fill_template(part[[2L]], loop_scope))
  bquote(splice = TRUE, {
    ..(Filter(Negate(is.null), lapply(parts, `[[`, 1L)))
    for (i in .(pick(loop_ranges))) {
      ..(steps)
    }
    list(s, ..(Filter(Negate(is.null), lapply(parts, `[[`, 3L))))
  })
}

nest_program <- function(independent) {
  cell <- fill_template(pick(if (independent) independent_cells else dependent_cells), matrix_scope)
  bquote({
    out <- m
    .(pick(list(
      bquote(for (col in seq_len(ncol(m))) for (row in seq_len(nrow(m))) .(cell)),
      bquote(for (row in seq_len(nrow(m))) for (col in seq_len(ncol(m))) .(cell))
    )))
    out
  })
}

apply_program <- function() {
  fill_template(scope = loop_scope, pick(list(
    bquote(vapply(seq_along(x), .(call("function", formals(function(i) NULL),
                                       fill_template(quote(D), loop_scope))), numeric(1L))),
    bquote(sapply(seq_along(x), .(call("function", formals(function(i) NULL),
                                       fill_template(quote(ANY), loop_scope)))))
  )))
}

random_program <- function() {
  kind <- pick(rep(c("vector", "loop", "nest", "apply"), c(5L, 11L, 3L, 1L)))
  independent <- kind %in% c("vector", "apply") || runif(1L) < 0.7
  f <- function(x, y, k, b, p, m, s, j) NULL
  body(f) <- switch(kind,
    vector = fill_template(pick(vector_programs), vector_scope, 3L),
    loop = loop_program(independent),
    nest = nest_program(independent),
    apply = apply_program()
  )
  environment(f) <- program_helpers
  list(f = f, independent = independent)
}

# `odd` is the share of values that are missing, infinite or extreme.
program_inputs <- function(n, odd) {
  draw <- function(count, usual, unusual) {
    values <- sample(usual, count, replace = TRUE)
    chosen <- runif(count) < odd
    values[chosen] <- sample(unusual, sum(chosen), replace = TRUE)
    values
  }
  top <- .Machine$integer.max
  doubles <- function(count) draw(count, c(-40:40 / 8, 0.1, pi), c(NA, NaN, Inf, -Inf, 0, 1e9))
  integers <- function(count) draw(count, -6:6, c(NA, top, -top, 46341L, 7L))
  dim <- c(min(n, pick(1:9)), pick(1:5))
  list(
    x = doubles(n), y = doubles(n), k = integers(n), b = draw(n, c(TRUE, FALSE), c(NA, NA)),
    p = sample.int(n, replace = TRUE), m = array(doubles(prod(dim)), dim), s = doubles(1L),
    j = integers(1L)
  )
}
