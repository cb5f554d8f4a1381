\name{gpu_graph}
\alias{gpu_graph}
\title{Record Work and Replay It}
\description{
Records the launches and copies of \code{expr} without running them. A replay then costs one launch,
however many kernels it holds.
}
\usage{
gpu_graph(expr)
}
\arguments{
  \item{expr}{Code that queues device work. R evaluates it once.}
}
\details{
A replay works on the same arrays as \code{expr}, with whatever they hold by then. Single numbers keep
the values that they had when recorded. To give it new input, overwrite an array with
\code{\link{gpu_write}}.

Arrays made inside \code{expr} are allocated once, and are filled by each replay. The graph keeps
alive every array and module that it uses, even after \code{\link{gpu_free}}.

Nothing runs during the recording, so \code{expr} cannot download a value or wait. Nor can it use an
event, a stream of your own or another graph. Each raises a \code{cudr_capture_error}. After any
error the recording is dropped and the device stays usable. A graph does not survive saving.
}
\value{
A function with one argument, \code{.stream = NULL}, that queues a replay. The bindings accept it as
a \code{CUgraph} or a \code{CUgraphExec}.
}
\examples{
from <- gpu_array(c(1, 2, 3))
to <- gpu_zeros(3, "float64")
copy <- gpu_graph(gpu_write(to, from))
to[] # Nothing has run yet.

gpu_write(from, c(4, 5, 6))
copy()
to[]
}
