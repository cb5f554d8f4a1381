# Prints the CPU time of loading 1 MB and 10 MB of PTX, in shapes that could make it grow faster.
# Rscript load-time.R [PATTERN]
library(cudr)

kernel <- function(...) c(".entry k() { .reg .b32 %r<999999>; .reg .pred %p;", ..., "}")
labelled <- function(i, then = "add.u32 %r0, %r0, 1;") sprintf("l%d: %s", i, then)
branch <- function(to) sprintf("@%%p bra l%d;", to)
call_chain <- function(i, first) {
  c(first, sprintf(".func f%d() { call f%d; } .entry k%d() { call f%d; }", i, i - 1L, i, i))
}

shapes <- list(
  "one long block" = function(i) kernel(sprintf("atom.add.u32 %%r%d, [g], %d;", i, i)),
  "many registers" = function(i) kernel(sprintf(".reg .b32 x%1$d; ld.u32 x%1$d, [g];", i)),
  "many scopes" = function(i) kernel(sprintf("{ .reg .b32 x; ld.u32 x, [g+%d]; }", 4L * i)),
  "many guards" = function(i) kernel(sprintf("@%%p st.u32 [g], %%r%d;", i)),
  "many labels" = function(i) kernel(labelled(i, "")),
  "chained jumps" = function(i) kernel(labelled(i, sprintf("bra l%d;", c(i[-1], 1L)))),
  "random branches" = function(i) kernel(labelled(i, branch(sample(i)))),
  "nested branches" = function(i) kernel(branch(i), labelled(rev(i))),
  "one wide branch" = function(i) {
    kernel("t: .branchtargets", toString(paste0("l", i)), "; brx.idx %r0, t;", labelled(i, "ret;"))
  },
  "loops in a row" = function(i) kernel(paste(labelled(i), branch(i))),
  "nested loops" = function(i) kernel(labelled(i, "bar.sync 0;"), branch(rev(i))),
  "overlapping loops" = function(i) kernel(paste(labelled(i), branch(pmax(i - 20L, 1L)))),
  "source lines" = function(i) kernel(sprintf(".loc 1 %d 1 st.u32 [g], 1;", sample(i))),
  "many spellings" = function(i) kernel(sprintf("st/*%d*/.u32 [g], 1;", i)),
  "many kernels" = function(i) sprintf(".entry k%d() { .shared .u32 s; st.u32 [s], 1; }", i),
  "chained calls" = function(i) call_chain(i, ".func f0() {}"),
  "calls to shared" = function(i) call_chain(i, ".func f0() { .shared .u32 s; st.u32 [s], 1; }"),
  "many variables" = function(i) sprintf(".global .u32 v%d = %d;", i, i),
  "one large table" = function(i) c(".global .u8 table[] = {", paste0(i %% 256L, ","), "0};"),
  "a table of reals" = function(i) c(".global .f64 table[] = {", paste0(i, ".5,"), "0.5};"),
  "many addresses" = function(i) c(".global .u64 table[] = {", paste0("g+", i, ","), "0};")
)

seconds <- function(shape, megabytes) {
  count <- 1e4 * megabytes * 1e6 / sum(nchar(shape(1:1e4)) + 1)
  text <- paste(
    c(".version 8.0 .target sm_80 .address_size 64 .global .u32 g;", shape(seq_len(count))),
    collapse = "\n"
  )
  image <- c(charToRaw(text), as.raw(0))
  load <- function() {
    cuCtxGetDevice()
    sum(system.time(cuModuleLoadData(image), gcFirst = FALSE)[1:2])
  }
  # Each load has a process of its own, or the smaller would reuse memory that the larger cannot.
  times <- replicate(5, parallel::mccollect(parallel::mcparallel(load()))[[1]])
  min(times) / length(image) * 1e6
}

cat("seconds per MB, at 1 MB and at 10 MB\n")
for (name in grep(c(commandArgs(TRUE), "")[1], names(shapes), value = TRUE)) {
  cat(sprintf("%-18s %.3f %.3f\n", name, seconds(shapes[[name]], 1), seconds(shapes[[name]], 10)))
}
