# Six loops of differing kinds, written with short vectors and helpers. kernels.cu has each by hand.
# `make(n)` gives the arguments, and `by_hand(launch, ...)` runs that `kernel` on them.

pressure <- function(q) 0.4 * (q[4] - 0.5 * sum(q[2:3]^2) / q[1])

euler_flux <- function(q, normal) {
  speed <- sum(q[2:3] * normal) / q[1]
  p <- pressure(q)
  q * speed + p * c(0, normal, speed)
}

wave_speed <- function(q, normal) abs(sum(q[2:3] * normal) / q[1]) + sqrt(1.4 * pressure(q) / q[1])

lorenz <- function(y, rho) {
  c(10 * (y[2] - y[1]), y[1] * (rho - y[3]) - y[2], y[1] * y[2] - 2.5 * y[3])
}

loops <- list(
  "finite-volume flux" = list(
    f = function(q, edges, normals) {
      residual <- matrix(0, nrow(q), ncol(q))
      for (e in seq_len(ncol(edges))) {
        a <- edges[1, e]
        b <- edges[2, e]
        n <- normals[, e]
        fastest <- max(wave_speed(q[, a], n), wave_speed(q[, b], n))
        flux <- 0.5 * (euler_flux(q[, a], n) + euler_flux(q[, b], n) - fastest * (q[, b] - q[, a]))
        residual[, a] <- residual[, a] - flux
        residual[, b] <- residual[, b] + flux
      }
      residual
    },
    make = function(n) {
      angle <- runif(2 * n, 0, 2 * pi)
      from <- rep(seq_len(n), each = 2)
      list(
        rbind(runif(n, 1, 2), runif(n), runif(n), runif(n, 3, 4)),
        rbind(from, (from + c(0L, 99L)) %% n + 1L, deparse.level = 0), rbind(cos(angle), sin(angle))
      )
    },
    kernel = "flux",
    by_hand = function(launch, q, edges, normals) {
      out <- gpu_zeros(dim(q), "float64")
      launch(ncol(edges), q, edges, normals, out, .threads = ncol(edges))
      out
    }
  ),
  "forces from neighbours" = list(
    f = function(x, near) {
      force <- matrix(0, 3, ncol(x))
      for (i in seq_len(ncol(x))) {
        total <- c(0, 0, 0)
        for (j in near[, i]) {
          apart <- x[, i] - x[, j]
          inverse <- 1 / (sum(apart^2) + 0.5)
          sixth <- inverse * inverse * inverse
          total <- total + 24 * inverse * sixth * (2 * sixth - 1) * apart
        }
        force[, i] <- total
      }
      force
    },
    make = function(n) list(matrix(runif(3 * n), 3), outer(1:20, 1:n, "+") %% n + 1L),
    kernel = "forces",
    by_hand = function(launch, x, near) {
      out <- gpu_empty(dim(x), "float64")
      launch(ncol(x), nrow(near), x, near, out, .threads = ncol(x))
      out
    }
  ),
  "Runge-Kutta ensemble" = list(
    f = function(start, rho, steps, h) {
      for (i in seq_along(rho)) {
        y <- start[, i]
        for (step in seq_len(steps)) {
          k1 <- lorenz(y, rho[i])
          k2 <- lorenz(y + h / 2 * k1, rho[i])
          k3 <- lorenz(y + h / 2 * k2, rho[i])
          k4 <- lorenz(y + h * k3, rho[i])
          y <- y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        }
        start[, i] <- y
      }
      start
    },
    make = function(n) list(matrix(runif(3 * n), 3), runif(n, 10, 30), 50L, 0.01),
    kernel = "runge_kutta",
    by_hand = function(launch, start, rho, steps, h) {
      out <- gpu_empty(dim(start), "float64")
      launch(length(rho), steps, h, start, rho, out, .threads = length(rho))
      out
    }
  ),
  "sparse product" = list(
    f = function(starts, columns, values, x) {
      y <- numeric(length(starts) - 1)
      for (i in seq_along(y)) {
        total <- 0
        for (k in starts[i]:(starts[i + 1] - 1)) total <- total + values[k] * x[columns[k]]
        y[i] <- total
      }
      y
    },
    make = function(n) {
      starts <- cumsum(c(1L, sample(15L, n, replace = TRUE)))
      entries <- starts[n + 1] - 1
      list(starts, sample(n, entries, replace = TRUE), runif(entries), runif(n))
    },
    kernel = "sparse_product",
    by_hand = function(launch, starts, columns, values, x) {
      out <- gpu_empty(length(x), "float64")
      launch(length(x), starts, columns, values, x, out, .threads = length(x))
      out
    }
  ),
  "Kalman filters" = list(
    f = function(y, transition, noise) {
      vapply(seq_len(nrow(y)), function(i) {
        m <- c(0, 0)
        p <- diag(2)
        loss <- 0
        for (t in seq_len(ncol(y))) {
          m <- drop(transition %*% m)
          p <- transition %*% p %*% t(transition) + diag(noise, 2)
          variance <- p[1, 1] + 1
          gain <- p[, 1] / variance
          error <- y[i, t] - m[1]
          m <- m + gain * error
          p <- p - outer(gain, p[1, ])
          loss <- loss + error^2 / variance
        }
        loss
      }, 0)
    },
    make = function(n) list(matrix(rnorm(30 * n), n), matrix(c(0.9, 0.1, 0.3, 0.8), 2), 0.2),
    kernel = "kalman",
    by_hand = function(launch, y, transition, noise) {
      out <- gpu_empty(nrow(y), "float64")
      launch(nrow(y), ncol(y), y, transition, noise, out, .threads = nrow(y))
      out
    }
  ),
  "image gradient" = list(
    f = function(image, weights) {
      out <- matrix(0, nrow(image), ncol(image))
      for (j in 2:(ncol(image) - 1)) {
        for (i in 2:(nrow(image) - 1)) {
          patch <- image[i + -1:1, j + -1:1]
          out[i, j] <- sqrt(sum(patch * weights)^2 + sum(patch * t(weights))^2)
        }
      }
      out
    },
    make = function(n) {
      side <- ceiling(sqrt(n))
      list(matrix(runif(side^2), side), outer(c(1, 2, 1), -1:1))
    },
    kernel = "gradient",
    by_hand = function(launch, image, weights) {
      out <- gpu_zeros(dim(image), "float64")
      launch(nrow(image), ncol(image), image, weights, out, .threads = dim(image))
      out
    }
  )
)
