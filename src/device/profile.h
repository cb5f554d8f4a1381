// Times each piece of work with a pair of events.
#pragma once

#include <deque>

#include "device/event.h"
#include "device/work.h"

namespace cudr {

class Profile {
 public:
  // Active from construction to destruction.
  Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  static Profile* active();

  // Records the start, and returns the event that marks the end.
  CUevent begin_span(Stream& stream, WorkKind kind, const char* name, std::size_t bytes);

  // Waits for the work, and gives a data frame with a row for each span.
  SEXP table();

 private:
  struct Span {
    Span(Stream& stream, WorkKind kind, const char* name, std::size_t bytes);
    Device& device;
    int stream;
    WorkKind kind;
    const char* name;
    std::size_t bytes;
    Event start;
    Event end;
  };

  std::deque<Span> spans_;
};

}  // namespace cudr
