\name{gpu_kernel}
\alias{gpu_kernel}
\alias{$.gpu_module}
\title{Kernels as R Functions}
\description{
\code{mod$name} and \code{gpu_kernel()} give an R function whose arguments are
the kernel's parameters. Calling it checks each against its C++ type, and
launches the kernel.
}
\usage{
gpu_kernel(mod, name = NULL, signature = NULL)

\method{$}{gpu_module}(x, name)
}
\arguments{
\item{mod, x}{A module from \code{\link{gpu_compile}} or \code{\link{gpu_load}}.
  \code{mod} may also be a \code{CUmodule} from the bindings or, with no \code{name},
  a \code{CUfunction}. These may need a \code{signature}.}
\item{name}{The name in the source: \code{"saxpy"}, \code{"stats::sum"} (the
  namespace is optional), an overload as \code{"fill(float*, int)"}, or a
  template instance as \code{"scale<float>"}, which is compiled on first use.}
\item{signature}{C parameters, such as \code{"const float *x, int n"}, for an
  image that does not reveal them. Write a struct in full:
  \code{"struct { int n; float w[3]; } p"}.}
}
\section{Launch options}{
These follow the kernel's own arguments, by name.
\describe{
\item{\code{.threads}}{How many threads to run, such as \code{length(x)}, or \code{dim(m)} for
  two or three dimensions. cudr picks a block of up to 256 threads and rounds up
  to whole blocks. The kernel must therefore test its index, as in
  \code{if (i < n)}. Zero threads does nothing.}
\item{\code{.grid}, \code{.block}}{The number of blocks, and of threads in each. Each is
  one to three numbers, as in
  \code{<<<grid, block>>>}. \code{.block} may also go with \code{.threads}. Give
  it if the kernel assumes a block size.}
\item{\code{.shared}}{Bytes of dynamic shared memory, up to the device's limit.}
\item{\code{.stream}}{A \code{\link{gpu_stream}}; by default the current one.}
}
}
\section{Arguments}{
\tabular{ll}{
\strong{Parameter} \tab \strong{Takes} \cr
Integer, \code{bool} \tab A whole number in range, an \code{integer64} or a
  decimal string. Not \code{NA} \cr
Floating, \code{__half}, complex \tab A number \cr
Enum \tab An enumerator's name, or a number \cr
Struct, union \tab A named list. Fields left out are zero \cr
\code{float2} and the like \tab Also \code{c(1, 2)}, or \code{1+2i} \cr
Array in a struct \tab A list or a vector with every element, in memory order \cr
Any of these \tab Its bytes, as a raw vector \cr
\code{T *} \tab A \code{\link{gpu_array}} of that type, an R vector, a
  \code{CUdeviceptr} or \code{NULL} \cr
\code{int *} \tab Also a \code{logical} array \cr
\code{const char *} \tab Also a string \cr
\code{void *}, pointer to a struct \tab An array of any type, whose bytes are taken as they are \cr
Pointer to a struct \tab Also a data frame, with a row for each struct and columns
  named after fields \cr
\code{const} pointer to a struct \tab Also a named list, or a list of them \cr
\code{T **} \tab A list of what \code{T *} takes \cr
Texture or surface object \tab Its handle
}
An R vector given for a pointer is converted and uploaded, and is never modified.
Matrices are stored by column, so one that holds a \code{float2} for each point has
two \emph{rows}.

Compiled files lose the parameters' names, so the arguments are \code{arg1},
\code{arg2} and so on. An \code{extern "C"} kernel loses its pointers' types as well.
A 64-bit parameter of unknown type takes any array. Where a conversion would need
a guess, the error asks for \code{signature}.
}
\section{Templates and variables}{
A template instance that is compiled on first use has its own copy of the module. If it uses the
module's \code{__device__} or \code{__constant__} variables, each launch copies
them across. To avoid that, instantiate it in the source:
\code{template __global__ void scale<float>(float *, int);}.
}
\value{
A function of class \code{gpu_kernel}. It queues the launch and returns
\code{NULL} invisibly, so a fault shows at the next wait. If R vectors or data frames were given
for pointers that are not \code{const}, it waits and returns their updated copies
in a named list, as \code{\link{.C}} does.

A wrong argument raises a \code{cudr_argument_error} before anything runs, and an
unknown name a \code{cudr_name_error}.
}
\seealso{\code{\link{gpu_prepare}} for the fastest repeated launch.}
\examples{
if (gpu_can_compile()) {
  mod <- gpu_compile('
    struct Line { double slope, intercept; };
    template <class T> __global__ void apply(Line line, T *x, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] = line.slope * x[i] + line.intercept;
    }')
  apply_line <- gpu_kernel(mod, "apply<double>")
  print(apply_line)
  print(apply_line(list(slope = 2, intercept = 1), x = 1:5, n = 5, .threads = 5))
  try(apply_line(list(slope = 2), x = 1:5, n = 1.5, .threads = 5))
}
}
