# Moves the progress bar of a long loop, and gives it. `bar` is NULL until the bar has appeared.
show_progress <- function(bar, share, seconds) {
  if (is.null(bar)) {
    delay <- getOption("cudr.progress", if (interactive()) 2 else Inf)
    if (share >= 1 || !isTRUE(seconds >= delay)) {
      return(NULL)
    }
    bar <- utils::txtProgressBar(style = 3, file = stderr())
  }
  utils::setTxtProgressBar(bar, share)
  bar
}
