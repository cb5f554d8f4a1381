# Jacobi iteration for a sparse system whose off-diagonal entries are a list of edges. An edge
# adds to its row through an index map, so those increments are atomic.
library(cudr)

jacobi <- function(row, column, weight, diagonal, rhs, tolerance = 1e-8) {
  u <- numeric(length(rhs))
  sweeps <- 0L
  repeat {
    neighbours <- numeric(length(rhs))
    for (e in seq_along(row)) {
      neighbours[row[e]] <- neighbours[row[e]] + weight[e] * u[column[e]]
    }
    change <- 0
    for (i in seq_along(u)) {
      updated <- (rhs[i] - neighbours[i]) / diagonal[i]
      change <- max(change, abs(updated - u[i]))
      u[i] <- updated
    }
    sweeps <- sweeps + 1L
    if (change < tolerance) break
  }
  list(u = u, sweeps = sweeps)
}

# A ring in which each node is also joined to the seventh after it.
n <- 200L
node <- seq_len(n)
row <- rep(node, 3L)
column <- (c(node, node - 2L, node + 6L) %% n) + 1L
weight <- rep(-1, length(row))
rhs <- sin(node)

result <- gpu_function(jacobi)(row, column, weight, rep(5, n), rhs)
stopifnot(all.equal(result, jacobi(row, column, weight, rep(5, n), rhs), tolerance = 1e-12))
print(result$sweeps)
