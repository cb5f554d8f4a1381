# Factorizations and Fourier transforms of resident square matrices, beside CuPy. R would take
# minutes over the large ones, so each result is checked by what it does to a random vector.
need_gpu()

cholesky <- gpu_function(function(a) chol(a), strict = TRUE)
solution <- gpu_function(function(a, b) solve(a, b), strict = TRUE)
singular <- gpu_function(function(a) svd(a), strict = TRUE)
fourier <- gpu_function(function(a) fft(a), strict = TRUE)

orders <- size$least_order * 2^(0:size$doublings)
for (n in orders) {
  a <- matrix(rnorm(n * n), n)
  positive <- a + t(a) + diag(4 * sqrt(n), n)
  b <- rnorm(n)
  arrays <- as_arrays(list(a = a, positive = positive, b = b))
  time <- function(work, compute, verify) {
    measure_call(label(work, n), "cudr gpu_function", compute, function(x) verify(on_host(x)))
  }
  time("Cholesky", function() cholesky(arrays$positive), function(root) {
    check(crossprod(root, root %*% b), positive %*% b)
  })
  time("solve", function() solution(arrays$a, arrays$b), function(x) check(drop(a %*% x), b, 1e-7))
  time("SVD", function() singular(arrays$a), function(s) {
    check(s$u %*% (s$d * crossprod(s$v, b)), a %*% b)
    check(c(crossprod(s$u, s$u %*% b), crossprod(s$v, s$v %*% b)), c(b, b))
  })
  time("FFT", function() fourier(arrays$a), function(z) {
    check(drop(z %*% b), fft(drop(a %*% fft(b))))
  })
  free_arrays(arrays)
}
invisible(gc())
gpu_sync()
run_python("linear_algebra.py", orders)
