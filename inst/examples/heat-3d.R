# Heat in a box: a 3-D stencil, with the bottom face held hot and the other faces insulated.
library(cudr)

heat <- function(u, steps, rate = 0.1) {
  nx <- dim(u)[1L]
  ny <- dim(u)[2L]
  nz <- dim(u)[3L]
  # Each step needs the one before it, so this loop runs on the host. u stays on the device.
  for (step in seq_len(steps)) {
    old <- u
    for (k in 2:(nz - 1L)) {
      for (j in 2:(ny - 1L)) {
        for (i in 2:(nx - 1L)) {
          around <- old[i - 1L, j, k] + old[i + 1L, j, k] + old[i, j - 1L, k] + old[i, j + 1L, k] +
            old[i, j, k - 1L] + old[i, j, k + 1L]
          u[i, j, k] <- old[i, j, k] + rate * (around - 6 * old[i, j, k])
        }
      }
    }
    for (k in seq_len(nz)) {
      for (j in seq_len(ny)) {
        u[1L, j, k] <- u[2L, j, k]
        u[nx, j, k] <- u[nx - 1L, j, k]
      }
    }
    u[, 1L, ] <- u[, 2L, ]
    u[, ny, ] <- u[, ny - 1L, ]
    u[, , nz] <- u[, , nz - 1L]
    u[, , 1L] <- 100
  }
  u
}

box <- array(20, c(16, 12, 10))
result <- gpu_function(heat)(box, steps = 10)
stopifnot(identical(result, heat(box, steps = 10)))
print(round(result[8, 6, ], 1))
