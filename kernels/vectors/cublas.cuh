// cuBLAS, loaded on first use. The engine is not linked to it, so it starts on a machine that has only the driver.
#pragma once

#include "kernels/vectors/scores.cuh"

namespace minima::vectors {

// Loading takes some hundred milliseconds, so another thread does it. This waits a few for that, and tells if it is
// over.
bool has_tried_cublas();

// Launches the block's products on the tensor cores. False, with nothing done, if cuBLAS is missing or cannot start.
// Threads must take turns.
bool score_with_cublas(const ScoreBlock& block);

}  // namespace minima::vectors
