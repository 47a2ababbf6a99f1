// These exist where gpu::kBuiltWithCuda holds.
#pragma once

#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"

namespace minima {

namespace permutations {
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
}

namespace photons {
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
}

namespace triangles {
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
}

namespace walks {
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
}

}  // namespace minima
