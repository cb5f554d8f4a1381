gpu_sitrep <- function() {
  attempt <- function(expr) tryCatch(expr, cudr_error = identity)
  structure(
    list(
      cudr = unname(getNamespaceVersion("cudr")),
      r = R.version.string,
      driver = attempt(.Call(C_driver_facts)),
      devices = attempt(gpu_devices()),
      nvrtc = attempt(.Call(C_nvrtc_facts)),
      nvcc = attempt(.Call(C_nvcc_facts)),
      libraries = attempt(.Call(C_library_facts)),
      settings = Filter(nzchar, as.list(Sys.getenv(sitrep_variables, names = TRUE)))
    ),
    class = "gpu_sitrep"
  )
}

sitrep_variables <- c(
  "CUDR_DRIVER", "CUDR_NVRTC", "CUDR_NVCC", "CUDR_CACHE", "CUDR_CACHE_SIZE", "CUDR_CPU_MEMORY",
  "CUDR_CPU_DEVICES", "CUDR_CPU_THREADS", "CUDR_CPU_CHECK", "CUDR_CPU_VECTOR_BITS",
  "CUDA_HOME", "CUDA_VISIBLE_DEVICES"
)

format.gpu_sitrep <- function(x, ...) {
  section <- function(label, value, describe) {
    text <- if (inherits(value, "error")) conditionMessage(value) else describe(value)
    lines <- unlist(strsplit(text, "\n", fixed = TRUE))
    sprintf("%-9s %s", ifelse(seq_along(lines) == 1L, label, ""), lines)
  }
  c(
    sprintf("%-9s %s, on %s", "cudr", x$cudr, x$r),
    section("Driver", x$driver, function(driver) describe_driver(driver, x$settings$CUDR_DRIVER)),
    if (!inherits(x$driver, "error")) section("Devices", x$devices, describe_devices),
    section("NVRTC", x$nvrtc, describe_compiler),
    section("nvcc", x$nvcc, describe_compiler),
    if (!inherits(x$libraries, "error")) section("Libraries", x$libraries, describe_libraries),
    section("Settings", x$settings, function(set) sprintf("%s=%s", names(set), unlist(set)))
  )
}

print.gpu_sitrep <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

describe_driver <- function(driver, setting) {
  if (!driver$cpu) {
    return(sprintf("CUDA %s (%s)", driver$version, driver$path))
  }
  c(
    sprintf("cudr's CPU device, as CUDA %s (%s)", driver$version, driver$path),
    if (is.null(setting)) {
      "No GPU is in use. To use one, install NVIDIA's driver, version 525 or later."
    } else {
      sprintf("CUDR_DRIVER=%s forces the CPU device. For a GPU, unset it and restart R.", setting)
    }
  )
}

describe_compiler <- function(compiler) sprintf("%s (%s)", compiler$version, compiler$path)

describe_libraries <- function(paths) {
  if (is.null(paths)) return("R stands in for cuBLAS, cuSOLVER and cuFFT on the CPU device.")
  found <- nzchar(paths)
  c(
    sprintf("%s (%s)", names(paths), ifelse(found, unlist(paths), "missing")),
    if (!all(found)) "R stands in for those missing. To mend this, run: gpu_install(\"libraries\")"
  )
}

describe_devices <- function(devices) {
  sprintf(
    "%d: %s, compute capability %s, %s%s", devices$device, devices$name,
    devices$compute_capability, format_bytes(devices$memory),
    ifelse(devices$current, " (current)", "")
  )
}
