# Each gives R's answer as an R value. test-array-sweep.R tries every function.
answered <- expression(
  length(x), dim(x), names(x), dimnames(x), nrow(x), ncol(x), NROW(x), NCOL(x), rownames(x),
  colnames(x), head(x, 2), tail(x, 2), head(x, -1), rev(x), c(x), c(x, 1, x), rep(x, 2),
  rep_len(x, 9), rep.int(x, 2), seq_along(x), seq(x), unique(x), duplicated(x), anyDuplicated(x),
  anyNA(x), as.vector(x), as.vector(x, "list"), as.vector(x, "character"), as.numeric(x),
  as.integer(x), as.logical(x), as.complex(x), as.character(x), as.list(x), as.matrix(x),
  as.array(x), as.data.frame(x), data.frame(x), data.frame(a = x), matrix(x, 2), array(x, c(1, 6)),
  cbind(x, 1), rbind(0, x), cbind(a = x, x), paste(x), paste0("a", x), format(x), toString(x),
  lapply(x, identity), sapply(x, is.na), vapply(x, is.na, NA), Map(c, x, 1), Reduce(c, x),
  Filter(is.na, x), unlist(x), unname(x), setNames(x, 6:1), append(x, 1), split(x, 1:2), summary(x),
  na.omit(x), ifelse(x, 1, 0), is.numeric(x), is.matrix(x), is.array(x), is.null(x), is.list(x),
  is.character(x), is.function(x), lengths(x), diff(x), all.equal(x, x), is.finite(x),
  is.infinite(x), is.nan(x), nchar(x), union(x, 1), setdiff(x, 1), intersect(x, 1), xtfrm(x),
  ifelse(c(TRUE, FALSE), x, 0), sample(x), factor(x), as.factor(x), table(x),
  as.table(x), sprintf("%s", x[1:2]), cbind(b = x, x), cbind(x, x, deparse.level = 0),
  rbind(x, rev(x), deparse.level = 2), Re(x), Mod(x), Conj(x), det(x), isSymmetric(x),
  rowsum(x, seq_len(NROW(x)) %% 2), na.fail(x), na.exclude(x), as.ts(x), lag(x), window(x, 2),
  time(x), start(x), end(x), cycle(x), diffinv(x), boxplot(x, plot = FALSE),
  barplot(x, plot = FALSE), qqnorm(x, plot.it = FALSE), as.data.frame(x, nm = "a")
)

samples <- list(
  c(2.5, NA, -1, 2.5, Inf, 0),
  c(a = 3L, b = 1L, c = 2L, d = 2L, e = 9L, f = 4L),
  matrix(c(4, 1, 3, 2, 2, 8), 3, dimnames = list(NULL, c("p", "q"))),
  c(TRUE, FALSE, NA, TRUE, TRUE, FALSE),
  matrix(c(4, 1, 1, 3), 2)
)

result_of <- function(call, x) {
  set.seed(1)
  utils::capture.output(result <- value_or_error(eval(call, list(x = x), globalenv())))
  if (inherits(result, "gpu_array")) gpu_read(result) else result
}

test_that("common base functions give R's answer", {
  for (values in samples) {
    x <- gpu_array(values)
    for (call in answered) {
      expect_same(result_of(call, x), result_of(call, values), info = deparse1(call))
    }
    expect_mapequal(attributes(x), attributes(gpu_array(values)))
  }
})

test_that("image() and contour() draw an array as they do its values", {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  drawn <- function(draw, x) {
    draw(x)
    lapply(grDevices::recordPlot()[[1L]], function(step) step[[2L]][-1L])
  }
  for (draw in c(image, contour)) {
    expect_equal(drawn(draw, gpu_array(volcano)), drawn(draw, volcano))
  }
})

test_that("coercing 64-bit integers never exposes their bits", {
  skip_if_not_installed("bit64")
  x <- gpu_array(c(5, NA), "int64")
  expect_identical(as.numeric(x), c(5, NA))
  expect_identical(as.vector(x, "double"), c(5, NA))
  expect_identical(as.complex(x)[1], 5 + 0i)
  expect_s3_class(as.vector(x), "integer64")
  expect_identical(sapply(x, as.double), c(5, NA))
  expect_s3_class(x, "integer64")
  expect_identical(paste(x), c("5", "NA"))
})

test_that("print() and str() show the type, the shape and the first values", {
  expect_identical(
    utils::capture.output(gpu_array(c(1.5, NA), "float32")),
    c("<gpu_array float32 [2] on device 0>", "[1] 1.5  NA")
  )
  lines <- utils::capture.output(print(gpu_zeros(c(100, 200), "int8", "pinned")))
  expect_identical(lines[1], "<gpu_array int8 [100 x 200] on device 0, pinned>")
  expect_identical(lines[2:22], utils::capture.output(matrix(0L, 20, 10)))
  expect_identical(lines[23], "... and 19,800 more")
  expect_output(str(list(a = gpu_array(1:9))), "a: <gpu_array int32 [9] on device 0> 1 2 3 4 5 ...",
    fixed = TRUE
  )
  expect_output(print(gpu_zeros(c(2, 2, 3, 0))), "2 x 2 x 3 x 0")
})

test_that("print(), head() and str() fetch only what they show", {
  skip_if_not_installed("bit64")
  x <- gpu_array(c(1:100, 2^63), "uint64")
  expect_error(gpu_read(x), class = "cudr_range_error")
  expect_output(print(x), "and 1 more")
  expect_output(str(x), "1 2 3 4 5 ...", fixed = TRUE)
  expect_identical(as.integer(head(x)), 1:6)
})

test_that("subset() finds the caller's variables in `select`", {
  picked <- function(values, x) subset(values, c(TRUE, FALSE, TRUE), select = x)
  expect_identical(picked(gpu_array(samples[[3L]]), 2), picked(samples[[3L]], 2))
})
