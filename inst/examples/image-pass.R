# One pass over an image: five reductions, and a list of the bright pixels in R's order.
library(cudr)

luminance <- function(red, green, blue) 0.2126 * red + 0.7152 * green + 0.0722 * blue

survey <- function(image, threshold) {
  total <- 0
  darkest <- Inf
  brightest <- -Inf
  brightest_at <- 0L
  clipped <- 0L
  in_range <- TRUE
  bright <- integer()
  for (x in seq_len(ncol(image))) {
    for (y in seq_len(nrow(image))) {
      pixel <- (x - 1L) * nrow(image) + y
      level <- luminance(image[y, x, 1L], image[y, x, 2L], image[y, x, 3L])
      total <- total + level
      darkest <- min(darkest, level)
      if (level > brightest) {
        brightest <- level
        brightest_at <- pixel
      }
      if (any(image[y, x, ] >= 1)) clipped <- clipped + 1L
      in_range <- in_range && level >= 0
      if (level > threshold) bright <- c(bright, pixel)
    }
  }
  list(
    mean = total / (nrow(image) * ncol(image)), darkest = darkest, brightest = brightest,
    brightest_at = brightest_at, clipped = clipped, in_range = in_range, bright = bright
  )
}

set.seed(1)
picture <- array(pmin(rexp(48 * 64 * 3, 4), 1), c(48, 64, 3))
result <- gpu_function(survey)(picture, threshold = 0.8)
stopifnot(all.equal(result, survey(picture, threshold = 0.8), tolerance = 1e-12))
str(result)
