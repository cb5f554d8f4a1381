skip_on_gpu() # A GPU promises no order among its threads' lines.

test_that("printf formats as C does", {
  mod <- compile_or_skip('
    __global__ void say(int number, double real) {
      printf("%5d|%-4u|%#x|%hd|%lld|%c|", number, 7, 255, 65535, -(1LL << 40), 65);
      printf("%8.3f|%e|%*d|%.2s|%s|100%%|\\n", real, 0.5f, 4, 2, "abc", "def");
    }')
  path <- withr::local_tempfile()
  saveRDS(mod, path)
  output <- run_new_r(c(
    "library(cudr)", sprintf("readRDS(%s)$say(-12, pi, .grid = 1, .block = 2)", deparse(path)),
    "gpu_sync()"
  ))
  first <- "  -12|7   |0xff|-1|-1099511627776|A|"
  second <- "   3.142|5.000000e-01|   2|ab|def|100%|"
  expect_identical(tail(c(output), 2), c(paste0(first, first, second), second))
})
