#include "parse/clang.h"

namespace cudr::gen {

std::string text_of(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return copy;
}

std::string name_of(CXCursor cursor) { return text_of(clang_getCursorSpelling(cursor)); }

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  const auto collect = [](CXCursor child, CXCursor, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(cursor, collect, &children);
  return children;
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  const auto collect = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(record, collect, &fields);
  return fields;
}

Place place_of(CXSourceLocation location) {
  CXFile file = nullptr;
  Place place;
  clang_getExpansionLocation(location, &file, &place.line, nullptr, nullptr);
  place.file = text_of(clang_getFileName(file));
  return place;
}

Origin origin_of(CXCursor cursor) {
  Origin origin;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &origin.file, nullptr, nullptr,
                             &origin.offset);
  return origin;
}

TranslationUnit::TranslationUnit(const std::string& source, const Strings& arguments)
    : index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  std::vector<const char*> argv;
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  CXUnsavedFile input{"headers.c", source.c_str(), source.size()};
  unit_.reset(clang_parseTranslationUnit(
      index_.get(), input.Filename, argv.data(), static_cast<int>(argv.size()), &input, 1,
      CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies));
  if (!unit_) throw Failure("libclang could not start on the headers");
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit_.get()); ++i) {
    const std::unique_ptr<void, void (*)(CXDiagnostic)> diagnostic(
        clang_getDiagnostic(unit_.get(), i), clang_disposeDiagnostic);
    if (clang_getDiagnosticSeverity(diagnostic.get()) < CXDiagnostic_Error) continue;
    throw Failure(place_of(clang_getDiagnosticLocation(diagnostic.get())),
                  text_of(clang_getDiagnosticSpelling(diagnostic.get())));
  }
}

std::string_view TranslationUnit::contents(CXFile file) const {
  size_t size = 0;
  const char* start = clang_getFileContents(unit_.get(), file, &size);
  return {start, size};
}

Strings TranslationUnit::tokens(CXCursor cursor) const {
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit_.get(), clang_getCursorExtent(cursor), &tokens, &count);
  Strings spellings;
  for (unsigned i = 0; i < count; ++i) {
    if (clang_getTokenKind(tokens[i]) == CXToken_Comment) continue;
    spellings.push_back(text_of(clang_getTokenSpelling(unit_.get(), tokens[i])));
  }
  clang_disposeTokens(unit_.get(), tokens, count);
  return spellings;
}

}  // namespace cudr::gen
