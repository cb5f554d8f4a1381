\name{cpu-device}
\alias{cpu-device}
\title{The CPU Device}
\description{
The CPU device lets cudr's programs run on a machine with no GPU. It imitates NVIDIA's driver, and
runs the compiled kernels (PTX) on your processors. cudr uses it where there is no driver, or where
\env{CUDR_DRIVER} is \code{cpu}.

It checks every memory access, so a wrong kernel fails with its source line: see
\code{vignette("debugging")}. Its timings say nothing about a GPU's. If you write only R and no CUDA
C++, only the next section concerns you.
}
\section{Settings}{
These environment variables are read when the device is first used. A bad value is an error.
\describe{
  \item{\env{CUDR_CPU_CHECK}}{Any of these, with commas between them. \code{race} and
    \code{unwritten} turn on the checks below. \code{sticky} makes a fault fatal to the context, as
    on a GPU.}
  \item{\env{CUDR_CPU_THREADS}}{How many processor threads run a kernel. The default is one for each
    processor, or two under \command{R CMD check}.}
  \item{\env{CUDR_CPU_MEMORY}}{The memory of each device in bytes, or as in \code{512M} or
    \code{4G}; \code{K} works too. By default the devices share half of the host's memory. Managed
    memory counts towards it.}
  \item{\env{CUDR_CPU_DEVICES}}{The number of devices, from 1 to 16.}
  \item{\env{CUDR_CPU_VECTOR_BITS}}{The widest vector instructions to use, if the processor has them:
    512 (the default) for AVX-512, 256 for AVX2, or 128 for neither, as on arm64. Results have the
    same bits with each.}
}
}
\section{What it runs}{
It reports compute capability 8.9, and has that architecture's limits: 1024 threads in a block, and
48 KiB of shared memory, or 99 KiB on request.

It takes 64-bit PTX of any \code{.version} and \code{.target}. The instructions must be those that
\code{sm_89} has in PTX 9.0, or volatile accesses to local memory. Directives from later versions are
ignored. The PTX may be
inside a fat binary. A compressed fat binary needs libzstd or liblz4.
\tabular{ll}{
  Integers \tab Arithmetic, bit fields, carry chains, dot products and video instructions \cr
  Floats \tab \code{f64}, \code{f32}, \code{f16}, \code{bf16} and packed pairs, with their
    modifiers; conversions for \code{tf32} and fp8 \cr
  Memory \tab Every state space, generic addresses, vectors, 128-bit registers, atomics, fences,
    \code{alloca}, \code{cp.async} and \code{mbarrier} \cr
  Control \tab Calls, recursion, indirect calls and branches, named barriers and cooperative
    launches \cr
  Warps \tab \code{shfl}, \code{vote}, \code{match}, \code{redux} and \code{activemask}, also under
    divergence \cr
  Matrices \tab \code{ldmatrix}, \code{movmatrix}, \code{wmma}, and dense and sparse \code{mma} \cr
  Functions \tab \code{printf}, \code{assert}, \code{malloc} and \code{free}
}
The linker joins PTX, and its result is PTX too.
The driver also has devices, contexts, modules and libraries; linear, pitched, pinned, registered,
managed and pooled memory; copies in up to three dimensions and between peers; memsets; streams,
events and host functions; capture and graphs; occupancy and function attributes. Python's
\code{cuda.bindings} and \code{cuda.core} can use it: link \code{\link{gpu_cpu_driver}()} as
\file{libcuda.so.1}.
}
\section{What it refuses}{
Loading fails, naming the line, for 32-bit PTX and for a name that nothing defines. As with NVIDIA's
driver, it also fails for an instruction that is newer than the module's \code{.version} or
\code{.target}. Images that hold only machine code are refused too.

A kernel that needs textures, surfaces, clusters, TMA, \code{wgmma} or any other instruction past
\code{sm_89} loads with the rest of its module. Launching it fails with
\code{CUDA_ERROR_NOT_SUPPORTED}, naming the line and the feature. So does one that passes a
\code{.reg .b128} to or from a function, or reads a function's parameter or result with
\code{ld.param.b128}: NVIDIA's assembler takes these, but its machine code loses the value.

These routines return \code{CUDA_ERROR_NOT_SUPPORTED}: CUDA arrays, textures, surfaces,
tensor maps, virtual memory, IPC, multicast, external and graphics resources, batched copies, stream
memory operations, stream and node attributes, user objects, conditional nodes, green contexts,
logs, core dumps and checkpoints. libcudart, cuBLAS and CuPy need NVIDIA's private tables, and
cannot use the device.

The reader's limits are 256 levels of nesting, 2^22 registers in a declaration, 2^40 bytes in a
variable, 64 KiB in a function's parameter, 2^20 different constants in a module, and 4094 shared
variables in a kernel and as many outside kernels. A module may expand to 2^21 operations and
registers, plus one for each byte of its text.
}
\section{Faults}{
These are always caught. The error names the kernel, block, thread and source line, and for an
access the offset and the buffer's size. PTX without \code{.loc} directives gives its own line.
When the compiler moves a read out of a loop, it may label it with an earlier line; the option
\code{"-G"} of \code{\link{gpu_compile}} prevents that.
\itemize{
  \item An access that is out of bounds, misaligned, or to freed memory. Each allocation, module
    variable and shared variable has its own bounds. The exception is a thread's local arrays, which
    the compiler merges into one variable. An overrun from one of those into the next is not caught.
  \item A write to constant memory.
  \item A failed assertion, or a trap.
  \item A barrier or warp operation that can never complete, a warp whose threads wait at different
    \code{__syncthreads()} calls, and a call such as \code{__shfl_sync()} whose mask leaves out the
    calling thread.
  \item Invalid metadata in a sparse \code{mma}.
  \item A call through a bad pointer, and recursion or \code{alloca} past \code{CU_LIMIT_STACK_SIZE}.
}
A fault is reported once, by the next wait, query or blocking copy in its context. Other queued
kernels and copies still run, and host functions are skipped until then. The device stays usable.

Ctrl-C stops a kernel that never ends, such as one that polls a flag that nobody sets. It works
wherever R is waiting: for a result, a copy, the release of memory, or room on a full stream.
}
\section{Optional checks}{
A race is two threads of a launch using the same byte of shared or global memory, at least one of them
writing, in no fixed order. A barrier or \code{__syncwarp()} fixes the order, and so does a fence
followed by an atomic or volatile read. \code{race} reports both threads and both lines. It
therefore catches a false promise of \code{\link{gpu_independent}}. Two atomic or volatile accesses
do not count as a race, nor do two writes of the same value.

In global memory, a plain read does not race with an atomic update either, and some races go unseen:
\itemize{
  \item races between different launches;
  \item a race with a read that comes after a buffer's first 65,536 reads and before its first write;
  \item a race between two accesses that the host makes at the same instant.
    \code{CUDR_CPU_THREADS=1} rules this out;
  \item a race with an older access, since only the last write and the last two readers of each word
    are remembered;
  \item races after a block has synchronized some 65,000 times, or in a grid of 2^32 threads.
}

\code{unwritten} reports a read or an atomic update of device or shared memory that no kernel, upload
or memset has written. A copy of unwritten bytes is unwritten too. A read passes if any one of its
bytes has been written, so that a struct may be copied with its padding. Local, pinned and managed
memory and downloads are not checked; there, look for unexpected \code{NaN}s.

For a buffer that a kernel writes, \code{race} takes up to eight times its size in host memory, or 32
times if its elements are single bytes. \code{unwritten} doubles each allocation.
}
\section{How it differs from a GPU}{
\describe{
  \item{Rounding}{IEEE operations are exact to the bit. NVIDIA's assembler may fuse a \code{mul}
    and an \code{add} that name no rounding mode, and this device never does. Approximate
    instructions, such as those of \code{--use_fast_math}, are closer to the true value here, and
    matrix instructions keep their sums in double precision. Where several operands of a
    double-precision operation are NaN, this device passes on the first. A GPU may pass on another,
    so there \code{NA + NaN} can be either.}
  \item{Departures from the PTX manual}{A GPU may depart from the manual in scalar video instructions
    with \code{.sat}, \code{.min} or \code{.max}, and in a loop over \code{grid.sync()} that is compiled
    with \code{-G}. The CPU device follows the manual. Its one exception is \code{vmad}, which takes the
    addend and any whole \code{.u32} factor as signed, as the machine code for \code{sm_90} does.}
  \item{Unwritten memory}{Fresh global, shared and local memory holds \code{0x7FF9} in every two
    bytes, which reads as \code{NaN} in each floating-point type of 16 bits or more. So does a
    shuffle from a lane that takes no part. \code{cp.async} delivers only when it is
    waited for. The elements of a \code{wmma} fragment are in another order.}
  \item{Threads}{A warp is 32 consecutive threads, its lanes, which run together where they can. In
    the first block of every 64, each warp runs to its next barrier before another starts; in the
    others, warps keep in step. A missing barrier often gives a wrong answer, but only the race
    detector is sure to see it. Memory is as strongly ordered as the host's,
    which can hide a missing fence. Blocks start in order, a few at a time: one may wait for an
    earlier block, but for a later one only in a cooperative launch.}
  \item{Stack}{A recursive call is charged its local variables and 8 bytes. A GPU also saves
    registers, and overflows sooner.}
  \item{Streams}{Work that nobody waits for starts about 5 ms late. A wait runs only what it depends
    on, and the newest ready stream or graph node goes first, so a missing wait or edge nearly
    always gives a wrong answer. A small upload from pageable memory, a copy within the device and a
    memset may return before they land, even without \code{Async} in their names. Priorities have no
    effect. Kernel output is written only at a wait.}
  \item{Memory}{Device addresses are not host addresses, and are never reused. Freeing memory or
    unloading a module does not wait for queued work, and the memory lasts until that work ends.
    Work submitted after the free faults.
    Managed memory never moves.}
  \item{Timings}{Times are the host's, and \code{clock()} counts nanoseconds. There are always 8
    multiprocessors.}
  \item{Registers}{A kernel that uses many registers cannot have large blocks, here as on a GPU.
    NVRTC counts them for \code{sm_89}. The count is taken when a kernel is printed, given to a
    binding, or launched with over 256 threads in a block. Without NVRTC, under \code{-G}, for
    linked files and for modules loaded through the bindings, there is no count: the attribute is 0,
    and any block of 1024 threads runs.}
}
}
\seealso{\code{\link{gpu_devices}}, \code{\link{gpu_sitrep}}}
\examples{
if (gpu_can_compile() && !gpu_available()) {
  mod <- gpu_compile("__global__ void fill(int *x) { x[threadIdx.x] = 1; }")
  # The eleventh thread writes past the end.
  try(mod$fill(integer(10), .grid = 1, .block = 11))
}
}
