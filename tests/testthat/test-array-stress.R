run_stress <- function(steps, seed, torture = FALSE) {
  in_new_r(
    {
      source(script)
      # The byte compiler is very slow under gctorture().
      if (torture) compiler::enableJIT(0)
      stress_arrays(steps, seed, torture)
    },
    env = c(CUDR_CPU_MEMORY = "64000000", CUDR_CPU_DEVICES = "2"),
    data = list(
      script = normalizePath(test_path("fixtures", "array-stress.R")),
      steps = steps, seed = seed, torture = torture
    )
  )
}

expect_nothing_left <- function(memory) {
  expect_true(all(memory[c("allocations", "used", "pinned")] == 0))
}

test_that("random operations give right answers and leave no allocation", {
  memory <- run_stress(10000, seed = 1)
  expect_nothing_left(memory)
  skip_on_gpu()
  expect_identical(nrow(memory), 2L)
  expect_true(all(memory$collections > 0))
})

test_that("so do 100,000 of them", {
  skip_unless_long()
  expect_nothing_left(run_stress(100000, seed = 2))
})

test_that("so do a few under gctorture()", {
  skip_unless_long()
  expect_nothing_left(run_stress(60, seed = 3, torture = TRUE))
})

test_that("launches that crowd three arrays from three streams keep their order", {
  source(test_path("fixtures", "array-stress.R"), local = TRUE)
  mix <- load_mix()
  streams <- replicate(3, gpu_stream())
  set.seed(4)
  agrees <- replicate(200, {
    values <- replicate(3, sample.int(100), simplify = FALSE)
    arrays <- lapply(values, gpu_array)
    for (step in 1:20) {
      at <- sample.int(3, 3, replace = TRUE)
      mix(100, arrays[[at[1]]], arrays[[at[2]]], .threads = 100, .stream = streams[[at[3]]])
      values[[at[2]]] <- (3L * values[[at[2]]] + values[[at[1]]]) %% 1024L
    }
    identical(lapply(arrays, gpu_read), values)
  })
  expect_true(all(agrees))
})
