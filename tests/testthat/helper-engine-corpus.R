# Checks of the kernels in fixtures/engine against references in R.

# Salmon and others (2011), "Parallel random numbers: as easy as 1, 2, 3".
philox_block <- function(counter, key) {
  for (round in 1:10) {
    a <- multiply32(0xD2511F53, counter[1])
    b <- multiply32(0xCD9E8D57, counter[3])
    counter <- c(
      xor32(xor32(b[1], counter[2]), key[1]), b[2], xor32(xor32(a[1], counter[4]), key[2]), a[2]
    )
    key <- (key + c(0x9E3779B9, 0xBB67AE85)) %% 2^32
  }
  unname(counter)
}

# Marsaglia (2003), "Xorshift RNGs". Each value follows from the five before it.
continue_xorwow <- function(five, weyl, n) {
  state <- (five - weyl - 362437 * 1:5) %% 2^32
  vapply(5 + seq_len(n), FUN.VALUE = 0, function(i) {
    t <- xor32(state[1], state[1] %/% 4)
    state <<- c(
      state[-1], xor32(xor32(state[5], (state[5] * 16) %% 2^32), xor32(t, (t * 2) %% 2^32))
    )
    (state[5] + weyl + 362437 * i) %% 2^32
  })
}

check_algorithms <- function(mod) {
  a <- matrix(rnorm(37 * 50), 37)
  b <- matrix(rnorm(50 * 21), 50)
  product <- mod$matrix_product(
    37, 50, 21, a, b, numeric(37 * 21), .grid = c(3, 2), .block = c(16, 16)
  )
  expect_equal(c(product$c), c(a %*% b), tolerance = 1e-13)

  x <- sample(0:255, 5000, replace = TRUE)
  expect_equal(mod$tree_sum(5000, x, 0, .grid = 20, .block = 256, .shared = 1024)$total, sum(x))
  expect_equal(mod$shuffle_sum(5000, x / 4, 0, .grid = 3, .block = 96)$total, sum(x) / 4)
  expect_equal(
    mod$histogram(5000, x, integer(256), .grid = 50, .block = 100)$counts, tabulate(x + 1, 256)
  )
  expect_equal(mod$scan(x[1:1280], 0, 0, .grid = 10, .block = 128)$x, cumsum(x[1:1280]))
  expect_equal(mod$bitonic_sort(x[1:512] / 8, .grid = 1, .block = 512)$x, sort(x[1:512] / 8))
  expect_equal(mod$spin_locks(0, c(0, 0), .grid = 5, .block = 80)$total, c(sum(0:399), 400))
}

check_maths <- function(mod) {
  x <- c(runif(998), 1e-12, 1 - 1e-12)
  expected <- c(
    lgamma(x * 50), 2 * pnorm((2 - x * 8) * sqrt(2)), (x * 9)^(7.3 - x * 12), qnorm(x),
    sin(x * 1e15), cos(x * 1e200), exp(x * 99 - 50), log1p(x), atan2(x, 0.3)
  )
  found <- mod$maths(1000, x, numeric(9000), .threads = 1000)$y
  expect_lt(max(abs(found - expected) / pmax(abs(expected), rep(c(1, 0), c(1000, 8000)))), 1e-13)

  x <- sample(1000) / 1024
  expected <- c(exp(x * 8 - 4), log(x + 2), sin(x + 1), tanh(x + 1), 1 / sqrt(x), x^1.5, 3 / x)
  found <- mod$single_maths(1000, x, numeric(7000), .threads = 1000)$y
  expect_lt(max(abs(found / expected - 1)), if (gpu_available()) 1e-3 else 2e-6)
}

check_calls <- function(mod) {
  t <- 0:69
  fibonacci <- c(0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89)
  expect_equal(mod$calls(integer(210), .grid = 1, .block = 70)$out, c(
    ifelse(t %% 2 == 0, fibonacci[t %% 12 + 1], (t %% 12)^2),
    10 * (t %% 5 + 1) + t %% 5 %% 3 + 1 + 2 * t + 1,
    5 * c(-1, 10, 100)[t %% 3 + 1] + 3 * (t %% 3 == 0)
  ))
}

