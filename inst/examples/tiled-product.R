# A matrix product in tiles. Each block brings a tile of each factor into shared memory, and the
# end of each nest of gpu_threads() loops is a barrier.
library(cudr)

tiled_product <- function(a, b, size = 8L) {
  out <- matrix(0, nrow(a), ncol(b))
  for (tile_column in gpu_blocks(ceiling(ncol(b) / size))) {
    for (tile_row in gpu_blocks(ceiling(nrow(a) / size))) {
      top <- (tile_row - 1L) * size
      left <- (tile_column - 1L) * size
      tile_a <- gpu_shared(matrix(0, size, size))
      tile_b <- gpu_shared(matrix(0, size, size))
      total <- gpu_shared(matrix(0, size, size))
      for (step in seq_len(ceiling(ncol(a) / size))) {
        done <- (step - 1L) * size
        for (j in gpu_threads(size)) {
          for (i in gpu_threads(size)) {
            in_a <- top + i <= nrow(a) && done + j <= ncol(a)
            in_b <- done + i <= nrow(b) && left + j <= ncol(b)
            tile_a[i, j] <- if (in_a) a[top + i, done + j] else 0
            tile_b[i, j] <- if (in_b) b[done + i, left + j] else 0
          }
        }
        for (j in gpu_threads(size)) {
          for (i in gpu_threads(size)) {
            dot <- total[i, j]
            for (k in seq_len(size)) dot <- dot + tile_a[i, k] * tile_b[k, j]
            total[i, j] <- dot
          }
        }
      }
      for (j in gpu_threads(size)) {
        for (i in gpu_threads(size)) {
          if (top + i <= nrow(a) && left + j <= ncol(b)) out[top + i, left + j] <- total[i, j]
        }
      }
    }
  }
  out
}

set.seed(1)
a <- matrix(runif(30 * 20), 30)
b <- matrix(runif(20 * 25), 20)
result <- gpu_function(tiled_product)(a, b)
stopifnot(identical(result, tiled_product(a, b)), all.equal(result, a %*% b))
print(result[1:3, 1:3])
