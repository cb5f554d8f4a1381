#include "files.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "failure.h"

namespace cudr::gen {

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_file(const std::string& path, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) {
    throw Failure("cannot write '" + path + "'");
  }
}

}  // namespace cudr::gen
