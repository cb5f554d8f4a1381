\name{cpu-device}
\alias{cpu-device}
\title{The CPU Device}
\description{
The CPU device is a library with the interface of NVIDIA's driver that runs PTX on the host's
processors. cudr uses it where there is no driver, or where \env{CUDR_DRIVER} is \code{cpu}. It
reports compute capability 8.9 and that architecture's limits: 1024 threads in a block, and 48 KiB
of shared memory, or 99 KiB on request. It checks every access, so that a wrong kernel fails here
with its source line.
}
\section{Settings}{
These environment variables are read when the device is first used. A bad value is an error.
\describe{
  \item{\env{CUDR_CPU_CHECK}}{Any of these, with commas between them. \code{race} and
    \code{unwritten} turn on the checks below. \code{sticky} makes a fault fatal to the context, as
    on a GPU.}
  \item{\env{CUDR_CPU_THREADS}}{Host threads for each kernel. The default is one for each
    processor, or two under \command{R CMD check}.}
  \item{\env{CUDR_CPU_MEMORY}}{Bytes of each device, with an optional \code{K}, \code{M} or
    \code{G}. By default the devices share half of the host's memory. Managed memory counts.}
  \item{\env{CUDR_CPU_DEVICES}}{The number of devices, from 1 to 16.}
  \item{\env{CUDR_CPU_VECTOR_BITS}}{The widest vectors that kernels use, if the processor has them:
    512 (the default) for AVX-512, 256 for AVX2, or 128 for neither, as on arm64. Results have the
    same bits with each.}
}
}
\section{What it runs}{
It takes 64-bit PTX of any \code{.version} and \code{.target}, as long as its instructions are those
of \code{sm_89} in version 9.0, or volatile local accesses. Directives that later versions add are passed over. The PTX may be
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
\itemize{
  \item An access that is out of bounds, misaligned, or to freed memory. Each allocation, module
    variable and shared variable has its own bounds. A thread's local arrays have one between them,
    because the compiler merges them into one variable: an overrun from one into the next is not
    caught.
  \item A write to constant memory.
  \item A failed assertion, or a trap.
  \item A barrier or warp operation that can never complete, a warp whose threads wait at different
    \code{__syncthreads()} calls, and a lane that its own member mask leaves out.
  \item Invalid metadata in a sparse \code{mma}.
  \item A call through a bad pointer, and recursion or \code{alloca} past \code{CU_LIMIT_STACK_SIZE}.
}
A fault is reported once, by the next wait, query or blocking copy in its context. Other queued
kernels and copies still run, and host functions are skipped until then. The device stays usable.
Ctrl-C stops an endless kernel, which includes one that polls a flag or an \code{mbarrier} in vain.
It does so in any call that blocks: a wait, a copy, a release, or a launch on a full stream.
}
\section{Optional checks}{
\code{race} reports two threads of a launch that touch the same byte of shared or global memory, one
of them writing, with nothing to order them: no barrier, no \code{__syncwarp()}, and no fence followed
by an atomic or volatile read. It gives both threads and both lines. So it also catches a false promise
of \code{\link{gpu_independent}}. Two atomic or volatile accesses do not race, nor do two writes of
one value.

In global memory, a plain read does not race with an atomic update either, and some races go unseen:
\itemize{
  \item those between different launches;
  \item those of a read that comes after a buffer's first 65,536 reads and before its first write;
  \item those of two accesses that host threads make at the same instant, which
    \code{CUDR_CPU_THREADS=1} rules out;
  \item those that a word's last write and last two readers do not show;
  \item those after a block has synchronized some 65,000 times, or in a grid of 2^32 threads.
}

\code{unwritten} reports a read or an atomic update of device or shared memory that no kernel, upload
or memset has written. A copy within the device passes on which bytes are written. One written byte
in a word or a vector is enough, so that a struct may be copied with its padding. Local, pinned and
managed memory and downloads are not checked; there, junk shows the mistake.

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
  \item{Departures from the PTX manual}{On an H100 with CUDA 13.0, scalar video instructions with
    \code{.sat}, \code{.min} or \code{.max} often departed from the manual, and a kernel that loops
    over \code{grid.sync()} gave wrong results under \code{-G}. The CPU device follows the manual in
    these, except that \code{vmad} follows the machine code for \code{sm_90}, which takes the addend
    and any whole \code{.u32} factor as signed.}
  \item{Junk}{Fresh global, shared and local memory holds \code{0x7FF9} in every two bytes, which
    reads as \code{NaN} in each floating-point type of 16 bits or more. So does a shuffle from a lane
    that takes no part. \code{cp.async} delivers only when it is
    waited for. The elements of a \code{wmma} fragment are in another order.}
  \item{Threads}{The lanes of a warp run together where they can. In the first block of every 64,
    each warp runs to its next barrier before another starts; in the others, warps keep in step. A
    missing barrier often gives a wrong answer, but only the race detector is sure to see it.
    Memory is as strongly ordered as the host's,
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
  \item{Figures}{Times are the host's, and \code{clock()} counts nanoseconds. There are always 8
    multiprocessors.}
  \item{Registers}{The count is that of NVRTC's assembler for \code{sm_89}, and limits a block as on
    such a GPU. It is taken when a kernel is printed, given to a binding, or launched with over 256
    threads in a block. Without NVRTC, under \code{-G}, for linked files and for modules loaded through
    the bindings, there is no count: the attribute is 0, and any block of 1024 threads runs.}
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
