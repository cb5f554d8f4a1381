chain <- function(x, y) 2.5 * x + y * (1 - x) - 0.5 * y * y

loglik <- function(x, mu, s) sum(-0.5 * ((x - mu) / s)^2 - log(s))

logistic_gradient <- function(b, x, y) drop(crossprod(x, y - plogis(drop(x %*% b))))

# The last state of each chain, whose target is the normal with mean 1 and deviation 2.
metropolis <- function(chains, steps) {
  log_density <- function(x) -0.5 * ((x - 1) / 2)^2
  last <- numeric(chains)
  for (k in seq_len(chains)) {
    x <- 0
    for (step in seq_len(steps)) {
      proposal <- x + rnorm(1, 0, 3)
      if (log(runif(1)) < log_density(proposal) - log_density(x)) x <- proposal
    }
    last[k] <- x
  }
  last
}

bootstrap <- function(x, y, times) {
  replicate(times, {
    i <- sample.int(length(x), replace = TRUE)
    cor(x[i], y[i])
  })
}

stencil <- function(u) {
  out <- u
  for (j in 2:(ncol(u) - 1L)) {
    for (i in 2:(nrow(u) - 1L)) {
      out[i, j] <- u[i, j] +
        0.1 * (u[i - 1L, j] + u[i + 1L, j] + u[i, j - 1L] + u[i, j + 1L] - 4 * u[i, j])
    }
  }
  out
}

nbody <- function(x, y, z) {
  ax <- numeric(length(x))
  for (i in seq_along(x)) {
    pull <- 0
    for (j in seq_along(x)) {
      dx <- x[j] - x[i]
      r2 <- dx * dx + (y[j] - y[i])^2 + (z[j] - z[i])^2 + 0.01
      pull <- pull + dx / (r2 * sqrt(r2))
    }
    ax[i] <- pull
  }
  ax
}

edge_loop <- function(q, from, to) {
  res <- numeric(length(q))
  for (e in seq_along(from)) {
    flux <- 0.5 * (q[from[e]] - q[to[e]])
    res[from[e]] <- res[from[e]] + flux
    res[to[e]] <- res[to[e]] - flux
  }
  res
}

mandelbrot <- function(n) {
  counts <- matrix(0L, n, n)
  for (j in seq_len(n)) {
    for (i in seq_len(n)) {
      x <- 0
      y <- 0
      k <- 0L
      while (k < 100L && x * x + y * y < 4) {
        next_x <- x * x - y * y + (3 * i / n - 2)
        y <- 2 * x * y + (3 * j / n - 1.5)
        x <- next_x
        k <- k + 1L
      }
      counts[i, j] <- k
    }
  }
  counts
}

# A mesh whose edges join nearby nodes, as in a renumbered grid.
random_mesh <- function(edges) {
  nodes <- edges %/% 3L
  from <- (seq_len(edges) - 1L) %/% 3L %% nodes + 1L
  list(q = runif(nodes), from = from, to = (from + sample.int(64L, edges, TRUE)) %% nodes + 1L)
}
