# Translated loops on resident data, beside hand-written CUDA, Numba and plain R.
need_gpu()
kernels <- gpu_load("bench/kernels.cu")

translated_and_by_hand <- function(work, f, arguments, by_hand, expected) {
  arguments <- lapply(arguments, gpu_array)
  for (who in c("cudr gpu_function", "hand-written CUDA")) {
    compute <- if (startsWith(who, "cudr")) gpu_function(f) else by_hand
    check(do.call(compute, arguments), expected)
    record(work, who, best_time(gpu_free(do.call(compute, arguments)), gpu_sync))
  }
}

u <- matrix(runif(size$grid^2), size$grid)
translated_and_by_hand("stencil", programs$stencil, list(u), function(u) {
  out <- gpu_empty(dim(u), "float64")
  kernels$stencil(nrow(u), u, out, .threads = dim(u))
  out
}, programs$stencil(u))

bodies <- replicate(3, runif(size$bodies), simplify = FALSE)
pulls <- vapply(seq_len(size$bodies), function(i) {
  apart <- lapply(bodies, function(axis) axis - axis[i])
  sum(apart[[1]] / (apart[[1]]^2 + apart[[2]]^2 + apart[[3]]^2 + 0.01)^1.5)
}, 0)
translated_and_by_hand("n-body", programs$nbody, bodies, function(x, y, z) {
  out <- gpu_empty(length(x), "float64")
  kernels$nbody(length(x), x, y, z, out, .grid = ceiling(length(x) / 128), .block = 128)
  out
}, pulls)

mesh <- programs$random_mesh(size$edges)
translated_and_by_hand("edge loop", programs$edge_loop, mesh, function(q, from, to) {
  out <- gpu_zeros(length(q), "float64")
  kernels$edge_loop(length(from), q, from, to, out, .threads = length(from))
  out
}, do.call(programs$edge_loop, mesh))

# Random results are checked to within six standard errors.
check_mean <- function(values, mean, sd) {
  stopifnot(abs(mean(values) - mean) < 6 * sd / sqrt(length(values)))
}

metropolis <- gpu_function(programs$metropolis)
check_mean(metropolis(size$chains, size$steps), 1, 2)
record("Metropolis", "cudr gpu_function", best_time(metropolis(size$chains, size$steps)))
check_mean(
  measure_reference("Metropolis", "plain R", programs$metropolis(size$chains, size$steps)), 1, 2
)

x <- rnorm(size$sample)
y <- x + rnorm(size$sample)
plain <- measure_reference("bootstrap", "plain R", programs$bootstrap(x, y, size$chains))
bootstrap <- gpu_function(programs$bootstrap)
check_mean(bootstrap(x, y, size$chains), mean(plain), sqrt(2) * stats::sd(plain))
record("bootstrap", "cudr gpu_function", best_time(bootstrap(x, y, size$chains)))

run_python("loops.py")
