# Bodies under gravity. Each body is a thread, which sums the pull of all the others; the steps
# between are whole-vector code.
library(cudr)

accelerations <- function(position, mass, softening = 0.01) {
  result <- matrix(0, 3L, length(mass))
  for (i in seq_along(mass)) {
    pull <- c(0, 0, 0)
    for (j in seq_along(mass)) {
      if (j == i) next
      gap <- position[1:3, j] - position[1:3, i]
      square <- gap[1L]^2 + gap[2L]^2 + gap[3L]^2 + softening
      pull <- pull + gap * (mass[j] / (square * sqrt(square)))
    }
    result[, i] <- pull
  }
  result
}

simulate_bodies <- function(position, velocity, mass, steps, dt = 0.01) {
  for (step in seq_len(steps)) {
    velocity <- velocity + dt * accelerations(position, mass)
    position <- position + dt * velocity
  }
  list(position = position, energy = sum(mass * colSums(velocity^2)) / 2)
}

set.seed(1)
n <- 60
position <- matrix(rnorm(3 * n), 3)
mass <- runif(n) / n
result <- gpu_function(simulate_bodies)(position, 0 * position, mass, steps = 5)
stopifnot(all.equal(result, simulate_bodies(position, 0 * position, mass, 5), tolerance = 1e-12))
print(result$energy)
