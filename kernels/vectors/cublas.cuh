// cuBLAS, loaded on first use. The engine is not linked to it, so it starts on a machine that has only the driver.
#pragma once

#include "kernels/runtime.cuh"
#include "kernels/vectors/scores.cuh"

namespace minima::vectors {

using gpu::Cublas;

// Loading takes some hundreds of milliseconds, so another thread does it.
Steps wait_for_cublas();

// Waits for that thread too. Returns null if cuBLAS is missing or cannot start, and the next search then tries again.
const Cublas* take_cublas();

// Launches the block's products on the tensor cores. False, with nothing done, if cuBLAS lacks the memory or a kernel
// for this card.
bool score_with_cublas(const Cublas& cublas, const ScoreBlock& block);

}  // namespace minima::vectors
