\name{gpu_build}
\alias{gpu_build}
\title{Build a Module Ahead of Time}
\description{
Compiles CUDA C++ into one file, which \code{\link{gpu_load}} loads on a machine
with no compiler. Its kernels have their parameters' names and types, and check
their arguments as any others do. Building needs no GPU.
}
\usage{
gpu_build(x, file, capabilities = NULL, instances = NULL,
          options = NULL, include = NULL, compiler = "auto")
}
\arguments{
\item{x}{The path of a \file{.cu} file, or several to link.}
\item{file}{The path to write, such as \file{inst/kernels.cudr}.}
\item{capabilities}{The compute capabilities to build for, such as
  \code{c("7.5", "9.0")}. The default is the first of each generation that the
  compiler knows.}
\item{instances}{Instances of kernel templates to include, such as
  \code{"scale<float>"}. Give \code{\link{gpu_kernel}} the same spelling. Other instances
  cannot be made later, as the file holds no source.}
\item{options, include, compiler}{As for \code{\link{gpu_load}}.}
}
\details{
For each capability the file has machine code (a cubin), portable code (PTX) and
the kernels' parameter types. A GPU uses the machine code of its own generation:
that for 8.0 serves 8.6 too. Later generations and the CPU device use the PTX.

A cubin loads on any driver of the compiler's major version, or a later one. So
build with CUDA 12 to reach the most users. To do that, call
\code{gpu_install("nvrtc", "12.9")}, and set \env{CUDR_NVRTC} to the folder that it
returns before cudr first compiles.

In a package, call \code{gpu_load(system.file("kernels.cudr", package = "yours"))}
on first use. Later releases of cudr go on loading the file.
}
\value{\code{file}, invisibly.}
\examples{
if (gpu_can_compile()) {
  source <- system.file("examples", "distances.cu", package = "cudr")
  file <- gpu_build(source, tempfile(fileext = ".cudr"), capabilities = "8.0")
  gpu_load(file)
}
}
