\name{gpu_global}
\alias{gpu_global}
\title{A Module's Variable as an Array}
\description{
Gives the memory of a \code{__device__}, \code{__constant__} or
\code{__managed__} variable on the current device, without a copy.
}
\usage{
gpu_global(mod, name, type = NULL)
}
\arguments{
\item{mod}{A module from \code{\link{gpu_compile}} or \code{\link{gpu_load}}, or a
  \code{CUmodule} from the bindings, which reveals no types.}
\item{name}{The variable's name in the source.}
\item{type}{An element type (see \code{\link{gpu_array}}) in which to see the
  bytes. By default it is the variable's own. A struct of mixed fields is
  \code{"uint8"}. Give it for an array or an integer in a \file{.ptx} file, since PTX records
  neither an array's element type nor whether an integer is signed.}
}
\value{
A \code{\link{gpu_array}}, which keeps the module loaded. C's last index runs
fastest and R's first, so \code{float t[4][2]} has \code{dim} \code{c(2, 4)}.

Each device has its own variables, and saving a module does not save their values.
}
\examples{
if (gpu_can_compile()) {
  mod <- gpu_compile('
    __constant__ double weights[3];
    __device__ double total;
    __global__ void add_up() { total = weights[0] + weights[1] + weights[2]; }')
  gpu_write(gpu_global(mod, "weights"), c(1, 10, 100))
  mod$add_up(.threads = 1)
  gpu_global(mod, "total")[]
}
}
