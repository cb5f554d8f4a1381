#include <fstream>

#include "emit/emit.h"
#include "parse/parse.h"

int main(int argc, char** argv) {
  using namespace cudr::gen;
  for (int i = 2; i < argc; ++i) {
    const TypeMap map = read_type_map(argv[i]);
    const Header header = parse(map.library, {argv[1]});
    const std::string stem = "src/generated/" + map.library.name;
    std::ofstream(stem + "_abi.h") << emit_abi(header, map.library);
    std::ofstream(stem + "_entries.h") << emit_entries_header(header, map);
    std::ofstream(stem + "_entries.cpp") << emit_entries_source(header, map);
    if (has(map.library.emit, "list")) {
      std::ofstream(stem + "_statuses.def") << emit_status_list(header, map.library);
      std::ofstream(stem + "_routines.def") << emit_routine_list(header, map.library);
    }
  }
}
