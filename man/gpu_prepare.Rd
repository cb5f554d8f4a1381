\name{gpu_prepare}
\alias{gpu_prepare}
\title{Check a Launch Once and Repeat It}
\description{
Checks and packs a kernel's arguments, and returns a function that launches it.
}
\usage{
gpu_prepare(.kernel, ..., .cluster = NULL, .cooperative = FALSE)
}
\arguments{
\item{.kernel}{A kernel, or a \code{CUfunction} from the bindings: see
  \code{\link{gpu_kernel}}.}
\item{\dots}{Its arguments and launch options. Without \code{.stream}, each launch
  goes to the stream that is current at the time.}
\item{.cluster}{The size of a cluster of blocks, as one to three numbers. Needs
  compute capability 9.0.}
\item{.cooperative}{Whether all blocks must run at once, as \code{grid.sync()}
  needs.}
}
\value{
A function of no arguments, which returns what the kernel call would. It keeps its
arrays alive, and sees their current contents. It does not survive
\code{\link{saveRDS}}.
}
\seealso{\code{\link{gpu_graph}} to replay several launches.}
\examples{
if (gpu_can_compile()) {
  mod <- gpu_compile('__global__ void count(int *total) { atomicAdd(total, 1); }')
  total <- gpu_zeros(1, "int32")
  step <- gpu_prepare(mod$count, total, .grid = 2, .block = 5)
  for (i in 1:100) step()
  total[]
}
}
