#include "kernels/vectors/cublas.cuh"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <future>
#include <mutex>
#include <string>

#include "kernels/gpu.hpp"

namespace minima::vectors {

// The type of cublasGemmEx. The header overloads that name, so decltype cannot be used.
using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                                cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
static_assert(sizeof(static_cast<Multiply*>(&cublasGemmEx)) > 0);

struct Cublas {
  cublasHandle_t handle;
  Multiply* multiply;
};

namespace {

const Cublas* go_without(const std::string& reason) {
  std::fprintf(stderr, "minima-engine: this vector search does not use tensor cores: %s\n", reason.c_str());
  return nullptr;
}

// The library and its handle stay until the process ends.
const Cublas* load() {
  gpu::use_card();
  const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* const library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return go_without(dlerror());
  auto* const create = reinterpret_cast<decltype(&cublasCreate_v2)>(dlsym(library, "cublasCreate_v2"));
  static Cublas cublas;
  cublas.multiply = reinterpret_cast<Multiply*>(dlsym(library, "cublasGemmEx"));
  if (create == nullptr || cublas.multiply == nullptr) return go_without(name + " lacks a function");
  const cublasStatus_t status = create(&cublas.handle);
  if (status == CUBLAS_STATUS_SUCCESS) return &cublas;
  return go_without("cuBLAS status " + std::to_string(status));
}

// The attempt to load that is under way, or that has succeeded.
class Loading {
 public:
  std::shared_future<const Cublas*> current() {
    const std::scoped_lock lock(mutex_);
    if (!future_.valid()) future_ = std::async(std::launch::async, load).share();
    return future_;
  }

  void forget() {
    const std::scoped_lock lock(mutex_);
    future_ = {};
  }

 private:
  std::mutex mutex_;
  std::shared_future<const Cublas*> future_;
};

Loading& loading() {
  static Loading own;
  return own;
}

}  // namespace

bool has_tried_cublas() {
  return loading().current().wait_for(std::chrono::milliseconds(5)) == std::future_status::ready;
}

const Cublas* take_cublas() {
  const Cublas* const cublas = loading().current().get();
  if (cublas == nullptr) loading().forget();
  return cublas;
}

// cuBLAS is column-major, so our rows of scores are its columns. With float32 results and CUBLAS_COMPUTE_32F it keeps
// every partial sum in float32, as the filter's bound assumes.
bool score_with_cublas(const Cublas& cublas, const ScoreBlock& block) {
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