check_divergent_warps <- function(mod) {
  x <- sample(32)
  lane <- 0:31
  odd <- x %% 2 == 1
  out <- matrix(mod$divergent_warps(x, numeric(192), .grid = 1, .block = 32)$out, 32)
  expect_equal(out[, 2], ifelse(odd, sum(x[odd]), 32))
  expect_equal(out[, 3], vapply(x, function(value) lane_mask(x %% 5 == value %% 5), 0))
  expect_equal(out[, 4], ifelse(odd, 7, 4))
  expect_equal(out[, 5], x[ifelse(lane %% 8 < 3, lane, lane - 3) + 1])
  expect_equal(out[, 6], rep(112, 32))
  expect_equal(out[, 1], (x * (2 + odd))[ifelse(odd, bitwXor(lane, 5), 31 - lane) + 1])
}

check_random_numbers <- function(mod) {
  key <- c(12345, 678)
  found <- mod$philox(key[1] + key[2] * 2^32, 6, numeric(240), .grid = 1, .block = 40)$out
  expect_equal(
    found, unlist(lapply(0:59, function(i) philox_block(c(i, 0, 0, 0), key))), tolerance = 0
  )

  # Each thread skips ahead, so together they give one stream. The seed sets its Weyl sequence.
  found <- mod$xorwow(0, 6, numeric(240), .grid = 1, .block = 40)$out
  weyl <- 6615241 + multiply32(1099087573, 0xAAD26B49)[["low"]] +
    multiply32(2591861531, 0xF7DCEFDD)[["low"]]
  expect_equal(found[-(1:5)], continue_xorwow(found[1:5], weyl, 235), tolerance = 0)
}

check_groups <- function(mod) {
  x <- sample(-1e6:1e6, 512)
  found <- mod$block_algorithms(x, 0, integer(512), integer(512), .grid = 1, .block = 128)
  expect_identical(found, list(total = sum(x), scanned = cumsum(x), sorted = sort(x)))

  found <- mod$groups(x, integer(128), integer(128), integer(128), .grid = 1, .block = 128)
  expect_equal(found$wide_sums, rep(colSums(matrix(x[1:128], 64)), each = 64))
  tiles <- matrix(x[1:128], 8)
  expect_equal(found$tile_sums, rep(colSums(tiles), each = 8))
  expect_equal(found$positive_counts, rep(colSums(tiles > 0), each = 8))
  expect_equal(mod$staged_reverse(x, integer(64), .grid = 1, .block = 64)$y, x[64:1])
}

check_grid_sync <- function(mod) {
  x <- sample(100L, 192, replace = TRUE)
  on_device <- gpu_array(x)
  spare <- gpu_zeros(192, "int32")
  gpu_prepare(
    mod$rotate_and_add, 5, on_device, spare, .grid = 2, .block = 96, .cooperative = TRUE
  )()
  for (round in 1:5) x <- rev(x + x[(0:191 + 100) %% 192 + 1])
  expect_identical(on_device[], x)
}

check_halves <- function(mod) {
  half <- function(x) round_to_bits(x, 11, -14)
  brain <- function(x) round_to_bits(x, 8)
  x <- round_to_bits(rnorm(200), 24)
  y <- round_to_bits(runif(200, 0.1, 9), 24)
  a <- half(x)
  b <- half(y)
  out <- matrix(mod$halves(200, x, y, numeric(1800), .grid = 1, .block = 200)$out, 200)
  expect_identical(c(out[, 1:8]), c(
    half(c(a + b, a * b, a * b + a, b * b + a)), pmax(a, b), a < b,
    brain(c(brain(x) + brain(y), brain(x) * brain(y)))
  ))
  expect_equal(out[, 9], half(a / b), tolerance = 1e-3)
}

check_textbook_kernels <- function(mod) {
  withr::local_seed(1)
  check_algorithms(mod)
  check_maths(mod)
  check_calls(mod)
  check_divergent_warps(mod)
}

check_library_kernels <- function(mod, grid_sync = TRUE) {
  withr::local_seed(2)
  check_random_numbers(mod)
  check_groups(mod)
  if (grid_sync) check_grid_sync(mod)
  check_halves(mod)
}
