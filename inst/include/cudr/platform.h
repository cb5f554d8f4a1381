// Every system call that cudr makes, so that a port rewrites this file alone. Free of R.
#pragma once

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace cudr::platform {

// ---- Shared libraries

// Null on failure, with the loader's reason in `problem`.
inline void* open_library(const std::string& path, std::string& problem) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) problem = dlerror();
  return library;
}

inline void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

// The file of the loaded library that holds `symbol`, or "".
inline std::string library_file(const void* symbol) {
  Dl_info info;
  return dladdr(symbol, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

// ---- Memory

inline std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

inline std::size_t physical_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
}

// Zeroed pages that cost nothing until touched; null on failure. With `accessible` false, only the
// addresses are reserved.
inline void* map_pages(std::size_t bytes, bool accessible = true) {
  void* pages = mmap(nullptr, bytes, accessible ? PROT_READ | PROT_WRITE : PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

inline void unmap_pages(void* pages, std::size_t bytes) { munmap(pages, bytes); }

// Page faults bound the speed at which fresh memory fills; huge pages make them rare.
inline void advise_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(start) % page_size();
  if (bytes > skip) madvise(static_cast<char*>(start) + skip, bytes - skip, MADV_HUGEPAGE);
#endif
}

// ---- Process

// Runs `handler` in the child of every later fork.
inline void on_fork(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

inline long process_id() { return getpid(); }

// The processors on which this process may run, which a batch scheduler often limits.
inline int processor_count() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

// "" when unset.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

inline bool under_r_cmd_check() {
  return !environment("_R_CHECK_PACKAGE_NAME_").empty() ||
         !environment("_R_CHECK_LIMIT_CORES_").empty();
}

// How many threads to use when the user has not said.
inline int default_thread_count() {
  const int processors = processor_count();
  return under_r_cmd_check() && processors > 2 ? 2 : processors;
}

// Runs both at once if a thread can be had. `second` must not throw. It gets a stack that a
// compiler's recursion cannot exhaust: a thread's default can be as small as 2 MiB.
template <typename First, typename Second>
void run_together(First first, Second second) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{256} << 20);
  pthread_t thread;
  const auto run = [](void* job) -> void* { return (*static_cast<Second*>(job))(), nullptr; };
  const bool started = pthread_create(&thread, &attributes, run, &second) == 0;
  pthread_attr_destroy(&attributes);
  static_assert(noexcept(first())&& noexcept(second()));
  first();
  started ? static_cast<void>(pthread_join(thread, nullptr)) : second();
}

// ---- Files

struct FileStatus {
  bool is_file = false;
  bool is_folder = false;
  // This user owns it, and nobody else may write to it.
  bool is_private = false;
  std::uint64_t size = 0;
  std::int64_t modified = 0;
};

// All false if there is no such file.
inline FileStatus file_status(const std::string& path) {
  struct stat found {};
  if (stat(path.c_str(), &found) != 0) return {};
  return {S_ISREG(found.st_mode), S_ISDIR(found.st_mode),
          found.st_uid == geteuid() && (found.st_mode & (S_IWGRP | S_IWOTH)) == 0,
          static_cast<std::uint64_t>(found.st_size), found.st_mtime};
}

inline void touch_file(const std::string& path) { utimes(path.c_str(), nullptr); }

// Makes the folder for this user alone, and its missing parents in the usual way.
inline void make_private_folder(const std::string& path) {
  for (std::size_t end = 0; (end = path.find('/', end + 1)) < path.size() - 1;) {
    mkdir(path.substr(0, end).c_str(), 0777);
  }
  mkdir(path.c_str(), 0700);
}

// Other processes see the old file or the whole new one, which only this user can read.
inline bool replace_private_file(const std::string& path, std::string_view bytes) {
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return false;
  bool done = write(descriptor, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  done = close(descriptor) == 0 && done && rename(draft.c_str(), path.c_str()) == 0;
  if (!done) unlink(draft.c_str());
  return done;
}

// The paths under `folder`, taken literally, that match the shell `pattern`, in sorted order.
inline std::vector<std::string> match_files(std::string_view folder, std::string_view pattern) {
  std::string escaped;
  for (const char letter : folder) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  escaped.append("/").append(pattern);
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(escaped.c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  return paths;
}

// The path with its links followed, or "" if there is no such file.
inline std::string real_path(const std::string& path) {
  char* resolved = realpath(path.c_str(), nullptr);
  std::string result = resolved == nullptr ? "" : resolved;
  std::free(resolved);
  return result;
}

// ---- File descriptor 1, to which drivers write what kernels print

inline void write_output(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(STDOUT_FILENO, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

// Diverts file descriptor 1 between start() and finish(). A file, unlike a pipe, never fills.
class OutputDiversion {
 public:
  void start() {
    if (file_ == nullptr) file_ = std::tmpfile();
    if (file_ == nullptr) return;
    std::fflush(nullptr);
    saved_ = dup(STDOUT_FILENO);
    if (saved_ >= 0) dup2(fileno(file_), STDOUT_FILENO);
  }

  std::string finish() {
    if (saved_ < 0) return "";
    std::fflush(nullptr);
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
    saved_ = -1;
    const int descriptor = fileno(file_);
    std::string text(static_cast<std::size_t>(lseek(descriptor, 0, SEEK_CUR)), '\0');
    const ssize_t got = pread(descriptor, text.data(), text.size(), 0);
    text.resize(got < 0 ? 0 : static_cast<std::size_t>(got));
    lseek(descriptor, 0, SEEK_SET);
    return text;
  }

 private:
  std::FILE* file_ = nullptr;
  int saved_ = -1;
};

}  // namespace cudr::platform
