// Routines and statuses by name. Neither needs cuInit.
#include <algorithm>

#include "cpu/driver/api.h"

namespace cudr::cpu::driver {
namespace {

// The form of a routine in which the null stream is the per-thread default stream.
template <auto Routine, class... Parameters>
CUresult per_thread_form(Parameters... arguments) {
  bool& flag = this_thread().null_stream_is_per_thread;
  flag = true;
  const CUresult status = Routine(arguments...);
  flag = false;
  return status;
}

template <auto Routine, bool HidesStream, class... Parameters>
void* find_per_thread_form(CUresult (*)(Parameters...)) {
  if constexpr (HidesStream || (std::is_same_v<Parameters, CUstream> || ...)) {
    return reinterpret_cast<void*>(&per_thread_form<Routine, Parameters...>);
  } else {
    return reinterpret_cast<void*>(Routine);
  }
}

// Whether it uses a stream that is not among its parameters.
constexpr bool hides_stream(std::string_view symbol) {
  return symbol.substr(0, 8) == "cuMemcpy" || symbol.substr(0, 8) == "cuMemset" ||
         symbol == "cuLaunchKernelEx" || symbol == "cuGraphInstantiateWithParams";
}

struct EntryPoint {
  std::string_view symbol;
  int first_version;
  void* legacy;
  void* per_thread;

  // Clients ask for a symbol without its _vN.
  std::string_view name() const { return symbol.substr(0, symbol.find('_')); }
};

#define CUDR_OLDER_ROUTINE(symbol, first_version, ...)       \
  {#symbol, first_version, reinterpret_cast<void*>(&symbol), \
   find_per_thread_form<&symbol, hides_stream(#symbol)>(&symbol)},
#define CUDR_ROUTINE(routine, symbol, first_version) CUDR_OLDER_ROUTINE(symbol, first_version, void)

const EntryPoint kEntryPoints[] = {
#include "cpu/driver/older_routines.def"
#include "generated/cuda_routines.def"
};

struct Status {
  CUresult value;
  const char* name;
};

#define CUDR_STATUS(name) {name, #name},
constexpr Status kStatuses[] = {
#include "generated/cuda_statuses.def"
};

size_t status_index(CUresult value, const char** text) {
  deref(text) = nullptr;
  const auto found = std::find_if(std::begin(kStatuses), std::end(kStatuses),
                                  [&](const Status& status) { return status.value == value; });
  require_value(found != std::end(kStatuses), {"there is no status ", value});
  return found - std::begin(kStatuses);
}

// "out of memory" for CUDA_ERROR_OUT_OF_MEMORY, and so on.
struct Descriptions {
  Descriptions() {
    for (const Status& status : kStatuses) {
      std::string& text = texts.emplace_back(
          status.value == CUDA_SUCCESS ? "no error" : status.name + sizeof "CUDA_ERROR");
      for (char& letter : text) letter = letter == '_' ? ' ' : static_cast<char>(letter | 0x20);
    }
  }

  std::vector<std::string> texts;
};

}  // namespace

CUDR_BEGIN_EXPORTS

CUresult cuGetErrorName(CUresult status, const char** name) {
  return api([&] { *name = kStatuses[status_index(status, name)].name; }, Needs::kNothing);
}

CUresult cuGetErrorString(CUresult status, const char** text) {
  return api([&] { *text = immortal<Descriptions>().texts[status_index(status, text)].c_str(); },
             Needs::kNothing);
}

CUresult cuGetProcAddress_v2(const char* name, void** address, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* result) {
  const auto body = [&] {
    deref(address) = nullptr;
    const std::string_view wanted = &deref(name);
    require_value(flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
                  {"the flags are not valid"});
    require_value(version <= CUDA_VERSION, {"the driver's version is ", CUDA_VERSION});
    auto outcome = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    int best_version = -1;
    for (const EntryPoint& entry : kEntryPoints) {
      if (entry.name() != wanted) continue;
      outcome = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
      if (entry.first_version > version || entry.first_version < best_version) continue;
      best_version = entry.first_version;
      *address =
          flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? entry.per_thread : entry.legacy;
    }
    store_if_wanted(result, *address == nullptr ? outcome : CU_GET_PROC_ADDRESS_SUCCESS);
  };
  return api(body, Needs::kNothing);
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
