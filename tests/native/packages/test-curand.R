library(curand)

test_that("the host generator gives the numbers that a C program gets", {
  toolkit <- Sys.getenv("CUDA_HOME")
  library_file <- Sys.glob(file.path(toolkit, "lib*", "libcurand.so.10"))[[1]]
  program <- withr::local_tempfile()
  reference <- withr::local_tempfile()
  system2("cc", shQuote(c(
    "curand_reference.c", paste0("-I", toolkit, "/include"), library_file,
    paste0("-Wl,-rpath,", dirname(library_file)), "-o", program
  )))
  expect_identical(system2(program, shQuote(reference)), 0L)

  generator <- curandCreateGeneratorHost("CURAND_RNG_PSEUDO_PHILOX4_32_10")
  curandSetPseudoRandomGeneratorSeed(generator, "18446744073709551557")
  buffer <- cudr::cu_buffer(8000)
  curandGenerateNormalDouble(generator, buffer, 1000, 3, 2)
  expect_identical(cudr::cu_read(buffer, "double"), readBin(reference, "double", 1000))
})

test_that("a host generator writes only within host memory", {
  generator <- curandCreateGeneratorHost("CURAND_RNG_PSEUDO_DEFAULT")
  expect_error(curandGenerateUniform(generator, cudr::cu_buffer(8), 3), "has 8 bytes")
  expect_error(
    curandGenerateUniform(generator, cudr::cuMemAlloc(8), 2),
    class = "cudr_handle_type_error"
  )
})

test_that("the library's own tables are copied out", {
  vectors <- curandGetDirectionVectors32("CURAND_DIRECTION_VECTORS_32_JOEKUO6")
  expect_identical(vectors[[1]], 2^(31:0))
  expect_length(vectors, 20000)
})
