// cuBLAS, loaded on first use. The engine is not linked to it, so it starts on a machine that has only the driver.
#pragma once

#include "kernels/runtime.cuh"
#include "kernels/vectors/scores.cuh"

namespace minima::vectors {

using gpu::Cublas;

// Loading takes some hundreds of milliseconds, so another thread does it. Gives null if cuBLAS is missing or cannot
// start, and the next search then tries again.
Steps load_cublas(const Cublas*& cublas);

// Launches the block's products on the tensor cores. False, with nothing done, if cuBLAS lacks the memory or a kernel
// for this card.
bool score_with_cublas(const Cublas& cublas, const ScoreBlock& block);

}  // namespace minima::vectors
