# Whole-array programs of the kinds that array benchmarks use. Each is a function and its data.
# read.R supplies `steps`, and the functions that scale the data: long(), wide() and cubic().
set.seed(11)
uniform <- function(rows, columns = rows) matrix(runif(rows * columns), rows, columns)
dominant <- function(n) tcrossprod(uniform(wide(n), n)) / n + diag(2, wide(n))

list(
  five_point_smoothing = list(function(u, steps) {
    inner <- 2:(nrow(u) - 1)
    for (step in seq_len(steps)) {
      u[inner, inner] <- (u[inner, inner] + u[inner - 1, inner] + u[inner + 1, inner] +
        u[inner, inner - 1] + u[inner, inner + 1]) / 5
    }
    u
  }, u = uniform(wide(120))),
  staggered_fields = list(function(ex, ey, h, steps) {
    last_row <- nrow(h)
    last_column <- ncol(h)
    for (step in seq_len(steps)) {
      ey[1, ] <- sin(step)
      ey[-1, ] <- ey[-1, ] - (h[-1, ] - h[-last_row, ]) / 2
      ex[, -1] <- ex[, -1] - (h[, -1] - h[, -last_column]) / 2
      curl <- ex[-last_row, -1] - ex[-last_row, -last_column] +
        ey[-1, -last_column] - ey[-last_row, -last_column]
      h[-last_row, -last_column] <- h[-last_row, -last_column] - 0.6 * curl
    }
    h
  }, ex = uniform(wide(110), wide(130)), ey = uniform(wide(110), wide(130)),
  h = uniform(wide(110), wide(130))),
  two_layer_classifier = list(function(inputs, first, bias, second) {
    hidden <- pmax(sweep(inputs %*% first, 2, bias, "+"), 0)
    max.col(hidden %*% second, ties.method = "first")
  }, inputs = uniform(long(500), 40), first = uniform(40, 30) - 0.5, bias = runif(30),
  second = uniform(30, 10) - 0.5),
  correlations = list(function(x) {
    z <- scale(x)
    crossprod(z) / (nrow(z) - 1)
  }, x = uniform(long(800), 24)),
  elimination = list(function(a, steps) {
    n <- ncol(a)
    for (pivot in seq_len(steps)) {
      rest <- (pivot + 1):n
      a[rest, pivot] <- a[rest, pivot] / a[pivot, pivot]
      a[rest, rest] <- a[rest, rest] - a[rest, pivot] %o% a[pivot, rest]
    }
    a
  }, a = dominant(120)),
  escape_times = list(function(re, im, steps) {
    x <- re * 0
    y <- im * 0
    times <- integer(length(re))
    for (step in seq_len(steps)) {
      inside <- x^2 + y^2 < 4
      times[inside] <- step
      squared <- x[inside]^2 - y[inside]^2
      y[inside] <- 2 * x[inside] * y[inside] + im[inside]
      x[inside] <- squared + re[inside]
    }
    times
  }, re = runif(long(15000), -2, 1), im = runif(long(15000), -1, 1)),
  binned_means = list(function(position, value, bins) {
    edges <- seq(0, 1, length.out = bins + 1)
    bin <- cut(position, edges, labels = FALSE, include.lowest = TRUE)
    as.vector(rowsum(value, bin)) / tabulate(bin, bins)
  }, position = runif(long(15000)), value = rnorm(long(15000)), bins = 16),
  conjugate_directions = list(function(a, b, steps) {
    x <- numeric(length(b))
    residual <- b
    direction <- b
    for (step in seq_len(steps)) {
      image <- drop(a %*% direction)
      stride <- sum(residual^2) / sum(direction * image)
      x <- x + stride * direction
      following <- residual - stride * image
      direction <- following + sum(following^2) / sum(residual^2) * direction
      residual <- following
    }
    x
  }, a = dominant(140) + diag(seq_len(wide(140))), b = runif(wide(140))),
  cells_on_a_torus = list(function(cells, steps) {
    n <- nrow(cells)
    after <- c(2:n, 1)
    before <- c(n, 1:(n - 1))
    for (step in seq_len(steps)) {
      alive <- cells[after, ] + cells[before, ] + cells[, after] + cells[, before] +
        cells[after, after] + cells[after, before] + cells[before, after] + cells[before, before]
      cells[] <- as.integer(alive == 3 | (alive == 2 & cells == 1))
    }
    cells
  }, cells = matrix(rbinom(wide(150)^2, 1, 0.35), wide(150))),
  cleaning = list(function(x) {
    x[x < 0.1] <- 0
    x[is.na(x)] <- mean(x, na.rm = TRUE)
    x[x > 0]
  }, x = replace(runif(long(15000)), c(7, 9000), NA))
)
