cache_folder <- function() {
  chosen <- Sys.getenv("CUDR_CACHE")
  if (nzchar(chosen)) {
    chosen
  } else if (any(nzchar(Sys.getenv(c("_R_CHECK_PACKAGE_NAME_", "_R_CHECK_LIMIT_CORES_"))))) {
    file.path(tempdir(), "cudr-kernels")
  } else {
    file.path(tools::R_user_dir("cudr", "cache"), "kernels")
  }
}
