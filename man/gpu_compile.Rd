\name{gpu_compile}
\alias{gpu_compile}
\alias{gpu_load}
\alias{gpu_ptx}
\alias{gpu_module}
\title{Compile or Load a Module of Kernels}
\description{
\code{gpu_compile()} turns CUDA C++ text into a module. \code{gpu_load()} does
the same for one file or several, and also loads code that is compiled already.
\code{mod$name} is then an R function that launches a kernel: see
\code{\link{gpu_kernel}}.
}
\usage{
gpu_compile(code, options = NULL, include = NULL, compiler = "auto")

gpu_load(x, options = NULL, include = NULL, source = NULL,
         compiler = "auto")

gpu_ptx(mod)
}
\arguments{
\item{code}{CUDA C++, as one string or as lines.}
\item{options}{The compiler's options, one to a string, such as
  \code{c("-DN=4", "--use_fast_math")}.}
\item{include}{Folders to search for headers. A header in quotes is looked for
  first beside the file that includes it, or for \code{code} in the working
  directory.}
\item{x}{The path of a \file{.cu}, \file{.ptx}, \file{.cubin} or \file{.fatbin}
  file, or of one from \code{\link{gpu_build}}; a raw vector with an image; or
  PTX text. Several \file{.cu} files, or several \file{.ptx} files, are linked.
  The CPU device runs only PTX.}
\item{source}{The \file{.cu} files that the image \code{x} was made from. They
  are compiled for their parameters' names and types, which each launch then
  checks.}
\item{compiler}{\code{"nvrtc"}, \code{"nvcc"}, or \code{"auto"} for NVRTC unless
  the code needs \command{nvcc}.}
\item{mod}{A module, or one of its kernels.}
}
\details{
CUDA C++ needs a compiler (see \code{\link{gpu_install}}), also when it is given as
\code{source}. An image, which is code that is compiled already, does not.

cudr compiles to machine code for your GPU, so NVRTC 12.9 works with a driver for
CUDA 12.0. For a GPU that is newer than NVRTC, it compiles to PTX, which the
driver finishes. A module loads itself on each device that uses it, and survives
\code{\link{saveRDS}}: see \link{cudr-saving}.
}
\section{What compiles}{
A file of kernels written for \command{nvcc} compiles as it is, with or without
\code{extern "C"}. The toolkit's headers, such as \file{cuda_fp16.h},
\file{curand_kernel.h} and \file{cub/block/block_reduce.cuh}, are found beside
NVRTC. cudr has stand-ins for \file{assert.h}, \file{float.h},
\file{inttypes.h}, \file{limits.h}, \file{math.h}, \file{stdbool.h},
\file{stddef.h}, \file{stdint.h}, \file{stdio.h}, \file{stdlib.h},
\file{string.h}, \file{time.h}, their C++ forms, \file{limits},
\file{type_traits} and \file{cuda.h}.
For the rest of the C++ library, use \code{<cuda/std/...>}.

Any line ends, a byte-order mark, UTF-16 with one, and no-break spaces are
accepted. With CUDA 13, the toolkit's C++ library needs C++17, the default.

The compiler's warnings about your own files become R warnings.
}
\section{Whole programs}{
NVRTC compiles only device code. A file with \code{main()}, the runtime API,
Thrust or the host's headers goes to \command{nvcc}, and gives the same kind of
module. Its host code is never run: R allocates and launches instead. If the
host code launches a template, as in \code{scale<float><<<1, 32>>>(x)}, that instance
is one of the module's kernels.

\command{nvcc} is looked for at \env{CUDR_NVCC}, or else where NVRTC is, and
\code{gpu_install("nvcc")} fetches it. It needs the host's C++ compiler, and
takes seconds where NVRTC takes milliseconds. Without it, put the host code
between \code{#ifndef __CUDACC_RTC__} and \code{#endif}.
}
\section{Several files}{
\code{gpu_load(c("a.cu", "b.cu"))} compiles each with \code{-rdc=true} and links
them, so one can use the functions and \code{extern} variables of another. Each
is cached by itself. Leave out the files that hold only host code. A
\code{static} kernel or variable cannot be fetched if another file has one of the
same name. A kernel cannot launch another: there is no dynamic parallelism.
}
\section{The cache}{
Compiled code is kept in the folder \env{CUDR_CACHE}, or else under
\code{tools::R_user_dir("cudr", "cache")}. A change to the code, a header that it
includes, the options, the device's architecture or the compiler compiles it afresh.
Code in which a macro names a header (\code{#include NAME}) is never cached.

The least recently used entries go when there are more than 4096, or more bytes
than \env{CUDR_CACHE_SIZE} (by default 512 MiB; 0 stores nothing). Only you can
read the entries, processes can share the folder, and it is safe to delete.
}
\section{R Markdown}{
Once cudr is loaded, knitr has a \code{cuda} engine. A chunk that begins
\verb{```{cuda, output.var = "mod"}} compiles to the module \code{mod}, for later
chunks to use. Without \code{output.var}, the name is the chunk's label, or
\code{mod} if it has none. \code{engine.opts} is a list that may hold
\code{options}, \code{include} and \code{compiler}. With \code{error = TRUE}, the compiler's errors are
shown in the document.
}
\section{In a package}{
Put the files under \file{inst/}, and call
\code{gpu_load(system.file("kernels.cu", package = "yours"))} on first use. To
serve users who have no compiler, ship a file from \code{\link{gpu_build}}. The package's
tests run on the CPU device where there is no GPU.
}
\value{
A \code{gpu_module}. \code{names()} lists its kernels, and \code{print()} shows
their signatures, registers and memory, and its templates and variables. \code{gpu_ptx()} gives a
string for each file.

Code that does not compile raises a \code{cudr_compile_error}, with the fields
\code{log}, \code{file}, \code{line} and \code{source_line}. An image that the
driver refuses raises a \code{cuda_error}, with its \code{log}.
}
\seealso{\code{\link{gpu_kernel}}, \code{\link{gpu_global}}, \code{\link{gpu_tune}}}
\examples{
# PTX needs no compiler.
gpu_load(system.file("examples", "distances.ptx", package = "cudr"))

if (gpu_can_compile()) {
  mod <- gpu_compile('
    __global__ void saxpy(int n, float a, const float *x, float *y) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] += a * x[i];
    }')
  print(mod)
  x <- gpu_array(1:1000, "float32")
  y <- gpu_zeros(1000, "float32")
  mod$saxpy(n = 1000, a = 2, x, y, .threads = 1000)
  print(y[1:5])
  cat(substr(gpu_ptx(mod), 1, 400))
}
}
