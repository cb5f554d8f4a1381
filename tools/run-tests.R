# Runs the testthat files against the installed package, and adds the counts to the tally.
# An argument keeps only the files whose names match it.
filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0L) filter, package = "cudr", load_package = "installed",
  reporter = "check", stop_on_failure = FALSE
))
failed <- results$failed > 0L | results$error
skipped <- results$skipped & !failed
counts <- paste(sum(!failed & !skipped), sum(failed), sum(skipped))
cat(counts, "\n", sep = "", file = Sys.getenv("CUDR_TALLY"), append = TRUE)
quit(status = as.integer(any(failed)))
