\name{cudr-saving}
\alias{cudr-saving}
\alias{gpu_spread}
\title{Save Device Objects and Send Them to Workers}
\description{
Arrays, modules, kernels and the results of \code{gpu_function()} survive \code{\link{saveRDS}()},
\code{\link{save.image}()} and the trip to and from a worker. Reading one loads \pkg{cudr}, and it
goes to whichever device is current when its contents are first used.

\code{gpu_spread()} gives each worker of a cluster a device, taking each machine's devices in turn.
}
\usage{
gpu_spread(cluster)
}
\arguments{
  \item{cluster}{A cluster from \code{parallel::makeCluster()}, \code{future::makeClusterPSOCK()} or
    \code{mirai::make_cluster()}.}
}
\details{
An array is saved with the values that it has at that moment. While R writes it, one copy of it
is in host memory. If \code{x} and \code{y} share memory and are saved in one file, they share it
again after \code{\link{load}()}. A \link[=gpu_view]{view} comes back as an independent copy.

With \code{version = 2}, R's old format, an array comes back as an R value, which \code{gpu_array()}
uploads again. In that format, an array that cannot be read makes the whole save fail.

A freed array is saved as freed. One that cannot be read, as after a device fault, is saved without
its contents, with a message. Either is an error when used, and the rest of the file is intact.

Streams, events, graphs and the bindings' handles belong to one process. Saving one succeeds, but
using the copy is an error.

CUDA does not survive a fork: once the parent has used a device, \code{parallel::mclapply()} and
\code{future::multicore} cannot. Use a cluster, \code{future::multisession} or \pkg{mirai}. To
spread \pkg{future}'s workers, call \code{gpu_spread(cluster)} and then
\code{plan(future::cluster, workers = cluster)}.
}
\value{
The number of each worker's device, invisibly.
}
\examples{
file <- tempfile()
saveRDS(gpu_array(c(1, NA, 3), "float32"), file)
readRDS(file)
unlink(file)

\donttest{
cluster <- parallel::makeCluster(2)
gpu_spread(cluster)
x <- gpu_array(1:10)
parallel::parLapply(cluster, 1:2, function(i, x) x[i], x)
parallel::stopCluster(cluster)
}
}
