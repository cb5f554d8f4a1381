skip_without_nvrtc()

test_that("a log-likelihood is one pass with no temporary", {
  x <- rnorm(1000)
  expect_close_to_r(loglik, x, 1, 2)
  explanation <- gpu_explain(loglik, gpu_array(x), 1, 2)
  expect_identical(explanation$kernels$times, 1)
  expect_identical(nrow(explanation$transfers), 0L)
})

test_that("time steps run on the host while the field stays on the device", {
  u <- matrix(rnorm(1200), 40)
  expect_as_in_r(diffuse, u, 3)
  expect_as_in_r(diffuse, u, 2, kappa = 0.25)
  explanation <- gpu_explain(diffuse, u + 1, 5)
  expect_identical(explanation$steps$where, c("host", "device"))
  expect_match(explanation$steps$why[[2L]], "a grid of 28 x 38 threads")
  expect_identical(bytes_moved(explanation, "download"), 9600)
  expect_identical(bytes_moved(explanation, "upload"), 9600)
  expect_match(gpu_source(diffuse, u, 1), "// bend()", fixed = TRUE)
})

test_that("an edge loop increments, reduces and appends", {
  ends <- function() sample(500L, 3000L, replace = TRUE)
  expect_close_to_r(edge_flux, rnorm(500), ends(), ends(), c(1, 2), 2)
})

test_that("explicit blocks and promised scatters agree with serial R", {
  expect_as_in_r(reverse_tiles, rnorm(1010), 50L)
  expect_as_in_r(reverse_tiles, rnorm(3000), 1500)
  expect_as_in_r(permute, rnorm(300), sample(300))
})

test_that("the 3-D stencil example agrees with R", {
  heat <- run_example("heat-3d.R")$heat
  expect_as_in_r(heat, array(runif(7 * 9 * 5), c(7, 9, 5)), 3)
  places <- loop_places(heat, array(0, c(7, 9, 5)), 3)
  expect_identical(unname(places), c("host", "device", "device"))
})

test_that("the Black-Scholes example agrees with R", {
  prices <- run_example("black-scholes.R")$prices
  expect_close_to_r(prices, 10:19, rep(15, 10), 1:10 / 4, rep(c(TRUE, FALSE), 5), rate = 0.1)
  expect_error(gpu_function(prices)(1:3, 1:3, c(1, 0, 0), logical(3)), "^option 2 has expired$")
})

test_that("the k-means example agrees with R", {
  k_means <- run_example("k-means.R")$k_means
  points <- matrix(rnorm(2 * 333), 2)
  expect_close_to_r(k_means, points, points[, 1:5], 3, width = 40L)
  expect_match(gpu_source(k_means, points, points[, 1:5], 1), "near = cudr::shared<double>")
})

test_that("the tiled product example agrees with R", {
  tiled_product <- run_example("tiled-product.R")$tiled_product
  expect_as_in_r(tiled_product, matrix(rnorm(9 * 13), 9), matrix(rnorm(13 * 6), 13), 4L)
})

test_that("the n-body example agrees with R", {
  accelerations <- run_example("n-body.R")$accelerations
  expect_as_in_r(accelerations, matrix(rnorm(3 * 37), 3), runif(37))
})

test_that("the image example agrees with R", {
  survey <- run_example("image-pass.R")$survey
  image <- array(round(runif(20 * 33 * 3), 1), c(20, 33, 3))
  expect_close_to_r(survey, image, 0.6)
  expect_identical(unname(loop_places(survey, image, 0.6)), "device")
})

test_that("the Jacobi example agrees with R", {
  jacobi <- run_example("jacobi-edges.R")$jacobi
  expect_close_to_r(jacobi, rep(1:20, 2), c(2:20, 1L, 20:1), runif(40), rep(4, 20), 1:20, 1e-4)
})

test_that("the finite-volume example agrees with R", {
  script <- run_example("finite-volume.R")
  q <- rbind(runif(25, 1, 2), rnorm(25) / 5, rnorm(25) / 5, 3)
  expect_close_to_r(script$euler_step, q, script$torus(5L), 0.05)
})
