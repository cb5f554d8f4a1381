# Lloyd's algorithm. Each block keeps the centres and its own running sums in shared memory.
library(cudr)

nearest <- function(point, centres) {
  best <- Inf
  at <- 0L
  for (j in seq_len(ncol(centres))) {
    distance <- sum((point - centres[, j])^2)
    if (distance < best) {
      best <- distance
      at <- j
    }
  }
  at
}

# Points and centres are columns.
k_means <- function(points, centres, rounds, width = 128L) {
  n <- ncol(points)
  k <- ncol(centres)
  cluster <- integer(n)
  for (round in seq_len(rounds)) {
    sums <- matrix(0, nrow(points), k)
    sizes <- integer(k)
    for (b in gpu_blocks(ceiling(n / width))) {
      near <- gpu_shared(centres)
      block_sums <- gpu_shared(matrix(0, nrow(points), k))
      block_sizes <- gpu_shared(integer(k))
      for (t in gpu_threads(width)) {
        i <- (b - 1L) * width + t
        if (i > n) next
        j <- nearest(points[, i], near)
        cluster[i] <- j
        block_sums[, j] <- block_sums[, j] + points[, i]
        block_sizes[j] <- block_sizes[j] + 1L
      }
      for (j in gpu_threads(k)) {
        sums[, j] <- sums[, j] + block_sums[, j]
        sizes[j] <- sizes[j] + block_sizes[j]
      }
    }
    for (j in seq_len(k)) if (sizes[j] > 0L) centres[, j] <- sums[, j] / sizes[j]
  }
  list(centres = centres, cluster = cluster, sizes = sizes)
}

set.seed(1)
points <- matrix(rnorm(3 * 1000), 3) + rep(sample(c(-4, 0, 4), 1000, replace = TRUE), each = 3)
result <- gpu_function(k_means)(points, points[, 1:3], rounds = 5)
stopifnot(all.equal(result, k_means(points, points[, 1:3], rounds = 5), tolerance = 1e-12))
print(round(result$centres, 2))
