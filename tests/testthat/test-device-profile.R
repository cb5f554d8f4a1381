test_that("a profile lists kernels and copies by stream, in order", {
  mod <- stream_kernels()
  stream <- gpu_stream()
  y <- gpu_zeros(100, "int32")
  profile <- gpu_profile({
    x <- gpu_array(1:100)
    for (i in 1:2) mod$slow_add(x, y, 100, 1000, .threads = 100, .stream = stream)
    result <- gpu_read(y)
  })
  expect_identical(result, 2L * (1:100))
  expect_identical(profile$kind, c("upload", "kernel", "kernel", "download"))
  expect_identical(profile$name[2:3], rep("slow_add", 2))
  expect_identical(profile$bytes, c(400, 0, 0, 400))
  expect_identical(profile$stream[1:3] > 0, c(FALSE, TRUE, TRUE))
  expect_false(is.unsorted(profile$start))

  totals <- summary(profile)
  expect_identical(totals$calls[totals$name == "slow_add"], 2L)
  expect_equal(sum(totals$seconds), sum(profile$seconds))
  expect_output(print(profile), "slow_add +kernel +2")
  expect_s3_class(profile[1, c("name", "kind")], "data.frame", exact = TRUE)

  page <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(page, plot(profile), compress = FALSE, useKerning = FALSE)
  expect_true(any(grepl("(slow_add)", readLines(page), fixed = TRUE, useBytes = TRUE)))
})

test_that("profiling ends with an error in its code, and may find nothing", {
  expect_error(gpu_profile(stop("mine")), "mine")
  expect_error(gpu_profile(gpu_profile(NULL)), "cannot be nested")
  expect_output(print(gpu_profile(NULL)), "No device work")
  expect_error(plot(gpu_profile(NULL)), "no device work", class = "cudr_argument_error")
})

test_that("a function is not taken for the code in it", {
  expect_argument_error(gpu_time(function() gpu_zeros(1)), "Leave out `function()`")
  expect_argument_error(gpu_profile(function() gpu_zeros(1)), "Leave out `function()`")
  expect_argument_error(gpu_graph(function() gpu_zeros(1)), "Leave out `function()`")
})
