#include "module/compile/program.h"

#include <cudr/r.h>

#include <utility>

#include "driver/interruption.h"

namespace cudr {
namespace {

std::string fetch(nvrtcProgram program, Entry<nvrtcResult(nvrtcProgram, size_t*)>& get_size,
                  Entry<nvrtcResult(nvrtcProgram, char*)>& get_bytes) {
  std::size_t size = 0;
  get_size(program, &size);
  std::string bytes(size, '\0');
  if (size > 0) get_bytes(program, bytes.data());
  return bytes;
}

std::string without_terminator(std::string text) {
  if (!text.empty()) text.pop_back();
  return text;
}

// Once this has asked NVRTC to cancel, NVRTC requires the same answer on every later call.
int should_cancel(void* flag, void* /*reserved*/) {
  auto& is_cancelled = *static_cast<std::atomic<bool>*>(flag);
  if (is_interrupt_requested()) is_cancelled = true;
  return is_cancelled ? 1 : 0;
}

// During NVRTC's first compile in a process, Ctrl-C ends the process. Compiling an empty file first
// keeps that time short.
void get_past_first_compile() {
  static decltype(nvrtc::nvrtcCompileProgram)::Function started = nullptr;
  const auto compile = nvrtc::nvrtcCompileProgram.function();
  if (std::exchange(started, compile) == compile) return;
  nvrtcProgram empty = nullptr;
  nvrtc::nvrtcCreateProgram(&empty, "", "empty.cu", 0, nullptr, nullptr);
  compile(empty, 0, nullptr);
  nvrtc::nvrtcDestroyProgram.quietly(&empty);
}

}  // namespace

Program::Program(const Source& source, std::vector<std::string> options,
                 std::vector<std::string> instances)
    : options_(std::move(options)),
      instances_(std::move(instances)),
      compile_(nvrtc::nvrtcCompileProgram.function()) {
  get_past_first_compile();
  std::vector<const char*> names, texts;
  for (const SourceFile& header : source.headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }
  nvrtcProgram program = nullptr;
  nvrtc::nvrtcCreateProgram(&program, source.main.text.c_str(), source.main.name.c_str(),
                            static_cast<int>(names.size()), texts.data(), names.data());
  program_.reset(program, [](nvrtcProgram old) { nvrtc::nvrtcDestroyProgram.quietly(&old); });
  for (const std::string& name : instances_) nvrtc::nvrtcAddNameExpression(program, name.c_str());
  for (const std::string& option : options_) option_pointers_.push_back(option.c_str());
  if (nvrtc::nvrtcSetFlowCallback.available())
    nvrtc::nvrtcSetFlowCallback(program, should_cancel, &is_cancelled_);
}

void Program::compile() noexcept {
  status_ = compile_(get(), static_cast<int>(option_pointers_.size()), option_pointers_.data());
}

bool Program::succeeded() const {
  if (is_cancelled_) check_interrupt();
  if (status_ == NVRTC_ERROR_COMPILATION || status_ == NVRTC_ERROR_INVALID_OPTION) return false;
  nvrtc::nvrtcCompileProgram.check(status_);
  return true;
}

std::string Program::log() const {
  return without_terminator(fetch(get(), nvrtc::nvrtcGetProgramLogSize, nvrtc::nvrtcGetProgramLog));
}

std::string Program::ptx() const {
  return without_terminator(fetch(get(), nvrtc::nvrtcGetPTXSize, nvrtc::nvrtcGetPTX));
}

std::string Program::cubin() const {
  return fetch(get(), nvrtc::nvrtcGetCUBINSize, nvrtc::nvrtcGetCUBIN);
}

std::vector<std::string> Program::instance_symbols() const {
  std::vector<std::string> symbols;
  for (const std::string& name : instances_) {
    const char* symbol = "";
    nvrtc::nvrtcGetLoweredName(get(), name.c_str(), &symbol);
    symbols.emplace_back(symbol);
  }
  return symbols;
}

}  // namespace cudr
