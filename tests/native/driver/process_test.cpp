// Start, fork and exit, each in a process of its own; and routines found by name and version.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "client.h"

namespace {

class Process : public Driver {
 protected:
  // The child starts afresh, and runs the test up to the statement in question.
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  void TearDown() override {}

  [[noreturn]] void exit_while_busy() {
    Driver::SetUp();
    start_endless_kernel(new_stream());
    const CUstream stream = new_stream();
    const auto hang = [](void*) { pause(); };
    EXPECT_OK(cuLaunchHostFunc(stream, hang, nullptr));
    for (int i = 0; i < 20; ++i) cuStreamQuery(stream);
    std::exit(0);
  }

  [[noreturn]] void fork_while_busy() {
    Driver::SetUp();
    start_endless_kernel(new_stream());
    if (fork() == 0) {
      const bool refused = cuCtxSynchronize() == CUDA_ERROR_NOT_INITIALIZED &&
                           cuInit(0) == CUDA_ERROR_NOT_INITIALIZED;
      std::exit(refused ? 0 : 1);
    }
    int status = 1;
    wait(&status);
    cudr_cpu_extension()->cancel();
    std::exit(status == 0 && cuCtxSynchronize() == CUDA_SUCCESS ? 0 : 1);
  }
};

TEST_F(Process, NothingWorksBeforeInit) {
  int count = 0;
  EXPECT_EXIT(std::exit(cuDeviceGetCount(&count)),
              testing::ExitedWithCode(CUDA_ERROR_NOT_INITIALIZED), "");
}

TEST_F(Process, ExitDoesNotWaitForEndlessWork) {
  EXPECT_EXIT(exit_while_busy(), testing::ExitedWithCode(0), "");
}

TEST_F(Process, AForkedChildIsRefusedAndTheParentCarriesOn) {
  EXPECT_EXIT(fork_while_busy(), testing::ExitedWithCode(0), "");
}

TEST_F(Process, LateDestructorsAreToldOfTheExit) {
  const auto exit_with_late_call = [] {
    std::atexit([] { _exit(cuCtxSynchronize()); });
    cuInit(0);
    std::exit(0);
  };
  EXPECT_EXIT(exit_with_late_call(), testing::ExitedWithCode(CUDA_ERROR_DEINITIALIZED), "");
}

// This program is linked to the library, so only a copy of it can be closed.
TEST(Library, StaysMappedForItsThreadsAfterDlclose) {
  const char* path = std::getenv("CUDR_LIBRARY_COPY");
  ASSERT_NE(path, nullptr);
  void* copy = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(copy, nullptr);
  const auto init = reinterpret_cast<decltype(&cuInit)>(dlsym(copy, "cuInit"));
  ASSERT_NE(init, &cuInit);
  EXPECT_OK(init(0));
  dlclose(copy);
  EXPECT_NE(dlopen(path, RTLD_NOW | RTLD_NOLOAD), nullptr);
}

void* look_up(const char* name, int version, cuuint64_t flags = 0) {
  void* address = nullptr;
  EXPECT_OK(cuGetProcAddress_v2(name, &address, version, flags, nullptr));
  return address;
}

void* exported(const char* symbol) { return dlsym(RTLD_DEFAULT, symbol); }

TEST(Library, ExportsEveryRoutine) {
#define CUDR_ROUTINE(routine, symbol, first_version) #symbol,
  for (const char* symbol : {
#include "generated/cuda_routines.def"
       }) {
    EXPECT_NE(exported(symbol), nullptr) << symbol;
  }
}

// The versions are those of cudaTypedefs.h.
TEST(Library, ChoosesTheAbiByVersion) {
  EXPECT_EQ(look_up("cuCtxCreate", 3020), exported("cuCtxCreate_v2"));
  EXPECT_EQ(look_up("cuCtxCreate", 12040), exported("cuCtxCreate_v3"));
  EXPECT_EQ(look_up("cuCtxCreate", 12050), exported("cuCtxCreate_v4"));
  EXPECT_EQ(look_up("cuCtxSynchronize", 12090), exported("cuCtxSynchronize"));
  EXPECT_EQ(look_up("cuCtxSynchronize", 13000), exported("cuCtxSynchronize_v2"));
  EXPECT_EQ(look_up("cuGraphGetEdges", 12020), exported("cuGraphGetEdges"));
  EXPECT_EQ(look_up("cuMemAlloc", 2000), nullptr);
}

TEST_F(Driver, PerThreadFormsTakeTheNullStreamForTheThreadsOwn) {
  const auto per_thread = reinterpret_cast<decltype(&cuStreamGetId)>(
      look_up("cuStreamGetId", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
  unsigned long long through_null = 0, own = 0, legacy = 0;
  EXPECT_OK(per_thread(nullptr, &through_null));
  EXPECT_OK(cuStreamGetId(CU_STREAM_PER_THREAD, &own));
  EXPECT_OK(cuStreamGetId(nullptr, &legacy));
  EXPECT_EQ(through_null, own);
  EXPECT_NE(own, legacy);
}

TEST_F(Driver, OlderGraphRoutinesWork) {
  CUgraph graph = nullptr;
  CUgraphNode first = nullptr, second = nullptr, from = nullptr, to = nullptr;
  CUgraphNodeParams empty{};
  empty.type = CU_GRAPH_NODE_TYPE_EMPTY;
  size_t count = 1;
  EXPECT_OK(cuGraphCreate(&graph, 0));
  EXPECT_OK(cuGraphAddNode(&first, graph, nullptr, 0, &empty));
  EXPECT_OK(cuGraphAddNode(&second, graph, &first, 1, &empty));
  EXPECT_OK(cuGraphRemoveDependencies(graph, &first, &second, 1));
  EXPECT_OK(cuGraphAddDependencies(graph, &second, &first, 1));
  EXPECT_OK(cuGraphGetEdges(graph, &from, &to, &count));
  EXPECT_EQ(std::pair(from, to), std::pair(second, first));
  EXPECT_OK(cuGraphNodeGetDependencies(first, &to, &count));
  EXPECT_OK(cuGraphNodeGetDependentNodes(second, &from, &count));
  EXPECT_EQ(std::pair(from, to), std::pair(first, second));
}

}  // namespace
