# fft() within a loop, convolve() over fft(), and the methods that let arrays reach cuFFT.

# Within an iteration: Stockham's method, with a pass for each prime factor of the length.
transform_in_loop <- function(z, inverse = FALSE) {
  if (!is.null(dim(z)) || has_names(z)) return(beyond_subset())
  values <- as.complex(z)
  # Which parts turn out NaN and which infinite depends on the algorithm.
  if (!settled(all(is.finite(values)))) return(beyond_subset())
  n <- length(values)
  turn <- if (inverse) 2 else -2
  done <- 1L
  while (done < n) {
    radix <- 2L
    while ((n %/% done) %% radix != 0L) radix <- radix + 1L
    span <- done * radix
    before <- values
    for (k in seq_len(n)) {
      place <- (k - 1L) %% span
      first <- (k - 1L) %/% span * done + place %% done + 1L
      total <- before[first]
      for (j in seq_len(radix - 1L)) {
        angle <- turn * ((as.double(j) * place) %% span) / span
        factor <- complex(real = cospi(angle), imaginary = sinpi(angle))
        total <- total + factor * before[first + j * (n %/% radix)]
      }
      values[k] <- total
    }
    done <- span
  }
  values
}

whole_convolve <- function(x, y, conj = TRUE, type = "circular") {
  kinds <- c("circular", "open", "filter")
  kind <- by_r(if (is_one_string(type)) kinds[pmatch(type, kinds)] else NA)
  if (missing(x) || missing(y) || is.na(kind) || !is_flag(conj)) return(NULL)
  n <- length(x)
  width <- length(y)
  if (!is.null(c(dim(x), dim(y), names(x), names(y))) || !can_convolve(kind, n, width)) return(NULL)
  is_real <- is.numeric(x) && is.numeric(y)
  if (kind != "circular") {
    x <- c(numeric(width - 1), x)
    y <- c(y, numeric(n - 1))
  }
  weights <- if (conj) Conj(stats::fft(y)) else stats::fft(y)
  sums <- stats::fft(stats::fft(x) * weights, inverse = TRUE)
  result <- (if (is_real) Re(sums) else sums) / length(x)
  if (kind == "filter") result[width:n] else result
}

# R has its own way with a filter of one weight, or of more weights than values.
can_convolve <- function(kind, n, width) {
  switch(kind, circular = n == width, open = TRUE, filter = width > 1 && width <= n)
}

local({
  method_for <- function(name) {
    force(name)
    function(z, inverse = FALSE) .Call(C_array_function, name, list(z, inverse), NULL)
  }
  for (name in c("fft", "mvfft")) {
    methods::setMethod(name, "gpu_array", method_for(name), where = topenv())
  }
  convolution <- function(x, y, conj = TRUE, type = c("circular", "open", "filter")) {
    .Call(C_array_function, "convolve", list(x, y, conj, match.arg(type)), NULL)
  }
  for (signature in list(c("gpu_array", "ANY"), c("ANY", "gpu_array"), rep("gpu_array", 2L))) {
    methods::setMethod("convolve", signature, convolution, where = topenv())
  }
})
