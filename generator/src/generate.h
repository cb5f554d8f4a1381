// One whole run: maps and headers in, files and a report out.
#pragma once

#include <map>

#include "text.h"

namespace cudr::gen {

struct Request {
  Strings maps;
  Strings include;
  // cudr's own sources, or the folder of a package.
  std::string root;
  bool is_own_package = false;
};

struct Output {
  // By path under the root.
  std::map<std::string, std::string> files;
  // Generated files that are under the root and no longer belong there.
  Strings stale;
  std::string report;
};

// Reads everything and writes nothing.
Output generate(const Request& request);

// The paths that differ from what is under the root.
Strings differences(const Output& output, const std::string& root);

void write(const Output& output, const std::string& root);

}  // namespace cudr::gen
