# Runs each part in a new R, gathers its times, and compares them as targets.tsv says.
arguments <- commandArgs(trailingOnly = TRUE)
rehearse <- "--rehearse" %in% arguments
available <- sub("[.]R$", "", list.files("bench/parts"))
parts <- setdiff(arguments, "--rehearse")
if (!all(parts %in% available)) stop("The parts are: ", toString(available))
if (length(parts) == 0L) parts <-
  grep(if (rehearse) "^gpu-|^gradients" else "", available, value = TRUE)

run_part <- function(part) {
  results <- tempfile()
  writeLines("work\twho\tseconds", results)
  Sys.setenv(CUDR_BENCH_RESULTS = results, CUDR_BENCH_SIZES = if (rehearse) "rehearsal" else "full")
  script <- sprintf("source('bench/harness.R'); source('bench/parts/%s.R')", part)
  status <- system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(script)))
  structure(utils::read.delim(results, quote = ""), failed = status != 0L)
}

format_seconds <- function(seconds) {
  unit <- pmin(3, pmax(0, -floor(log10(seconds) / 3)))
  sprintf("%.3g %s", signif(seconds * 1000^unit, 3), c("s", "ms", "us", "ns")[unit + 1])
}

# A row for each pair of one of cudr's interfaces and a peer.
compare <- function(times) {
  ours <- startsWith(times$who, "cudr")
  pairs <- merge(times[ours, ], times[!ours, ], "work", all.x = TRUE, suffixes = c("", "_peer"))
  pairs <- pairs[order(match(pairs$work, times$work)), ]
  targets <- utils::read.delim("bench/targets.tsv", quote = "", comment.char = "#")
  target <- mapply(pairs$work, pairs$who_peer, FUN = function(work, peer) {
    targets$speedup[which(startsWith(work, targets$work) & targets$peer == peer)[1L]]
  })
  speedup <- pairs$seconds_peer / pairs$seconds
  shown <- data.frame(
    work = pairs$work, interface = pairs$who, time = format_seconds(pairs$seconds),
    peer = pairs$who_peer, `peer's time` = format_seconds(pairs$seconds_peer),
    speedup = sprintf("%.2fx", speedup),
    target = sprintf("%.2fx %s", target, ifelse(speedup >= target, "met", "MISSED")),
    check.names = FALSE
  )
  shown[is.na(target) | rehearse, "target"] <- ""
  shown[is.na(speedup), c("peer", "peer's time", "speedup")] <- ""
  shown
}

options(width = 200)
print(cudr::gpu_sitrep())
if (rehearse) cat("\nA rehearsal: the peers are stand-ins, and the times mean nothing.\n")
failed <- FALSE
for (part in parts) {
  cat("\n##", part, "\n")
  times <- run_part(part)
  failed <- failed || attr(times, "failed")
  if (any(startsWith(as.character(times$who), "cudr"))) {
    print(compare(times), row.names = FALSE, right = FALSE)
  }
}
quit(status = as.integer(failed))
