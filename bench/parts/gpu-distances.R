# A distance matrix from an R matrix to an R vector, transfers included.
need_gpu()
kernel <- gpu_load("bench/kernels.cu")$distances
x <- matrix(rnorm(size$points * size$dimensions), size$points)

distances <- function(x) {
  out <- gpu_empty(nrow(x) * (nrow(x) - 1) / 2, "float64")
  on.exit(gpu_free(out))
  kernel(x, nrow(x), ncol(x), out, .grid = rep(ceiling(nrow(x) / 64), 2), .block = c(16, 16))
  gpu_read(out)
}

expected <- as.vector(measure_reference("distances", "dist()", dist(x)))
measure("distances", "cudr kernel", distances(x), expected)
