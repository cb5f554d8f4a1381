test_that("the help lists the functions of the compiler's table", {
  tool <- test_path("..", "..", "tools", "function-list")
  skip_if_not(file.exists(tool), "needs the package's sources")
  output <- system2(file.path(R.home("bin"), "Rscript"), c(shQuote(tool), "--check"), TRUE, TRUE)
  expect_identical(output, character())
})
