#include "parse/parse.h"

#include <filesystem>
#include <set>

#include "parse/comments.h"
#include "parse/constants.h"
#include "parse/types.h"

namespace cudr::gen {
namespace {

std::string locate(const std::string& name, const Strings& include, const Place& place) {
  for (const std::string& folder : include) {
    const auto path = std::filesystem::absolute(std::filesystem::path(folder) / name);
    if (std::filesystem::is_regular_file(path)) return path.string();
  }
  throw Failure(place, fmt::format("cannot find the header '{}' in {}", name, join(include)));
}

// "name_v12" is {"name", 12}, and any other text is itself with 0.
std::pair<std::string, int> split_version(const std::string& name) {
  const size_t at = name.rfind("_v");
  const size_t digits = name.size() - at - 2;
  if (at == std::string::npos || digits == 0 || digits > 6 ||
      name.find_first_not_of("0123456789", at + 2) != std::string::npos) {
    return {name, 0};
  }
  return {name.substr(0, at), std::stoi(name.substr(at + 2))};
}

// A symbol with a suffix replaced one that may have had the same signature.
void date(Routine& routine, const Header& header) {
  const auto [stem, revision] = split_version(routine.symbol);
  const auto history = header.history.find(stem);
  if (history == header.history.end()) return;
  for (const auto& [release, type] : history->second) {
    if (!same_type(*type, *routine.type)) continue;
    if (routine.first_version == 0) routine.first_version = release;
    if (routine.version == 0 || revision > 0) routine.version = release;
  }
}

class Parser {
 public:
  Parser(const LibraryNote& library, const TranslationUnit& unit, Header& header)
      : library_(library), unit_(unit), header_(header), types_(header) {}

  void read(const Strings& paths, const std::string& history_path) {
    for (const std::string& path : paths) {
      const CXFile file = unit_.file(path);
      if (file != nullptr) groups_[file] = groups_in(unit_.contents(file));
    }
    const CXFile history = history_path.empty() ? nullptr : unit_.file(history_path);
    for (const CXCursor cursor : children_of(unit_.root())) {
      if (clang_getCursorKind(cursor) == CXCursor_MacroExpansion) continue;
      const Origin origin = origin_of(cursor);
      if (groups_.count(origin.file) != 0) read_declaration(cursor, origin);
      if (history != nullptr && origin.file == history) read_history(cursor);
      if (clang_getCursorKind(cursor) == CXCursor_MacroDefinition) read_release(cursor);
    }
    add_constants(macros_, header_);
    for (Routine& routine : header_.routines) date(routine, header_);
  }

 private:
  void read_declaration(CXCursor cursor, const Origin& origin) {
    const CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind == CXCursor_FunctionDecl) read_routine(cursor, origin);
    if (!library_.select.empty()) return;
    if (kind == CXCursor_MacroDefinition && clang_Cursor_isMacroFunctionLike(cursor) == 0) {
      macros_.push_back(unit_.tokens(cursor));
    } else if (kind == CXCursor_TypedefDecl || kind == CXCursor_EnumDecl ||
               kind == CXCursor_StructDecl || kind == CXCursor_UnionDecl) {
      types_.declare(cursor);
    }
  }

  void read_routine(CXCursor cursor, const Origin& origin) {
    const std::string_view source = unit_.contents(origin.file);
    Routine routine;
    routine.name = name_at(source, origin.offset);
    routine.symbol = name_of(cursor);
    if (!starts_with(routine.name, library_.prefix)) return;
    if (clang_getCursorLinkage(cursor) != CXLinkage_External) return;
    if (!library_.select.empty() && !has(library_.select, routine.name)) return;
    if (!seen_.insert(routine.name).second) return;
    routine.deprecated = clang_getCursorAvailability(cursor) == CXAvailability_Deprecated;

    const Type& written = types_.read(clang_getCursorType(cursor), cursor)->bare();
    Type& type = header_.storage.emplace_back(written);
    const std::string_view comment = comment_before(source, origin.offset);
    for (Member& parameter : type.members) parameter.doc = parameter_doc(comment, parameter.name);
    routine.type = &type;

    const auto& groups = groups_[origin.file];
    const auto next_group = groups.upper_bound(origin.offset);
    if (next_group != groups.begin()) routine.group = std::prev(next_group)->second;
    header_.routines.push_back(routine);
  }

  // Each signature is a typedef such as PFN_cuMemAlloc_v3020.
  void read_history(CXCursor cursor) {
    constexpr std::string_view kPrefix = "PFN_";
    if (clang_getCursorKind(cursor) != CXCursor_TypedefDecl) return;
    const auto [name, release] = split_version(name_of(cursor));
    if (release == 0 || !starts_with(name, kPrefix)) return;
    const Type* pointer = types_.read(clang_getTypedefDeclUnderlyingType(cursor), cursor);
    if (pointer->kind != Type::kPointer) return;
    header_.history[name.substr(kPrefix.size())][release] = pointer->target;
  }

  void read_release(CXCursor macro) {
    if (name_of(macro) != library_.release) return;
    header_.release = static_cast<int>(std::strtol(unit_.tokens(macro).back().c_str(), nullptr, 0));
  }

  const LibraryNote& library_;
  const TranslationUnit& unit_;
  Header& header_;
  TypeReader types_;
  std::map<CXFile, std::map<size_t, std::string>> groups_;
  std::vector<Strings> macros_;
  std::set<std::string> seen_;
};

}  // namespace

Header parse(const LibraryNote& library, const Strings& include) {
  Strings paths;
  for (const std::string& name : library.headers) {
    paths.push_back(locate(name, include, library.headers_place));
  }
  std::string source = "#include \"" + paths.front() + "\"\n";
  for (const std::string& name : library.also_include) {
    source += "#include \"" + locate(name, include, library.place) + "\"\n";
  }
  std::string history;
  if (!library.history.empty()) {
    history = locate(library.history, include, library.place);
    source += "#include \"" + history + "\"\n";
  }
  Strings arguments = {"-xc", "-std=c11", "-w"};
  for (const std::string& folder : include) arguments.push_back("-I" + folder);

  Header header;
  const TranslationUnit unit(source, arguments);
  Parser(library, unit, header).read(paths, history);
  return header;
}

}  // namespace cudr::gen
