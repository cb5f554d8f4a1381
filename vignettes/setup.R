# Shared by the vignettes. Their code runs only where NVRTC can compile it.
Sys.setenv(CUDR_CACHE = tempfile("cache"), CUDR_CPU_THREADS = "2")
if (!nzchar(Sys.getenv("CUDR_DRIVER"))) Sys.setenv(CUDR_DRIVER = "cpu")
library(cudr)
knitr::opts_chunk$set(collapse = TRUE, comment = "#>", eval = gpu_can_compile())
set.seed(1)

# Error messages are long lines.
knitr::knit_hooks$set(document = function(page) {
  c(page, "<style>pre > code.sourceCode { white-space: pre-wrap !important; }</style>")
})
