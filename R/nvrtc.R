gpu_can_compile <- function() {
  tryCatch(is.list(.Call(C_nvrtc_facts)), cudr_error = function(e) FALSE)
}

gpu_install_nvrtc <- function(folder = NULL) {
  if (is.null(folder)) folder <- nvrtc_home()
  if (!is.character(folder) || length(folder) != 1L || is.na(folder) || !nzchar(folder)) {
    refuse_argument("`folder` must be the name of one folder, or NULL.")
  }
  script <- system.file("tools", "get-nvrtc", package = "cudr", mustWork = TRUE)
  # R puts the system's folders on this path, where they would displace a Python's own libraries.
  libraries <- strsplit(Sys.getenv("LD_LIBRARY_PATH"), ":", fixed = TRUE)[[1L]]
  libraries <- paste(libraries[!startsWith(libraries, "/usr/lib")], collapse = ":")
  setting <- paste0("LD_LIBRARY_PATH=", shQuote(libraries))
  if (system2("sh", shQuote(c(script, path.expand(folder))), env = setting) != 0L) {
    problem <- "NVRTC could not be installed; the output above says why."
    stop(errorCondition(problem, class = "cudr_error", call = sys.call()))
  }
  invisible(folder)
}

# The search for NVRTC, in src/driver, calls these two.

nvrtc_home <- function() file.path(tools::R_user_dir("cudr", "data"), "cuda")

# mlverse ships the toolkit as R packages named cuda12.8 and so on.
cudatoolkit_folders <- function() {
  packages <- list.files(.libPaths(), "^cuda[0-9]+[.][0-9]+$", full.names = TRUE)
  sort(packages, decreasing = TRUE)
}
