# Draws man/figures/benchmarks.png from the table of docs/benchmarks.md that was measured on a GPU.
# Run it from the root of the checkout: Rscript bench/plot.R

# The first table that names peers. A row with no work of its own continues the row above.
read_speedups <- function(path) {
  lines <- readLines(path, encoding = "UTF-8")
  lines <- lines[-seq_len(grep("^[|] Work [|] cudr [|] Peer [|]", lines)[1L] + 1L)]
  rows <- lines[cumprod(startsWith(lines, "|")) == 1]
  cells <- trimws(do.call(rbind, strsplit(gsub("[`*]", "", rows), "|", fixed = TRUE)))
  has_work <- nzchar(cells[, 2L])
  data.frame(
    work = cells[has_work, 2L][cumsum(has_work)], peer = cells[, 4L],
    speedup = as.numeric(gsub(",", "", cells[, 6L]))
  )
}

kinds <- data.frame(
  pattern = c("^Plain R|^dist", "^CuPy", ""),
  name = c("Plain R", "CuPy", "The fastest other peer (C, CUDA C++, Numba, PyTorch or cupy.fuse)"),
  colour = c("#0072B2", "#D55E00", "#444444"), symbol = c(16, 17, 15)
)

speedups <- read_speedups("docs/benchmarks.md")
stopifnot(nrow(speedups) > 0L, !anyNA(speedups$speedup))
# A copy is a bound on the time, and no rival.
speedups <- speedups[!startsWith(speedups$peer, "A copy"), ]
speedups$kind <- max.col(sapply(kinds$pattern, grepl, speedups$peer), "first")
shown <- aggregate(speedup ~ work + kind, speedups, min)
works <- names(sort(tapply(shown$speedup, shown$work, max)))
shown$row <- match(shown$work, works)
works <- sub("^Download of the same", "Download of a 1 GiB R vector", works)

png("man/figures/benchmarks.png", width = 1000, height = 570, res = 108, type = "cairo")
par(mar = c(3, 22.5, 3.6, 0.5), mgp = c(1.8, 0.5, 0), cex = 0.8, las = 1, tcl = -0.3)
plot(NULL,
  xlim = c(0.35, 8 * max(shown$speedup)), ylim = c(1, length(works)), log = "x", axes = FALSE,
  xlab = "The peer's time over cudr's: above 1, cudr is faster", ylab = ""
)
abline(h = seq_along(works), col = "grey92")
abline(v = 1, col = "grey60")
ticks <- 10^(0:log10(max(shown$speedup)))
axis(1, ticks, prettyNum(as.integer(ticks), big.mark = ","))
axis(2, seq_along(works), works, tick = FALSE, cex.axis = 0.85)
with(shown, {
  points(speedup, row, pch = kinds$symbol[kind], col = kinds$colour[kind], cex = 1.2)
  is_largest <- speedup == ave(speedup, row, FUN = max)
  text(speedup, row, paste0(prettyNum(speedup, big.mark = ","), "x"),
    pos = ifelse(is_largest | speedup > 2, 4, 2), col = kinds$colour[kind], cex = 0.85
  )
})
centre <- grconvertX(0.5, "ndc")
mtext("cudr 0.1.0 (commit 86ef9ac) on an NVIDIA H100, in doubles", line = 2, at = centre, font = 2)
legend(centre, grconvertY(1, "npc"), kinds$name,
  pch = kinds$symbol, col = kinds$colour, text.width = NA, horiz = TRUE, xjust = 0.5, yjust = 0,
  bty = "n", xpd = NA
)
invisible(dev.off())
