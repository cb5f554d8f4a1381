# Prints the CPU time of loading 1 MB and 10 MB of PTX, in shapes that could make it grow faster.
library(cudr)

kernel <- function(...) c(".entry k() { .reg .b32 %r<999999>; .reg .pred %p;", ..., "}")
shapes <- list(
  "one long block" = function(i) kernel(sprintf("atom.add.u32 %%r%d, [g], %d;", i, i)),
  "many branches" = function(i) kernel(sprintf("l%d: @%%p bra l%d;", i, sample(i))),
  "nested loops" = function(i) {
    kernel(sprintf("l%d: bar.sync 0;", i), sprintf("@%%p bra l%d;", rev(i)))
  },
  "many kernels" = function(i) sprintf(".entry k%d() { .shared .u32 s; st.u32 [s], 1; }", i),
  "chained calls" = function(i) {
    sprintf(".func f%d() { call f%d; } .entry k%d() { call f%d; }", i, pmax(i - 1L, 1L), i, i)
  },
  "many variables" = function(i) sprintf(".global .u32 v%d = %d;", i, i),
  "one large table" = function(i) c(".global .u8 table[] = {", paste0(i %% 256L, ","), "0};")
)

seconds <- function(shape, megabytes) {
  count <- 1e4 * megabytes * 1e6 / sum(nchar(shape(1:1e4)) + 1)
  text <- paste(
    c(".version 8.0 .target sm_80 .address_size 64 .global .u32 g;", shape(seq_len(count))),
    collapse = "\n"
  )
  image <- c(charToRaw(text), as.raw(0))
  times <- replicate(3, sum(system.time(cuModuleUnload(cuModuleLoadData(image)))[1:2]))
  min(times) / length(image) * 1e6
}

cat("seconds per MB, at 1 MB and at 10 MB\n")
for (name in names(shapes)) {
  cat(sprintf("%-16s %.3f %.3f\n", name, seconds(shapes[[name]], 1), seconds(shapes[[name]], 10)))
}
