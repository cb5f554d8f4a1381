// Many host threads at once, which R cannot try.
#include <functional>
#include <future>
#include <mutex>
#include <thread>

#include "client.h"

namespace {

constexpr int kThreads = 6;
constexpr int kRounds = 40;

void on_threads(CUcontext context, const std::function<void(int)>& body) {
  std::vector<std::thread> threads;
  for (int index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      EXPECT_OK(cuCtxSetCurrent(context));
      body(index);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Driver, ThreadsKeepTheirOwnStreamsInOrder) {
  on_threads(context_, [&](int index) {
    const CUstream choices[] = {new_stream(), CU_STREAM_PER_THREAD, CU_STREAM_LEGACY};
    const CUstream stream = choices[index % 3];
    for (int round = 1; round <= kRounds; ++round) {
      const CUdeviceptr x = zeros(stream);
      add(x, index, stream);
      add(x, round, stream);
      if (round % 4 == 0) EXPECT_OK(cuCtxSynchronize());
      while (round % 4 == 1 && cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) continue;
      EXPECT_EQ(read(x, stream), all(index + round));
      EXPECT_OK(cuMemFreeAsync(x, stream));
    }
  });
}

TEST_F(Driver, EventsPassOneBufferAmongStreamsOfManyThreads) {
  const CUstream first = new_stream();
  const CUdeviceptr x = zeros(first);
  CUevent baton = nullptr;
  EXPECT_OK(cuEventCreate(&baton, 0));
  EXPECT_OK(cuEventRecord(baton, first));
  std::mutex turn;
  on_threads(context_, [&](int) {
    const CUstream stream = new_stream();
    for (int round = 0; round < kRounds; ++round) {
      std::unique_lock lock(turn);
      EXPECT_OK(cuStreamWaitEvent(stream, baton, 0));
      add(x, 1, stream);
      EXPECT_OK(cuEventRecord(baton, stream));
      lock.unlock();
      if (round % 8 == 0) EXPECT_OK(cuEventSynchronize(baton));
    }
    EXPECT_OK(cuStreamDestroy_v2(stream));
  });
  EXPECT_OK(cuStreamWaitEvent(first, baton, 0));
  EXPECT_EQ(read(x, first), all(kThreads * kRounds));
}

TEST_F(Driver, LaunchesOfOneGraphNeverOverlap) {
  const CUstream stream = new_stream();
  const CUdeviceptr x = zeros(stream);
  EXPECT_OK(cuStreamSynchronize(stream));
  CUgraph graph = nullptr;
  CUgraphExec instance = nullptr;
  EXPECT_OK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  add(x, 1, stream);
  add(x, 2, stream);
  EXPECT_OK(cuStreamEndCapture(stream, &graph));
  EXPECT_OK(cuGraphInstantiateWithFlags(&instance, graph, 0));
  on_threads(context_, [&](int) {
    for (int round = 0; round < kRounds; ++round) {
      EXPECT_OK(cuGraphLaunch(instance, CU_STREAM_PER_THREAD));
    }
    EXPECT_OK(cuStreamSynchronize(CU_STREAM_PER_THREAD));
  });
  EXPECT_EQ(read(x, stream), all(3 * kThreads * kRounds));
}

TEST_F(Driver, ContextsAndModulesComeAndGoOnManyThreads) {
  on_threads(nullptr, [&](int index) {
    for (int round = 0; round < kRounds / 4; ++round) {
      CUcontext context = nullptr;
      CUmodule module = nullptr;
      CUfunction count = nullptr;
      EXPECT_OK(cuCtxCreate_v2(&context, 0, 0));
      EXPECT_OK(cuModuleLoad(&module, "tests/testthat/fixtures/driver.ptx"));
      EXPECT_OK(cuModuleGetFunction(&count, module, "count"));
      EXPECT_OK(cuLaunchKernel(count, 8, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr));
      if (index % 2 == 0) EXPECT_OK(cuModuleUnload(module));
      if (round % 2 == 0) EXPECT_OK(cuCtxSynchronize());
      EXPECT_OK(cuCtxDestroy_v2(context));
    }
  });
}

TEST_F(Driver, HostFunctionsRunUnaskedOnAnotherThreadAndMayNotCallTheDriver) {
  struct Seen {
    std::thread::id thread;
    CUresult status;
  };
  static std::promise<Seen> seen;
  seen = {};
  auto future = seen.get_future();
  const auto report = [](void*) {
    seen.set_value({std::this_thread::get_id(), cuCtxSynchronize()});
  };
  EXPECT_OK(cuLaunchHostFunc(nullptr, report, nullptr));
  const Seen result = future.get();
  EXPECT_NE(result.thread, std::this_thread::get_id());
  EXPECT_EQ(result.status, CUDA_ERROR_NOT_PERMITTED);
  EXPECT_OK(cuCtxSynchronize());
}

TEST_F(Driver, ABlockedHostFunctionHoldsUpOnlyItsOwnStream) {
  std::promise<void> release;
  std::future<void> released = release.get_future();
  const CUstream held = new_stream(), other = new_stream();
  const CUdeviceptr x = zeros(held), y = zeros(other);
  const auto hold = [](void* future) { static_cast<std::future<void>*>(future)->wait(); };
  EXPECT_OK(cuLaunchHostFunc(held, hold, &released));
  add(x, 1, held);
  add(y, 2, other);
  EXPECT_EQ(cuStreamQuery(held), CUDA_ERROR_NOT_READY);
  while (cuStreamQuery(other) == CUDA_ERROR_NOT_READY) continue;
  EXPECT_EQ(read(y, other), all(2));
  EXPECT_EQ(cuStreamQuery(held), CUDA_ERROR_NOT_READY);
  release.set_value();
  EXPECT_EQ(read(x, held), all(1));
}

TEST_F(Driver, CancelFreesAThreadThatWaitsForAnEndlessKernel) {
  const CUstream stream = new_stream();
  const CUdeviceptr x = zeros(stream);
  start_endless_kernel(stream);
  add(x, 100, stream);
  std::thread waiter([&] { EXPECT_OK(cuStreamSynchronize(stream)); });
  cudr_cpu_extension()->cancel();
  waiter.join();
  add(x, 1, stream);
  EXPECT_EQ(read(x, stream), all(1));
}

TEST_F(Driver, AnInterruptionEndsAWaitWhicheverThreadRunsTheKernel) {
  static int stops = 0;
  static const CudrCpuInterruption always{[] { return true; }, [] { ++stops; }};
  const CUstream stream = new_stream();
  const CUdeviceptr x = zeros(stream);
  for (const bool on_worker : {false, true}) {
    stops = 0;
    EXPECT_OK(cuStreamSynchronize(stream));
    on_worker ? start_endless_kernel(stream) : queue_endless_kernel(stream);
    add(x, 100, stream);
    cudr_cpu_extension()->allow_interruption(&always);
    EXPECT_OK(cuStreamSynchronize(stream));
    cudr_cpu_extension()->allow_interruption(nullptr);
    EXPECT_EQ(stops, 1);
    EXPECT_EQ(read(x, stream), all(0));
  }
}

TEST_F(Driver, AFullQueueMakesTheCallerWaitAndLosesNothing) {
  constexpr int kLaunches = 40000;
  const CUfunction count = function("count");
  for (int i = 0; i < kLaunches; ++i) {
    EXPECT_OK(cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  }
  CUdeviceptr counter = 0;
  int value = 0;
  EXPECT_OK(cuModuleGetGlobal_v2(&counter, nullptr, module_, "counter"));
  EXPECT_OK(cuMemcpyDtoH_v2(&value, counter, sizeof value));
  EXPECT_EQ(value, 7 + kLaunches);
}

TEST_F(Driver, CaptureModesDecideWhatOtherThreadsMayDo) {
  const CUstream stream = new_stream();
  const auto elsewhere = [&](const std::function<CUresult()>& call) {
    const auto in_context = [&] { return cuCtxSetCurrent(context_), call(); };
    return std::async(std::launch::async, in_context).get();
  };
  CUdeviceptr x = 0;
  CUgraph graph = nullptr;
  const auto allocate = [&] { return cuMemAlloc_v2(&x, 4); };
  const auto end = [&] { return cuStreamEndCapture(stream, &graph); };

  EXPECT_OK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  EXPECT_EQ(elsewhere(allocate), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(end(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);

  EXPECT_OK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  EXPECT_OK(elsewhere(allocate));
  EXPECT_EQ(elsewhere(end), CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  EXPECT_OK(end());

  EXPECT_OK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  EXPECT_OK(elsewhere(end));
}

TEST_F(Driver, AContextDestroyedElsewhereStaysCurrentButFails) {
  CUcontext doomed = nullptr;
  EXPECT_OK(cuCtxCreate_v2(&doomed, 0, 0));
  std::thread([&] { EXPECT_OK(cuCtxDestroy_v2(doomed)); }).join();
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_OK(cuCtxPopCurrent_v2(nullptr));
  std::thread([] { EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT); }).join();
}

}  // namespace
