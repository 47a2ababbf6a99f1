// Stands in for a cuBLAS that fails to start once, and then has no kernel for the card. It logs each call. The numbers
// are those of cublasStatus_t.
#include <fmt/core.h>

// NOLINTBEGIN(readability-identifier-naming): the library's names
extern "C" __attribute__((visibility("default"))) int cublasCreate_v2() {
  static int calls = 0;
  fmt::print(stderr, "cublasCreate {}\n", ++calls);
  return calls == 1 ? 3 : 0;  // ALLOC_FAILED
}

extern "C" __attribute__((visibility("default"))) int cublasSetStream_v2() { return 0; }

extern "C" __attribute__((visibility("default"))) int cublasGemmEx() {
  static int calls = 0;
  fmt::print(stderr, "cublasGemmEx {}\n", ++calls);
  return calls == 1 ? 15 : 8;  // NOT_SUPPORTED, ARCH_MISMATCH
}
// NOLINTEND(readability-identifier-naming)
