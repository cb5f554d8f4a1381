\name{gpu_devices}
\alias{gpu_devices}
\alias{gpu_use}
\alias{gpu_available}
\alias{gpu_cpu_driver}
\title{List and Choose Devices}
\description{
\code{gpu_devices} lists the devices, and \code{gpu_use} chooses the one on which new arrays,
streams and launches go. \code{gpu_available} tells a real GPU from the CPU device.
}
\usage{
gpu_devices()
gpu_use(device)
gpu_available()
gpu_cpu_driver()
}
\arguments{
  \item{device}{A device's number, counted from 0.}
}
\details{
An array stays on the device where it was made. The driver's own routines, such as
\code{\link{cuMemAlloc}}, follow \code{gpu_use} too. Listing the devices uses no memory on any of them.
}
\value{
\code{gpu_devices} gives a data frame with the columns \code{device}, \code{name},
\code{compute_capability}, \code{memory} (in bytes), \code{multiprocessors} and \code{current}.

\code{gpu_use} gives the previous device, invisibly.

\code{gpu_available} gives \code{TRUE} if cudr is using a real GPU. It never raises an error.

\code{gpu_cpu_driver} gives the path of the CPU device's library, which other programs can load in
place of \file{libcuda.so.1} or \file{nvcuda.dll}.
}
\seealso{\code{\link{gpu_sitrep}}, \link{cudr-settings}}
\examples{
gpu_devices()
previous <- gpu_use(0)
gpu_available()
basename(gpu_cpu_driver())
gpu_use(previous)
}
