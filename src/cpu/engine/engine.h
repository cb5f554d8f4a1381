// All that the CPU device's driver needs to load and run PTX.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/ptx/load_error.h"

#include "cpu/engine/written.h"

namespace cudr::cpu {

struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  uint64_t count() const { return uint64_t{x} * y * z; }
};

// One allocation, as kernels see it.
struct Region {
  uint64_t base = 0;  // device address
  uint64_t size = 0;
  std::byte* host = nullptr;  // the byte at `base`; aligned as `base` is, up to 16
  bool freed = false;
  bool read_only = false;        // such as a __constant__ variable
  std::shared_ptr<void> owner;   // keeps `host` mapped while a running kernel has it cached
  uint8_t* written = nullptr;    // if tracked: for each byte, whether it has ever been written
  WrittenPages written_pages{};  // optional
};

// Global memory, whose addresses lie below 2^56. Called from several threads at once; answers are
// cached within one run().
class AddressSpace {
 public:
  virtual ~AddressSpace() = default;

  // The region that holds `address`. Failing that, the one that it most likely strayed from,
  // which is used only to word the fault.
  virtual std::optional<Region> find(uint64_t address) const = 0;

  // malloc() and free() in device code: 0 when the heap is full, false for a bad pointer.
  virtual uint64_t heap_allocate(uint64_t size) = 0;
  virtual bool heap_free(uint64_t address) = 0;
};

struct Function;  // decoded code, private to the engine
struct Code;

struct Kernel {
  struct Parameter {
    uint32_t offset = 0, size = 0;
  };

  std::string name;
  std::vector<Parameter> parameters;
  uint32_t parameter_bytes = 0;
  uint32_t shared_bytes = 0;  // static only
  uint32_t local_bytes = 0;
  std::optional<Dim3> max_block;       // .maxntid, which limits the product
  std::optional<Dim3> required_block;  // .reqntid
  bool prints = false, uses_heap = false;
  std::string refusal;  // why it cannot be launched, if it needs what the device lacks
  const Function* function = nullptr;
};

// A .global or .const variable of a module.
struct Variable {
  std::string name;
  uint64_t size = 0;
  uint32_t alignment = 1;
  bool constant = false;
  bool managed = false;
};

// A loaded PTX text. It never changes, so contexts and threads can share it.
struct Program {
  int target = 0;  // 75 for ".target sm_75"
  uint32_t constant_bytes = 0;
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
  std::shared_ptr<const Code> code;
};

// Keeps kernels from using wider vectors. It has no effect once a program has been loaded.
void limit_vector_bits(unsigned bits);

// Throws LoadError. The result does not refer to `ptx`.
std::shared_ptr<const Program> load_program(std::string_view ptx);

// Whether the device itself defines it, as it does vprintf.
bool is_builtin_function(std::string_view name);

// Writes all the first bytes of program.variables[index], zeros included, to `host`.
// `addresses` holds the device address of each variable, in order.
void initialize_variable(const Program& program, size_t index,
                         const std::vector<uint64_t>& addresses, std::byte* host);

// The caller has checked the shape and the shared memory against the device's limits, and that
// the kernel has no refusal.
struct Launch {
  std::shared_ptr<const Program> program;
  const Kernel* kernel = nullptr;
  std::vector<uint64_t> variable_addresses;
  Dim3 grid, block;
  uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;  // kernel->parameter_bytes of them
  bool cooperative = false;           // all blocks are resident at once, and may sync
};

struct RunOptions {
  unsigned threads = 1;  // host threads, counting the caller's
  bool check_races = false;
  bool check_unwritten = false;               // in shared memory; each Region says so for itself
  uint32_t multiprocessors = 1;               // what %nsmid reads
  size_t printf_bytes = size_t{1} << 20;      // output past this is dropped
  size_t stack_bytes = 1024;                  // CU_LIMIT_STACK_SIZE, which bounds recursion
  const std::atomic<bool>* cancel = nullptr;  // polled while the kernel runs
};

struct Fault {
  enum class Kind {
    kOutOfBounds,
    kMisaligned,
    kFreed,
    kAddressSpace,  // a write to constant memory, an atomic on local memory
    kAssertion,
    kTrap,
    kDeadlock,  // a barrier that can never complete
    kRace,
    kUnwritten,
    kStackOverflow,
    kIllegalInstruction,  // a bad indirect call, member mask or barrier operand
    kOutOfMemory,         // of the host
    kCancelled,
  };

  Kind kind = Kind::kTrap;
  Dim3 block{0, 0, 0};
  std::string file;  // empty, and line 0, where the PTX has no .loc
  int line = 0;
  std::string message;  // for the user, complete with the kernel, the place and the thread
};

struct RunResult {
  std::optional<Fault> fault;
  std::string output;  // of printf
};

// Runs a grid to its end, and never throws. Several threads may call it at once.
RunResult run(const Launch& launch, AddressSpace& memory, const RunOptions& options);

}  // namespace cudr::cpu
