bits_of <- function(x) {
  readBin(gpu_read(x, raw = TRUE), "integer", length(x), size = 2, signed = FALSE)
}

# The value of each non-negative finite pattern of a 16-bit float, by IEEE 754's definition.
short_floats <- function(fraction_bits) {
  bias <- 2^(14 - fraction_bits) - 1
  pattern <- 0:((2 * bias + 1) * 2^fraction_bits - 1)
  exponent <- pattern %/% 2^fraction_bits
  (pattern %% 2^fraction_bits / 2^fraction_bits + (exponent > 0)) * 2^(pmax(exponent, 1) - bias)
}

test_that("every type survives a round trip at many lengths", {
  set.seed(1)
  for (type in readable_types()) {
    for (n in c(0, 1, 63, 64, 1000, 70001)) {
      values <- random_values(type, n)
      x <- gpu_array(values, type)
      expect_identical(gpu_type(x), type)
      expect_same(gpu_read(x), values, info = paste(type, n))
    }
  }
})

test_that("the default type loses nothing", {
  values <- list(float64 = pi, int32 = 1L, logical = NA, complex128 = 1i, uint8 = as.raw(255))
  expect_identical(unname(vapply(values, function(x) gpu_type(gpu_array(x)), "")), names(values))
  expect_identical(gpu_read(gpu_array(pi)), pi)
  expect_identical(as.raw(gpu_array(as.raw(0:255))), as.raw(0:255))
})

test_that("NA and NaN are kept apart, or refused", {
  for (type in names(float_digits)) {
    back <- gpu_read(gpu_array(c(NA, NaN, NA_real_ + 1, -NaN), type))
    expect_identical(is.nan(back), c(FALSE, TRUE, FALSE, TRUE))
    expect_true(all(is.na(back)))
  }
  for (type in c(names(whole_ranges), "bool", "logical")) {
    expect_error(gpu_array(c(1, NaN), type), "Element 2 of `x` is NaN", class = "cudr_range_error")
  }
  for (type in types_without_na) {
    for (missing in list(NA, NA_integer_, NA_real_)) {
      expect_error(gpu_array(missing, type), "is NA, but", class = "cudr_range_error")
    }
  }
})

test_that("CUDA's canonical NaN is not read as NA", {
  as_type <- function(bytes, type) gpu_read(gpu_wrap(gpu_array(as.raw(bytes)), 1, type))
  expect_true(is.nan(as_type(c(255, 255, 255, 127), "float32")))
  expect_true(is.nan(as_type(c(255, 127), "float16")))
  expect_true(is.nan(as_type(c(255, 127), "bfloat16")))
  expect_identical(as_type(c(7, 0, 0, 0), "logical"), TRUE)
  expect_identical(as_type(7, "bool"), TRUE)
})

test_that("16-bit floats have IEEE patterns and round to nearest, ties to even", {
  for (type in c("float16", "bfloat16")) {
    exact <- short_floats(float_digits[[type]] - 1)
    patterns <- seq_along(exact) - 1L
    expect_identical(bits_of(gpu_array(c(exact, -exact), type)), c(patterns, patterns + 32768L))
    expect_identical(gpu_read(gpu_array(exact, type)), exact)

    below <- utils::head(patterns, -1)
    ties <- (exact[-1] + exact[-length(exact)]) / 2
    expect_identical(bits_of(gpu_array(ties, type)), below + below %% 2L)
    expect_identical(bits_of(gpu_array(ties * (1 - 2^-52), type)), below)
    expect_identical(bits_of(gpu_array(ties * (1 + 2^-52), type)), below + 1L)
  }
})

test_that("float32 has the bytes that writeBin() gives", {
  set.seed(2)
  values <- c(stats::rnorm(1000) * 10^stats::runif(1000, -46, 37), Inf, -0)
  bytes <- gpu_read(gpu_array(values, "float32"), raw = TRUE)
  expect_identical(bytes, writeBin(values, raw(), size = 4))
})

test_that("a value that the type cannot hold is an error naming the first such element", {
  for (type in setdiff(names(whole_ranges), c("int64", "uint64"))) {
    for (value in c(whole_ranges[[type]] + c(-1, 1), 0.5, Inf)) {
      expect_error(gpu_array(c(0, value, value), type), "Element 2", class = "cudr_range_error")
    }
  }
  expect_error(gpu_array(2^63, "int64"), "to 9223372036854775807, and NA")
  expect_error(gpu_array(-2^63, "int64"), class = "cudr_range_error")
  expect_error(gpu_array(2^64, "uint64"), "from 0 to 18446744073709551615")
  expect_error(gpu_array(65520, "float16"), "up to 65504")
  expect_identical(gpu_read(gpu_array(65519, "float16")), 65504)
  expect_error(gpu_array(c(numeric(100), 1e39, numeric(100)), "float32"), "Element 101 ")
  expect_error(gpu_array(1 + 1i, "float64"), "is 1\\+1i, but float64 holds real numbers")
  expect_error(gpu_array(2, "logical"), class = "cudr_range_error")
})

