#include "cpu/driver/image.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>

namespace cudr::cpu::driver {
namespace {

constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kFatMagic = "\x50\xED\x55\xBA";
constexpr size_t kMaxFileBytes = size_t{1} << 30;

// NVIDIA does not document these; they are what nvcc 12 and 13 write.
struct FatHeader {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t body_bytes;
};

struct FatEntry {
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t body_bytes;
  uint32_t compressed_bytes, unknown, code_version, architecture;
};

constexpr uint16_t kPtxEntry = 1;

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

// Takes a header and its body off the front of `bytes`, and gives the body.
template <class Header>
std::string_view take_part(std::string_view& bytes, Header& header) {
  if (bytes.size() >= sizeof header) std::memcpy(&header, bytes.data(), sizeof header);
  require(header.header_bytes >= sizeof header && header.header_bytes <= bytes.size() &&
              header.body_bytes <= bytes.size() - header.header_bytes,
          CUDA_ERROR_INVALID_IMAGE, {"the fat binary is damaged or cut short"});
  const std::string_view body = bytes.substr(header.header_bytes, header.body_bytes);
  bytes.remove_prefix(header.header_bytes + header.body_bytes);
  return body;
}

std::string_view ptx_in_fat_binary(std::string_view image) {
  FatHeader header{};
  std::string_view entries = take_part(image, header), best;
  uint32_t best_architecture = 0;
  bool any_compressed = false;
  while (!entries.empty()) {
    FatEntry entry{};
    const std::string_view body = take_part(entries, entry);
    if (entry.kind != kPtxEntry || entry.architecture > kComputeCapability) continue;
    any_compressed |= entry.compressed_bytes != 0;
    if (entry.compressed_bytes == 0 && entry.architecture >= best_architecture) {
      best = body;
      best_architecture = entry.architecture;
    }
  }
  require(
      !best.empty(), CUDA_ERROR_NO_BINARY_FOR_GPU,
      {any_compressed ? "the PTX in this fat binary is compressed; the CPU device needs one made "
                        "with nvcc --no-compress, or the PTX itself"
                      : "the CPU device runs only PTX, and this fat binary has none for "
                        "compute capability 8.9 or lower"});
  return best;
}

std::string_view ptx_in(std::string_view image) {
  require(!starts_with(image, kElfMagic), CUDA_ERROR_NO_BINARY_FOR_GPU,
          {"this is a cubin, which holds only machine code; the CPU device runs only PTX"});
  if (starts_with(image, kFatMagic)) image = ptx_in_fat_binary(image);
  image = image.substr(0, image.find('\0'));
  require(!image.empty(), CUDA_ERROR_INVALID_IMAGE, {"the image is empty"});
  return image;
}

// Clients give no length: text ends with a zero, and a fat binary states its own.
std::string_view whole_image(const char* image) {
  if (std::strncmp(image, kFatMagic.data(), kFatMagic.size()) != 0) return image;
  FatHeader header{};
  std::memcpy(&header, image, sizeof header);
  require(header.body_bytes <= kMaxFileBytes, CUDA_ERROR_INVALID_IMAGE,
          {"the fat binary is damaged"});
  return {image, header.header_bytes + header.body_bytes};
}

void** value_of(const JitOptions& options, CUjit_option name) {
  const CUjit_option* end = options.names + options.count;
  const CUjit_option* found = std::find(options.names, end, name);
  return found == end ? nullptr : options.values + (found - options.names);
}

void write_log(const JitOptions& options, CUjit_option buffer_name, CUjit_option size_name,
               const std::string& text) {
  void** buffer = value_of(options, buffer_name);
  void** size = value_of(options, size_name);
  if (buffer == nullptr || *buffer == nullptr || size == nullptr) return;
  const size_t capacity = static_cast<unsigned>(reinterpret_cast<uintptr_t>(*size));
  std::snprintf(static_cast<char*>(*buffer), capacity, "%s", text.c_str());
  *size = reinterpret_cast<void*>(text.empty() ? 0 : std::min(capacity, text.size() + 1));
}

void write_logs(const JitOptions& options, const std::string& errors) {
  write_log(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
  write_log(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors);
}

std::shared_ptr<const Program> translate(std::string_view ptx) {
  const Unlocked unlocked;
  try {
    return load_program(ptx);
  } catch (const LoadError& error) {
    const bool too_new = error.kind() == LoadError::Kind::kVersionTooNew;
    fail(too_new ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_ERROR_INVALID_PTX, {error.what()});
  }
}

std::shared_ptr<const Program> load(std::string_view image, const JitOptions& options) {
  for (unsigned i = 0; i < options.count; ++i) {
    require_value(options.names != nullptr && options.values != nullptr &&
                      options.names[i] < CU_JIT_NUM_OPTIONS,
                  {"JIT option ", i, " is not valid"});
  }
  const auto start = std::chrono::steady_clock::now();
  try {
    auto program = translate(ptx_in(image));
    write_logs(options, "");
    if (void** time = value_of(options, CU_JIT_WALL_TIME)) {
      const std::chrono::duration<float, std::milli> taken =
          std::chrono::steady_clock::now() - start;
      const float milliseconds = taken.count();
      std::memcpy(time, &milliseconds, sizeof milliseconds);
    }
    return program;
  } catch (const Failure& failure) {
    write_logs(options, failure.reason);
    throw;
  }
}

}  // namespace

std::shared_ptr<const Program> load_image(const void* image, const JitOptions& options) {
  return load(whole_image(&deref(static_cast<const char*>(image))), options);
}

std::shared_ptr<const Program> load_image_file(const char* path, const JitOptions& options) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(&deref(path), "rb"),
                                                             std::fclose);
  require(file != nullptr, CUDA_ERROR_FILE_NOT_FOUND, {"cannot open ", path});
  std::string image;
  char piece[1 << 14];
  while (const size_t got = std::fread(piece, 1, sizeof piece, file.get())) {
    require(image.size() < kMaxFileBytes, CUDA_ERROR_INVALID_IMAGE, {path, " is over 1 GiB"});
    image.append(piece, got);
  }
  return load(image, options);
}

}  // namespace cudr::cpu::driver
