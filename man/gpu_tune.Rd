\name{gpu_tune}
\alias{gpu_tune}
\alias{print.gpu_tuning}
\alias{plot.gpu_tuning}
\alias{as.data.frame.gpu_tuning}
\title{Find a Kernel's Fastest Launch}
\description{
Times a kernel for each combination of block size and macro values, checks that
the results agree, and gives the table and the best launch.
}
\usage{
gpu_tune(.kernel, ..., .threads = NULL, .grid = NULL, .block = 2^(5:10),
         .shared = 0L, .define = list(), .result = identity,
         .tolerance = 1e-4, .times = 5L)
}
\arguments{
\item{.kernel}{A kernel, such as \code{mod$name}.}
\item{...}{Its arguments.}
\item{.threads, .grid, .shared}{As for a launch (see \code{\link{gpu_kernel}}),
  or a function of the setting that is being tried. A setting is a list such as
  \code{list(block = 64, TILE = 8)}.}
\item{.block}{The block sizes to try, or a list of shapes such as
  \code{c(16, 16)}. If the macros decide the block, give a function such as
  \code{function(setting) rep(setting$TILE, 2)}.}
\item{.define}{The values to try for each macro, as in
  \code{list(TILE = c(8, 16))}. The source is compiled with \code{-D} for each
  combination, so it must define the macro only inside \code{#ifndef}.}
\item{.result}{A function that picks the results to compare between settings. It gets a named list, as R
  values, of the arguments and the module's variables after a launch. Use it to
  leave out scratch space, or to add up the partial sums of blocks.}
\item{.tolerance}{How far a floating-point number may differ, relative to its
  own size, or to its vector's mean size if that is more. Integers must be equal.}
\item{.times}{How many launches to time, after one that is not timed.}
}
\details{
Each launch runs on fresh copies of the arrays and of the module's variables, so
tuning changes none of your data. The device needs room for the copies. Memory
that the kernel reaches only through an address kept as a number is not copied.
A \code{static} variable whose name several files have cannot be copied either, so
a kernel that uses one is refused, unless it is \code{const} or \code{__constant__}.

The time is the median of the kernel's own, without transfers. On the CPU device
it says nothing about a GPU.

Results are compared with those of the first setting that runs, so put one that
you trust first. A setting that disagrees raises a warning and is never chosen.
One that the compiler or the device refuses is noted in the table.
}
\value{
A list of class \code{gpu_tuning}, which prints and plots its table. In the plot,
the best setting is filled, and one that disagrees is a cross.
\item{table}{A data frame with a row for each setting: \code{block}, the macros,
  \code{seconds}, \code{agrees}, and the \code{problem} if it did not run.}
\item{best}{The fastest setting that agrees.}
\item{kernel}{The kernel, compiled for that setting. With \code{.define} it is in
  a module of its own, whose variables start as you had set the original's.}
\item{launch}{A function that launches it on your own arguments, as from
  \code{\link{gpu_prepare}}.}
}
\examples{
if (gpu_can_compile()) {
  mod <- gpu_compile(options = "-DEACH=1", '
    __global__ void twice(int n, double *x) {
      int first = EACH * (blockIdx.x * blockDim.x + threadIdx.x);
      for (int i = first; i < first + EACH && i < n; ++i) x[i] *= 2;
    }')
  x <- gpu_array(runif(1e4))
  tuned <- gpu_tune(mod$twice, 1e4, x,
    .block = c(64, 256), .define = list(EACH = c(1, 4)),
    .threads = function(setting) ceiling(1e4 / setting$EACH)
  )
  print(tuned)
  plot(tuned)
  tuned$launch()
}
}
