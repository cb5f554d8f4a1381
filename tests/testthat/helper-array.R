whole_ranges <- list(
  int8 = c(-128, 127), int16 = c(-32768, 32767), int32 = c(-1, 1) * (2^31 - 1),
  int64 = c(-1, 1) * 2^53, uint8 = c(0, 255), uint16 = c(0, 65535), uint32 = c(0, 2^32 - 1),
  uint64 = c(0, 2^53)
)
float_digits <- c(float64 = 53, float32 = 24, float16 = 11, bfloat16 = 8)
array_types <- c(
  names(float_digits), names(whole_ranges), "complex64", "complex128", "bool", "logical"
)
types_without_na <- c("int8", "int16", "uint8", "uint16", "uint32", "uint64", "bool")

# Reading 64-bit integers needs bit64.
readable_types <- function() {
  setdiff(array_types, if (!requireNamespace("bit64", quietly = TRUE)) c("int64", "uint64"))
}

random_floats <- function(n, digits) {
  floor(stats::runif(n, -1, 1) * 2^digits) / 2^digits * 2^sample(-3:10, n, replace = TRUE)
}

# Values that `type` holds exactly, as the R vector that a download gives.
random_values <- function(type, n) {
  special <- function(x, values) {
    at <- which(stats::runif(n) < 0.15)
    x[at] <- values[sample.int(length(values), length(at), replace = TRUE)]
    x
  }
  if (type %in% names(float_digits)) {
    return(special(random_floats(n, float_digits[[type]]), c(NA, NaN, Inf, -Inf, 0)))
  }
  if (startsWith(type, "complex")) {
    digits <- if (type == "complex64") 24 else 53
    parts <- complex(real = random_floats(n, digits), imaginary = random_floats(n, digits))
    return(special(parts, c(complex(real = NA_real_, imaginary = NA_real_), 1i)))
  }
  missing <- if (!type %in% types_without_na) NA
  if (type %in% c("bool", "logical")) {
    return(special(stats::runif(n) < 0.5, c(TRUE, missing)))
  }
  limits <- whole_ranges[[type]]
  x <- special(round(stats::runif(n, limits[1], limits[2])), c(limits, missing))
  switch(type,
    int64 = ,
    uint64 = bit64::as.integer64(x),
    uint32 = x,
    as.integer(x)
  )
}

# expect_identical() does not tell NA from NaN.
expect_same <- function(actual, expected, info = NULL) {
  same <- identical(actual, expected, single.NA = TRUE, num.eq = !inherits(expected, "integer64"))
  differences <- if (!same) utils::head(all.equal(actual, expected), 5)
  expect(same, paste(c("The values differ.", differences), collapse = "\n"), info)
}

value_or_error <- function(expr) tryCatch(suppressWarnings(expr), error = function(e) "an error")
