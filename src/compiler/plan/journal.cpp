#include "compiler/plan/journal.h"

#include <cudr/convert.h>

#include <algorithm>

#include "compiler/syntax/reader.h"
#include "driver/waiting.h"

namespace cudr::compiler {
namespace {

Journal* active = nullptr;

}  // namespace

Journal::Journal() : outer_(active), first_wait_(waits_so_far()) { active = this; }

Journal::~Journal() { active = outer_; }

bool Journal::is_active() { return active != nullptr; }

void Journal::add(Entries& entries, std::vector<std::string> texts, double bytes) {
  auto entry = std::find_if(entries.begin(), entries.end(),
                            [&](const Entry& old) { return old.texts == texts; });
  if (entry == entries.end()) entry = entries.insert(entry, {std::move(texts), 0, 0});
  entry->times += 1;
  entry->bytes += bytes;
}

void Journal::note_step(const std::string& code, const char* where, const std::string& why) {
  if (is_active())
    add(active->steps_, {active->alias_.empty() ? code : active->alias_, where, why}, 0);
}

void Journal::move_step(const std::string& code, const char* from, const char* to,
                        const std::string& why) {
  if (!is_active()) return;
  Entries& steps = active->steps_;
  const auto find = [&](const char* where) {
    const std::vector<std::string> texts = {active->alias_.empty() ? code : active->alias_, where,
                                            why};
    return std::find_if(steps.begin(), steps.end(),
                        [&](const Entry& old) { return old.texts == texts; });
  };
  const auto old = find(from);
  if (old == steps.end()) return;
  if (old->times == 1 && find(to) == steps.end()) {
    old->texts[1] = to;
    return;
  }
  if (--old->times == 0) steps.erase(old);
  note_step(code, to, why);
}

Journal::Alias::Alias(SEXP code) {
  if (!is_active() || code == R_NilValue || !active->alias_.empty()) return;
  active->alias_ = quote(*read_code(code));
  journal_ = active;
}

Journal::Alias::~Alias() {
  if (journal_ != nullptr) journal_->alias_.clear();
}

void Journal::note_transfer(const char* direction, const std::string& name, std::size_t bytes) {
  if (is_active() && bytes != 0)
    add(active->transfers_, {direction, name.empty() ? "(a value)" : name},
        static_cast<double>(bytes));
}

void Journal::note_kernel(const std::string& name, const std::string& source,
                          const char* precision) {
  if (is_active()) add(active->kernels_, {name, source, precision}, 0);
}

SEXP Journal::table(const Entries& entries, std::initializer_list<const char*> columns,
                    bool with_bytes) {
  ListBuilder frame;
  std::size_t place = 0;
  for (const char* column : columns) {
    std::vector<std::string> texts;
    for (const Entry& entry : entries) texts.push_back(entry.texts[place]);
    frame.add(column, r_strings(texts));
    ++place;
  }
  std::vector<double> times;
  std::vector<double> bytes;
  for (const Entry& entry : entries) {
    times.push_back(entry.times);
    bytes.push_back(entry.bytes);
  }
  frame.add("times", r_doubles(times));
  if (with_bytes) frame.add("bytes", r_doubles(bytes));
  return frame.data_frame();
}

SEXP Journal::tables() const {
  ListBuilder result;
  result.add("steps", table(steps_, {"code", "where", "why"}, false));
  result.add("transfers", table(transfers_, {"direction", "name"}, true));
  result.add("kernels", table(kernels_, {"name", "source", "precision"}, false));
  return result.add("waits", r_number(static_cast<double>(waits_so_far() - first_wait_))).list();
}

}  // namespace cudr::compiler
