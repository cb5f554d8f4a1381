#include "cpu/engine/faults.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "cpu/engine/block.h"

namespace cudr::cpu {
namespace {

std::string path_of(const Code& code, uint32_t number) {
  for (const ptx::Module::File& file : code.files) {
    if (file.number == number) return file.path;
  }
  return "";
}

// Where the parameter list that ends `text` starts.
size_t parameter_list_start(const std::string& text) {
  int depth = 0;
  for (size_t i = text.size(); i-- > 0;) {
    depth += (text[i] == ')') - (text[i] == '(');
    if (depth == 0) return i;
  }
  return text.size();
}

}  // namespace

std::string count_of_bytes(uint64_t count) {
  return std::to_string(count) + (count == 1 ? " byte" : " bytes");
}

const char* verb(Access access) {
  return access == Access::kRead ? "reads" : access == Access::kWrite ? "writes" : "updates";
}

std::string describe_access(const Op& op) {
  constexpr const char* kAccessNames[] = {"read", "write", "atomic update"};
  return kAccessNames[static_cast<int>(op.access)] + std::string(" of ") +
         count_of_bytes(std::max(op.bytes, op.alignment));
}

std::string describe(Dim3 position) {
  return "(" + std::to_string(position.x) + ", " + std::to_string(position.y) + ", " +
         std::to_string(position.z) + ")";
}

std::string describe(const SharedVariable& variable) {
  if (variable.page == kDynamicSharedPage) return "dynamic shared memory";
  return "shared variable '" + plain_name(variable.name) + "'";
}

uint32_t telling_site(const Code& code, const Frame* frame, uint32_t site) {
  uint32_t outermost = site;
  for (const Frame* f = frame; f->caller; f = f->caller) outermost = f->call->site;
  const uint32_t file = code.sites[outermost].source.file;
  const auto is_telling = [&](uint32_t number) {
    return number == file || ends_with(path_of(code, number), ".cu");
  };
  for (; frame->caller && !is_telling(code.sites[site].source.file); frame = frame->caller) {
    site = frame->call->site;
  }
  return site;
}

std::string describe_site(const Code& code, uint32_t site) {
  const Site& place = code.sites[site];
  const std::string path = path_of(code, place.source.file);
  if (place.source.line == 0 || path.empty()) return "PTX line " + std::to_string(place.ptx_line);
  return path + ":" + std::to_string(place.source.line);
}

std::string plain_name(const std::string& mangled) {
  if (mangled.compare(0, 2, "_Z") != 0) return mangled;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return mangled;
  std::string name = demangled.get();
  constexpr std::string_view kUnnamed = "(anonymous namespace)::";
  for (size_t at; (at = name.find(kUnnamed)) != name.npos;) name.erase(at, kUnnamed.size());
  if (name.back() != ')') {
    const size_t scope = name.rfind("::");
    return scope == std::string::npos ? name : name.substr(scope + 2);
  }
  name.resize(parameter_list_start(name));
  return name.compare(0, 5, "void ") == 0 ? name.substr(5) : name;
}

Fault launch_fault(const Launch& launch, Fault::Kind kind, const std::string& what) {
  Fault fault;
  fault.kind = kind;
  fault.message = "kernel '" + plain_name(launch.kernel->name) + "' " + what;
  return fault;
}

void Warp::fault(const Op& op, unsigned lane, Fault fault) const {
  const Grid& grid = block_->grid();
  const uint32_t site = telling_site(grid.code, frame_, op.site);
  fault.block = coordinates(block_->index(), grid.launch.grid);
  if (fault.line == 0) {
    fault.file = path_of(grid.code, grid.code.sites[site].source.file);
    fault.line = static_cast<int>(grid.code.sites[site].source.line);
  }
  if (fault.kind == Fault::Kind::kRace) throw Stop{std::move(fault)};  // it names both threads
  const bool has_source = fault.line != 0 && !fault.file.empty();
  fault.message += ", in kernel '" + plain_name(grid.launch.kernel->name) + "' at " +
                   (has_source ? fault.file + ":" + std::to_string(fault.line)
                               : describe_site(grid.code, site)) +
                   ", block " + describe(fault.block) + ", thread " +
                   describe(coordinates(thread(lane), grid.launch.block));
  throw Stop{std::move(fault)};
}

void Warp::fault(const Op& op, unsigned lane, Fault::Kind kind, std::string what) const {
  Fault found;
  found.kind = kind;
  found.message = std::move(what);
  fault(op, lane, std::move(found));
}

}  // namespace cudr::cpu
