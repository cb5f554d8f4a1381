\name{cudr-package}
\alias{cudr-package}
\alias{cudr}
\alias{cudr-settings}
\alias{cudr-errors}
\alias{format.cudr_handle}
\alias{print.cudr_handle}
\docType{package}
\title{CUDA for R}
\description{
cudr runs code on NVIDIA GPUs in three ways: \code{\link{gpu_function}} compiles plain R,
\code{\link{gpu_compile}} compiles CUDA C++, and every routine of the CUDA driver API and NVRTC
is an R function under its C name. Without a GPU, the same programs run on the
\link[=cpu-device]{CPU device}. \code{\link{gpu_sitrep}} says what this machine has.
}
\section{Terms}{
The manual uses these words throughout. \code{vignette("r-functions")} is the place to start.
\describe{
\item{Device}{The GPU, or the CPU device that stands in for one. The computer that runs R is the
  \emph{host}.}
\item{Array}{A vector, matrix or array in the device's memory, from \code{\link{gpu_array}}. To
  \emph{upload} is to copy data to the device, and to \emph{download} is to copy it back.}
\item{Kernel}{A function that the device runs in many \emph{threads} at once. To \emph{launch} one
  is to queue it: R goes on, and \emph{waits} only when it needs the result.}
\item{Block}{Up to 1024 threads that can share memory and wait for each other. A launch is a
  \emph{grid} of blocks.}
\item{Module}{Kernels that were compiled together.}
\item{Stream}{A queue of work for the device.}
\item{NVRTC}{NVIDIA's library that compiles CUDA C++. \code{\link{gpu_install}} fetches it.}
\item{Image}{Compiled code: \emph{PTX}, which is portable, or a \emph{cubin}, which is machine code
  for one generation of GPUs. A GPU's \emph{compute capability}, such as 8.9, gives its generation.}
\item{Context}{All that the driver holds for one process on one device.}
\item{Bindings}{The driver's C routines as R functions, such as \code{\link{cuMemAlloc}}. Most users
  never need them.}
}
}
\section{Settings}{
These environment variables are read on first use, not by \code{library(cudr)}.
\describe{
  \item{\env{CUDR_DRIVER}}{\code{auto} (the default), \code{cuda}, \code{cpu}, or the path of a
    library that stands in for the driver. \code{auto} takes NVIDIA's driver. With no driver, or
    only the toolkit's stub, it takes the CPU device and says so once. A driver that is broken or
    sees no GPU is an error, so that a GPU job never runs on the CPU by accident.}
  \item{\env{CUDR_NVRTC}}{The NVRTC library, or its folder. See \code{\link{gpu_install}}
    for where cudr looks otherwise.}
  \item{\env{CUDR_NVCC}}{The program \command{nvcc}, or its toolkit's folder.}
  \item{\env{CUDR_CACHE}, \env{CUDR_CACHE_SIZE}}{The folder of compiled kernels, and its size.
    See \code{\link{gpu_compile}}.}
  \item{\env{CUDR_CPU_MEMORY}, \env{CUDR_CPU_DEVICES}, \env{CUDR_CPU_THREADS},
    \env{CUDR_CPU_CHECK}, \env{CUDR_CPU_VECTOR_BITS}}{See \link[=cpu-device]{the CPU device}.}
}
The option \code{cudr.small} is described under \code{\link{gpu_function}}, and
\code{cudr.download_limit} under \link{gpu_array-methods}.
}
\section{Errors}{
cudr's errors inherit from \code{cudr_error}. The commonest classes are:
\tabular{ll}{
  \code{cuda_error}, \code{nvrtc_error} \tab A routine failed. The status, such as
    \code{CUDA_ERROR_OUT_OF_MEMORY}, is the first class; the fields are \code{code} and
    \code{routine}. \cr
  \code{cudr_argument_error} \tab An argument was refused before anything ran. \cr
  \code{cudr_compile_error} \tab CUDA C++ did not compile. \cr
  \code{cudr_translate_error} \tab With \code{strict = TRUE}, R code cannot run on the device. \cr
  \code{cudr_driver_error} \tab No usable driver. \cr
  \code{cudr_nvrtc_missing_error} \tab No usable NVRTC. \cr
  \code{cudr_nvcc_missing_error} \tab No usable nvcc. \cr
  \code{cudr_install_error} \tab \code{\link{gpu_install}} could not fetch CUDA. \cr
  \code{cudr_needs_nvcc_error} \tab NVRTC could not compile a file that nvcc might. \cr
  \code{cudr_missing_routine_error} \tab The driver is too old for one routine. \cr
  \code{cudr_context_error} \tab The object's context was destroyed or reset. \cr
  \code{cudr_saved_handle_error} \tab The object came from a file, and is not of a kind that
    survives saving. \cr
  \code{cudr_capture_error} \tab The call cannot be part of a \code{\link{gpu_graph}}. \cr
  \code{cudr_fork_error} \tab The process is a fork of one that had used the driver.
}
Kernels run after their launch has returned, so a fault in one is raised by a later call. A fault is
a crash of the kernel, such as a read outside its memory. After most faults a GPU is unusable until
R restarts, and each later call says so and names the likely kernel. The CPU device reports the
thread and the source line, and goes on working.
}
\section{Systems}{
\describe{
  \item{Windows}{A kernel's \code{long} has 32 bits, as the host's has. If a bare PTX file does not
    show which system compiled it, a \code{long *} parameter needs a \code{signature} before it takes
    an R vector. \command{nvcc} needs Visual Studio's \command{cl.exe} on the \env{PATH}. What a
    kernel prints on a GPU may go to the process's own console, where \code{sink} does not see it.}
  \item{Linux on arm64}{A kernel's plain \code{char} is unsigned, as the host's is.}
  \item{macOS}{There is no CUDA. PTX and modules from \code{\link{gpu_build}} run on the CPU device,
    and \code{\link{gpu_function}} runs in R.}
}
}
\section{Other libraries and processes}{
cudr can share device memory with packages such as torch, because both use the device's default
(\dQuote{primary}) context. cudr never resets that context. If another library has made its own context
current, cudr restores it after each call.

CUDA does not work in a fork of a process that has used it. \code{parallel::mclapply()} works only
before cudr's first use of the driver; socket clusters, future's \code{multisession} and mirai
always work.
}
\examples{
gpu_sitrep()

x <- gpu_array(c(1, 4, 9))
x[2:3]

tryCatch(gpu_empty(2^50, "float64"), cudr_error = function(e) class(e)[1])
}
\keyword{package}
