# Simulations, beside Numba and plain R.
need_gpu()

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

run_python("loops.py", "samplers")
