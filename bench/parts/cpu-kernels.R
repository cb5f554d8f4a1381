# Hand-written kernels and transfers on the CPU device, beside base R.
Sys.setenv(CUDR_DRIVER = "cpu")
need(gpu_can_compile(), "there is no NVRTC")
kernels <- gpu_load("bench/kernels.cu")
racing <- Sys.getenv("CUDR_CPU_CHECK") == "race"

x <- rnorm(1000003)
blocks <- ceiling(length(x) / 256)
resident <- gpu_array(x)
sums <- gpu_empty(blocks, "float64")
sum_blocks <- function() {
  kernels$block_sums(length(x), resident, sums, .grid = blocks, .block = 256)
  sum(sums[])
}
who <- if (racing) "cudr, checked" else "unchecked"
measure("race check, block sums", who, sum_blocks(), sum(x))
if (racing) quit()
# The setting is read once, so the checked run takes a new R.
stopifnot(system2(
  file.path(R.home("bin"), "Rscript"),
  c("-e", shQuote("source('bench/harness.R'); source('bench/parts/cpu-kernels.R')")),
  env = "CUDR_CPU_CHECK=race"
) == 0L)

for (n in c(30011L, 7000003L)) {
  x <- as.numeric(sample.int(1000L, n, TRUE)) / 256
  resident <- gpu_array(x)
  out <- gpu_empty(n, "float64")
  density <- function() {
    kernels$normal_density(n, resident, 1, 2, out, .threads = n)
    out
  }
  expected <- measure_reference(label("dnorm kernel", n), "base R", dnorm(x, 1, 2))
  measure(label("dnorm kernel", n), "cudr kernel", density(), expected)

  singles <- gpu_array(x, "float32")
  y <- gpu_array(x, "float32")
  saxpy <- function() {
    kernels$saxpy(n, 2, singles, y, .threads = n)
    y
  }
  expected <- measure_reference(label("saxpy kernel", n), "base R", 2 * x + x)
  measure(label("saxpy kernel", n), "cudr kernel", saxpy(), expected)

  measure_reference(label("round trip", n), "two copies in R", c(c(x)))
  measure(label("round trip", n), "cudr arrays", gpu_read(gpu_array(x)), x)
}
