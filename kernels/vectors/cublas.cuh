// cuBLAS, loaded on first use. The engine is not linked to it, so it starts on a machine that has only the driver.
#pragma once

#include "kernels/vectors/scores.cuh"

namespace minima::vectors {

// Takes some hundred milliseconds the first time.
void load_cublas();

// Launches the block's products on the tensor cores. False, with nothing done, if cuBLAS is missing or cannot start.
// Threads must take turns.
bool score_with_cublas(const ScoreBlock& block);

}  // namespace minima::vectors