test_that("64-bit integers are exact", {
  skip_if_not_installed("bit64")
  values <- bit64::as.integer64(c("9007199254740993", "-9223372036854775807", NA))
  expect_same(gpu_read(gpu_array(values)), values)
  expect_same(gpu_array(values)[c(1, 4)], values[c(1, 3)])
  expect_error(gpu_array(values, "int32"), "9007199254740993")

  huge <- gpu_array(c(1, 2^63), "uint64")
  expect_error(gpu_read(huge), "Element 2 .* 9223372036854775808.*raw = TRUE")
  expect_identical(gpu_read(huge, raw = TRUE)[9:16], as.raw(c(rep(0, 7), 128)))

  # Just above a tie in float32, by less than a double can tell.
  above_tie <- bit64::as.integer64(2^60 + 2^36) + 1L
  expect_identical(gpu_read(gpu_array(above_tie, "float32")), 2^60 + 2^37)
})

test_that("a cast on the device agrees with an upload, for every pair of types", {
  set.seed(3)
  for (from in readable_types()) {
    samples <- list(random_values(from, 40), c(0, 1, 1), c(1, NA), c(100, -100), c(0, 70000))
    for (values in samples) {
      source <- value_or_error(gpu_array(values, from))
      if (is.character(source)) next
      bytes_as <- function(x) {
        lapply(stats::setNames(nm = array_types), function(to) {
          tryCatch(gpu_read(gpu_array(x, to), raw = TRUE), cudr_range_error = function(e) e$index)
        })
      }
      expect_identical(bytes_as(source), bytes_as(gpu_read(source)), info = from)
    }
  }
})

test_that("what is not a number is refused by name", {
  expect_error(gpu_array(factor("a")), "factor", class = "cudr_argument_error")
  expect_error(gpu_array("1"), "character", class = "cudr_argument_error")
  expect_error(gpu_array(list(1)), "list", class = "cudr_argument_error")
  expect_error(gpu_array(Sys.Date()), "Date", class = "cudr_argument_error")
  expect_error(gpu_array(NULL), "NULL", class = "cudr_argument_error")
  expect_error(gpu_array(iris), "Species.*factor", class = "cudr_argument_error")
  expect_error(gpu_array(1, "float"), "`type` must be one of \"float64\"")
  expect_error(gpu_array(1, memory = "host"), "`memory` must be")
  for (dim in list(-1, 1.5, NA, NULL, c(2, -1), c(2, 2^31), rep(2^30, 4))) {
    expect_error(gpu_zeros(dim), class = "cudr_argument_error")
  }
  expect_error(gpu_read(1:3), "`x` must be an array")
})

test_that("a numeric data frame becomes the matrix that as.matrix() gives", {
  mixed <- data.frame(a = c(TRUE, NA), b = 1:2)
  for (frame in list(quakes, mtcars, quakes[5:3, ], mixed, mixed["a"], data.frame(1, 1i))) {
    expect_same(gpu_read(gpu_array(frame)), as.matrix(frame))
  }
  expect_identical(dim(gpu_array(quakes[0, ])), c(0L, 5L))
  expect_error(gpu_array(quakes, "int32"), "Element 1 of `x\\$lat`")
  expect_error(gpu_array(data.frame(m = I(diag(2)))), "as.matrix")
  skip_if_not_installed("bit64")
  ids <- data.frame(id = bit64::as.integer64("9007199254740993"), n = 2L)
  expect_identical(as.character(gpu_array(ids)), c("9007199254740993", "2"))
  expect_error(gpu_array(cbind(ids, x = 0.5)), "`type`")
})

test_that("every kind of memory holds the same values", {
  for (memory in c("device", "pinned", "managed")) {
    x <- gpu_array(c(a = 1, b = NA, c = 3), "float32", memory)
    expect_same(x[c(3, 2)], c(c = 3, b = NA))
    expect_same(gpu_read(gpu_array(x, "float64", "pinned")), c(a = 1, b = NA, c = 3))
    expect_identical(gpu_read(gpu_zeros(c(2, 3), "int8", memory)), matrix(0L, 2, 3))
    expect_identical(dim(gpu_empty(c(0, 3), "int8", memory)), c(0L, 3L))
  }
})
