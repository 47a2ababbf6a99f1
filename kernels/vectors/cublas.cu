#include "kernels/vectors/cublas.cuh"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <future>
#include <optional>
#include <string>

#include "kernels/gpu.hpp"

namespace minima::vectors {
namespace {

// The type of cublasGemmEx. The header overloads that name, so decltype cannot be used.
using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                                cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
static_assert(sizeof(static_cast<Multiply*>(&cublasGemmEx)) > 0);

struct Cublas {
  cublasHandle_t handle;
  Multiply* multiply;
};

// The library and its handle stay until the process ends.
std::optional<Cublas> load() {
  gpu::use_card();
  const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* const library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::fprintf(stderr, "minima-engine: vector searches will not use tensor cores: %s\n", dlerror());
    return std::nullopt;
  }
  auto* const create = reinterpret_cast<decltype(&cublasCreate_v2)>(dlsym(library, "cublasCreate_v2"));
  Cublas cublas{.handle = nullptr, .multiply = reinterpret_cast<Multiply*>(dlsym(library, "cublasGemmEx"))};
  if (const cublasStatus_t status = create(&cublas.handle); status != CUBLAS_STATUS_SUCCESS) {
    std::fprintf(stderr, "minima-engine: vector searches will not use tensor cores: cuBLAS status %d\n", status);
    return std::nullopt;
  }
  return cublas;
}

const std::shared_future<std::optional<Cublas>>& loading() {
  static const auto future = std::async(std::launch::async, load).share();
  return future;
}

}  // namespace

bool has_tried_cublas() { return loading().wait_for(std::chrono::milliseconds(5)) == std::future_status::ready; }

// cuBLAS is column-major, so our rows of scores are its columns. With float32 results and CUBLAS_COMPUTE_32F it keeps
// every partial sum in float32, as the filter's bound assumes.
bool score_with_cublas(const ScoreBlock& block) {
  const std::optional<Cublas>& cublas = loading().get();
  if (!cublas) return false;
  const float one = 1;
  const float zero = 0;
  const auto depth = static_cast<int>(block.rows.pitch);
  const cublasStatus_t status =
      cublas->multiply(cublas->handle, CUBLAS_OP_T, CUBLAS_OP_N, static_cast<int>(block.columns.range.size()),
                       static_cast<int>(block.rows.range.size()), depth, &one, block.columns.stored, CUDA_R_16F, depth,
                       block.rows.stored, CUDA_R_16F, depth, &zero, block.scores, CUDA_R_32F,
                       static_cast<int>(block.pitch), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) return false;
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw gpu::Fault("the GPU could not multiply matrices: cuBLAS status " + std::to_string(status));
  }
  return true;
}

}  // namespace minima::vectors
