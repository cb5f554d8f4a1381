#include "module/fault_source.h"

#include <cudr/guard.h>

#include <set>

#include "driver/failure.h"
#include "module/compile/diagnostics.h"
#include "module/text/characters.h"

namespace cudr {
namespace {

// Never destroyed, as kernels can outlive static objects.
auto& live_sources = *new std::set<const FaultSource*>;

std::string quote_places(const SourceFile& file, const std::string& fault) {
  const std::string prefix = file.name + ":";
  std::set<int> lines;
  for (std::size_t at = 0; (at = fault.find(prefix, at)) != std::string::npos;) {
    // "a.cu:" also ends "data.cu:".
    const bool is_whole_name = at == 0 || !is_word_character(fault[at - 1]);
    at += prefix.size();
    if (is_whole_name) lines.insert(std::atoi(fault.c_str() + at));
  }
  std::string quotes;
  for (const int line : lines) quotes += concat("\n  ", line, " | ", line_of(file, line));
  return quotes;
}

void quote_faults(DllInfo* /*dll*/) { set_fault_quoter(FaultSource::quote); }
CUDR_ON_LOAD(quote_faults);

}  // namespace

FaultSource::FaultSource(const Module& module, const KernelInfo& kernel)
    : module_(module), kernel_(kernel) {
  live_sources.insert(this);
}

FaultSource::~FaultSource() { live_sources.erase(this); }

std::string FaultSource::quote(const std::string& fault) {
  const FaultSource* latest = nullptr;
  for (const FaultSource* source : live_sources) {
    if (source->launched_ > (latest == nullptr ? 0 : latest->launched_) &&
        contains(fault, concat("'", source->kernel_.name, "'"))) {
      latest = source;
    }
  }
  if (latest == nullptr) return "";
  std::string quotes;
  std::set<std::string> quoted;
  const auto add = [&](const SourceFile& file) {
    if (quoted.insert(file.name).second) quotes += quote_places(file, fault);
  };
  for (const Source& source : latest->module_.sources()) {
    add(source.main);
    for (const SourceFile& header : source.headers) add(header);
  }
  // The text may be in any encoding, and in a finalizer R cannot be asked to mend it.
  return ascii_only(quotes);
}

}  // namespace cudr
