# Whole-vector work on resident data. Results are freed at once, as Python's counting does.
need_gpu()
n <- size$vector
x <- runif(n)
y <- runif(n)
on_device <- list(x = gpu_array(x), y = gpu_array(y))

measure_array <- function(work, who, compute, expected) {
  check(compute(), expected)
  record(work, who, best_time(gpu_free(compute()), gpu_sync))
}

expected <- programs$chain(x, y)
chain <- gpu_function(programs$chain)
measure_array("chain", "cudr gpu_function", function() chain(on_device$x, on_device$y), expected)
# The chain moves three vectors' worth of bytes, and a copy two.
copy <- gpu_empty(n, "float64")
record("chain", "copy of as many bytes", 1.5 * best_time(gpu_write(copy, on_device$x), gpu_sync))

loglik <- gpu_function(programs$loglik)
measure(
  "log-likelihood", "cudr gpu_function", loglik(on_device$x, 0.5, 2), programs$loglik(x, 0.5, 2)
)
measure("sum", "cudr array method", sum(on_device$x), sum(x))
measure("max", "cudr array method", max(on_device$x), max(x))
measure_array("cumsum", "cudr array method", function() cumsum(on_device$x), cumsum(x))

x <- matrix(rnorm(size$observations * size$predictors), size$observations)
y <- as.numeric(runif(size$observations) < 0.5)
b <- rnorm(size$predictors, sd = 0.1)
on_device <- list(x = gpu_array(x), y = gpu_array(y))
gradient <- gpu_function(programs$logistic_gradient)
measure(
  "logistic gradient", "cudr gpu_function", gpu_read(gradient(b, on_device$x, on_device$y)),
  programs$logistic_gradient(b, x, y)
)

rm(x, y, expected, copy, on_device)
invisible(gc())
run_python("arrays.py", "vectors")
