#include "kernels/vectors/cublas.cuh"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <future>
#include <mutex>
#include <string>

#include "kernels/runtime.cuh"

namespace minima::gpu {

// The type of cublasGemmEx. The header overloads that name, so decltype cannot be used.
using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                                cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
static_assert(sizeof(static_cast<Multiply*>(&cublasGemmEx)) > 0);

struct Cublas {
  cublasHandle_t handle;
  Multiply* multiply;
};

}  // namespace minima::gpu

namespace minima::vectors {
namespace {

const Cublas* go_without(const std::string& reason) {
  std::fprintf(stderr, "minima-engine: this vector search does not use tensor cores: %s\n", reason.c_str());
  return nullptr;
}

// The library and its handle stay until the process ends.
const Cublas* load(const gpu::Runtime* runtime) {
  cudaSetDevice(runtime->ordinal);
  const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* const library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return go_without(dlerror());
  auto* const create = reinterpret_cast<decltype(&cublasCreate_v2)>(dlsym(library, "cublasCreate_v2"));
  auto* const set_stream = reinterpret_cast<decltype(&cublasSetStream_v2)>(dlsym(library, "cublasSetStream_v2"));
  Cublas cublas{.handle = nullptr, .multiply = reinterpret_cast<gpu::Multiply*>(dlsym(library, "cublasGemmEx"))};
  if (create == nullptr || set_stream == nullptr || cublas.multiply == nullptr)
    return go_without(name + " lacks a function");
  cublasStatus_t status = create(&cublas.handle);
  if (status == CUBLAS_STATUS_SUCCESS) status = set_stream(cublas.handle, runtime->work);
  return status == CUBLAS_STATUS_SUCCESS ? new Cublas(cublas) : go_without("cuBLAS status " + std::to_string(status));
}

std::shared_future<const Cublas*> attempt() {
  gpu::Runtime& runtime = gpu::runtime();
  const std::scoped_lock lock(runtime.loading);
  if (!runtime.cublas.valid()) runtime.cublas = std::async(std::launch::async, load, &runtime).share();
  return runtime.cublas;
}

}  // namespace

Steps wait_for_cublas() {
  const std::shared_future<const Cublas*> own = attempt();
  while (own.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) co_await next_step();
}

const Cublas* take_cublas() {
  const Cublas* const cublas = attempt().get();
  const std::scoped_lock lock(gpu::runtime().loading);
  if (cublas == nullptr) gpu::runtime().cublas = {};
  return cublas;
}

// cuBLAS is column-major, so our rows of scores are its columns. With float32 results and CUBLAS_COMPUTE_32F it keeps
// every partial sum in float32, as the filter's bound assumes.
bool score_with_cublas(const Cublas& cublas, const ScoreBlock& block) {
  const gpu::CardLock lock;
  const float one = 1;
  const float zero = 0;
  const auto depth = static_cast<int>(block.rows.pitch);
  const cublasStatus_t status =
      cublas.multiply(cublas.handle, CUBLAS_OP_T, CUBLAS_OP_N, static_cast<int>(block.columns.range.size()),
                      static_cast<int>(block.rows.range.size()), depth, &one, block.columns.stored, CUDA_R_16F, depth,
                      block.rows.stored, CUDA_R_16F, depth, &zero, block.scores, CUDA_R_32F,
                      static_cast<int>(block.pitch), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  if (status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_SUPPORTED ||
      status == CUBLAS_STATUS_ARCH_MISMATCH) {
    return false;
  }
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw gpu::Fault("the GPU could not multiply matrices: cuBLAS status " + std::to_string(status));
  }
  return true;
}

}  // namespace minima::vectors
