# One step of the Euler equations on an unstructured mesh. A cell has four unknowns (density, two
# momenta and energy), and each edge adds its flux to one cell and takes it from the other.
library(cudr)

heat_ratio <- 1.4

pressure <- function(q) (heat_ratio - 1) * (q[4L] - (q[2L]^2 + q[3L]^2) / (2 * q[1L]))

normal_flux <- function(q, normal) {
  p <- pressure(q)
  speed <- (q[2L] * normal[1L] + q[3L] * normal[2L]) / q[1L]
  speed * q + p * c(0, normal[1L], normal[2L], speed)
}

euler_step <- function(q, mesh, dt, viscosity = 1.5) {
  residual <- matrix(0, 4L, ncol(q))
  for (e in seq_along(mesh$left)) {
    a <- mesh$left[e]
    b <- mesh$right[e]
    qa <- q[, a]
    qb <- q[, b]
    normal <- mesh$normal[, e]
    flux <- (normal_flux(qa, normal) + normal_flux(qb, normal) - viscosity * (qb - qa)) / 2
    residual[, a] <- residual[, a] + flux
    residual[, b] <- residual[, b] - flux
  }
  squares <- 0
  for (cell in seq_len(ncol(q))) {
    change <- dt * residual[, cell] / mesh$area[cell]
    q[, cell] <- q[, cell] - change
    squares <- squares + sum(change^2)
  }
  list(q = q, rms = sqrt(squares / ncol(q)))
}

# Squares on a torus, as a list of edges.
torus <- function(side) {
  cell <- matrix(seq_len(side^2), side)
  following <- c(2:side, 1L)
  list(
    left = c(cell, cell), right = c(cell[following, ], cell[, following]),
    normal = cbind(matrix(c(1, 0), 2L, side^2), matrix(c(0, 1), 2L, side^2)),
    area = rep(1, side^2)
  )
}

mesh <- torus(12L)
q <- rbind(1 + 0.2 * sin(seq_len(144)), 0.3, 0.1, 2.5)
result <- gpu_function(euler_step)(q, mesh, dt = 0.1)
stopifnot(all.equal(result, euler_step(q, mesh, dt = 0.1), tolerance = 1e-12))
print(result$rms)
