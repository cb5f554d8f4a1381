\name{gpu_install_nvrtc}
\alias{gpu_install_nvrtc}
\alias{gpu_can_compile}
\title{Get NVRTC}
\description{
\code{\link{gpu_compile}}, \code{\link{gpu_function}} and arithmetic on arrays need NVRTC, NVIDIA's
run-time compiler, which works without a GPU. \code{gpu_can_compile} says whether cudr finds it, and
\code{gpu_install_nvrtc} downloads it.
}
\usage{
gpu_can_compile()
gpu_install_nvrtc(folder = NULL)
}
\arguments{
  \item{folder}{Where to install. The default is \file{cuda} under
    \code{tools::R_user_dir("cudr", "data")}, where cudr looks by itself. For any other folder, set
    \env{CUDA_HOME} to it.}
}
\details{
\code{gpu_install_nvrtc} installs NVRTC 13.0 and the CUDA headers, or 12.9 if \command{nvidia-smi}
shows a driver older than 580 or a GPU below compute capability 7.5. It uses conda-forge if
\command{micromamba}, \command{mamba} or \command{conda} is on the path, and otherwise NVIDIA's
wheels through \command{pip}. NVIDIA's licence applies to these files.

cudr takes the first NVRTC 12 or 13 that it finds, except that with a driver for CUDA 12 it looks
everywhere for NVRTC 12 first:
\enumerate{
  \item at \env{CUDR_NVRTC};
  \item under \env{CUDA_HOME} or \env{CUDA_PATH};
  \item in the default \code{folder};
  \item beside \command{nvcc};
  \item under \env{LD_LIBRARY_PATH}, \env{CONDA_PREFIX} or \env{VIRTUAL_ENV};
  \item under \file{/usr/local/cuda} or \file{/opt/cuda}, or in the wheels of \command{python3};
  \item in an R package named like \code{cuda12.8};
  \item on the system's library path.
}
}
\value{
\code{gpu_can_compile} gives \code{TRUE} or \code{FALSE}. \code{gpu_install_nvrtc} gives the folder,
invisibly.
}
\examples{
gpu_can_compile()
\dontrun{
gpu_install_nvrtc() # Downloads several hundred megabytes.
}
}
