# A race may give the right answer by luck, so these check the proof itself against enumeration.
skip_without_nvrtc()

nest_with <- function(written, read) {
  f <- function(out, n, m, a, b, c, d, e, g) NULL
  body(f) <- bquote({
    for (j in seq_len(m)) for (i in seq_len(n)) out[.(written)] <- out[.(read)] * 2 + i
    out
  })
  f
}

# Whether two iterations that differ in `by` touch one element, which one of them writes.
has_conflict <- function(written, read, values, by) {
  steps <- expand.grid(i = seq_len(values$n), j = seq_len(values$m))
  writes <- eval(written, c(steps, values))
  reads <- eval(read, c(steps, values))
  owner <- interaction(steps[by])
  any((outer(writes, writes, "==") | outer(writes, reads, "==")) & outer(owner, owner, "!="))
}

test_that("no grid is launched over iterations that meet", {
  withr::local_seed(1)
  shapes <- list(
    alist(200L + a * i + b * j + c, 200L + d * i + e * j + g),
    alist(200L + a * i + b * j + c, 200L + a * i + b * j + g),
    alist(200L + (i + n * j) %% (abs(a) + 1L) + b * ((i + n * j) %/% (abs(a) + 1L)), 1L + 0L * i),
    alist(200L + (a * a * i + j) %% (abs(b) + 8L), 100L + i)
  )
  grids <- 0
  for (shape in shapes) {
    f <- gpu_function(nest_with(shape[[1L]], shape[[2L]]))
    for (case in 1:150) {
      values <- stats::setNames(as.list(c(sample(4L, 2L, TRUE), sample(-6:6, 6L, TRUE))),
                                c("n", "m", "a", "b", "c", "d", "e", "g"))
      arguments <- c(list(as.double(1:400)), values)
      run <- tryCatch(do.call(gpu_explain, c(f, arguments)), cudr_translate_error = identity)
      if (inherits(run, "error")) next
      expect_identical(run$value, do.call(attr(f, "original"), arguments))
      if (run$steps$where[[1L]] != "device") next
      by <- if (grepl(" x ", run$steps$why[[1L]])) c("i", "j") else "j"
      expect_false(has_conflict(shape[[1L]], shape[[2L]], values, by), label = toString(values))
      grids <- grids + 1
    }
  }
  expect_gt(grids, 250)
})
