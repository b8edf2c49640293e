#include "worker/cuda/resources.hpp"

#include <fmt/core.h>

namespace gpubench::worker::cuda {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Error(
      fmt::format("{}: {} ({})", action, cudaGetErrorString(status), cudaGetErrorName(status)));
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return Event(event);
}

Allocation allocate(std::size_t bytes, Memory memory) {
  void* data = nullptr;
  const bool pinned = memory == Memory::pinned;
  const auto status =
      pinned ? cudaHostAlloc(&data, bytes, cudaHostAllocMapped) : cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating memory");
  return {data, pinned ? cudaFreeHost : cudaFree};
}

Graph capture(const Operation& work) {
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal), "starting a capture");
  std::string fault;
  try {
    work();
  } catch (const Error& error) {
    fault = error.what();
  }
  cudaGraph_t handle = nullptr;
  const auto status = cudaStreamEndCapture(stream(), &handle);
  Graph graph(handle);
  if (status == cudaSuccess && fault.empty()) return graph;
  cudaGetLastError();
  throw MethodUnavailable(fmt::format("the work cannot be captured in a graph ({})",
                                      status == cudaSuccess ? fault : cudaGetErrorName(status)));
}

Operation launcher_of(const Graph& graph) {
  std::size_t nodes = 0;
  check(cudaGraphGetNodes(graph.get(), nullptr, &nodes), "reading a graph");
  if (nodes == 0) throw NoWork();
  cudaGraphExec_t handle = nullptr;
  if (const auto status = cudaGraphInstantiateWithFlags(&handle, graph.get(), 0);
      status != cudaSuccess) {
    cudaGetLastError();
    throw MethodUnavailable(
        fmt::format("its graph cannot be instantiated ({})", cudaGetErrorName(status)));
  }
  const std::shared_ptr<CUgraphExec_st> executable(handle, cudaGraphExecDestroy);
  check(cudaGraphUpload(handle, stream()), "uploading a graph");
  return [executable] { check(cudaGraphLaunch(executable.get(), stream()), "launching a graph"); };
}

}  // namespace gpubench::worker::cuda
