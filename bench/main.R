# Runs each part in a new R, gathers its times, and compares them as targets.tsv and
# summaries.tsv say.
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
  times <- utils::read.delim(results, quote = "", colClasses = c(seconds = "numeric"))
  structure(times, failed = status != 0L || anyNA(times$seconds))
}

format_seconds <- function(seconds) {
  unit <- pmin(3, pmax(0, -floor(log10(seconds) / 3)))
  text <- sprintf("%.3g %s", signif(seconds * 1000^unit, 3), c("s", "ms", "us", "ns")[unit + 1])
  ifelse(is.na(seconds), "FAILED", text)
}

format_speedup <- function(speedup) {
  ifelse(is.na(speedup), "", sprintf(ifelse(speedup < 0.1, "%.2gx", "%.2fx"), speedup))
}

format_target <- function(speedup, target) {
  verdict <- if (rehearse) "" else ifelse(!is.na(speedup) & speedup >= target, " met", " MISSED")
  ifelse(is.na(target), "", sprintf("%.2fx%s", target, verdict))
}

read_table <- function(file) utils::read.delim(file, quote = "", comment.char = "#")

# A row for each pair of one of cudr's interfaces and a peer.
compare <- function(times) {
  ours <- startsWith(times$who, "cudr")
  pairs <- merge(times[ours, ], times[!ours, ], "work", all.x = TRUE, suffixes = c("", "_peer"))
  pairs <- pairs[order(match(pairs$work, times$work)), ]
  targets <- read_table("bench/targets.tsv")
  target <- mapply(pairs$work, pairs$who_peer, FUN = function(work, peer) {
    targets$speedup[which(startsWith(work, targets$work) & targets$peer == peer)[1L]]
  })
  speedup <- pairs$seconds_peer / pairs$seconds
  shown <- data.frame(
    work = pairs$work, interface = pairs$who, time = format_seconds(pairs$seconds),
    peer = pairs$who_peer, `peer's time` = format_seconds(pairs$seconds_peer),
    speedup = format_speedup(speedup), target = format_target(speedup, target),
    check.names = FALSE
  )
  shown[is.na(pairs$who_peer), c("peer", "peer's time")] <- ""
  shown
}

statistics <- list(
  `geometric mean` = function(x) exp(mean(log(x))), median = stats::median, least = min
)

# A row for each of cudr's interfaces, over all the work that one row of summaries.tsv names.
summarise <- function(times, work, peer, statistic, speedup) {
  times <- times[startsWith(times$work, work), ]
  peers <- strsplit(peer, " or ", fixed = TRUE)[[1L]]
  if (!all(peers %in% times$who)) {
    return(NULL)
  }
  theirs <- times[times$who %in% peers, ]
  fastest <- tapply(theirs$seconds, theirs$work, min)
  ours <- times[startsWith(times$who, "cudr") & times$work %in% theirs$work, ]
  speedups <- split(as.vector(fastest[ours$work]) / ours$seconds, ours$who)
  value <- vapply(speedups, statistics[[statistic]], 0)
  data.frame(
    work = work, interface = names(speedups), peer = peer,
    statistic = statistic, of = lengths(speedups), speedup = format_speedup(value),
    target = format_target(value, rep(speedup, length(value)))
  )
}

summaries <- function(times) {
  wanted <- read_table("bench/summaries.tsv")
  do.call(rbind, .mapply(summarise, wanted, list(times = times)))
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
    overall <- summaries(times)
    if (!is.null(overall)) {
      cat("\n")
      print(overall, row.names = FALSE, right = FALSE)
    }
  }
}
quit(status = as.integer(failed))
