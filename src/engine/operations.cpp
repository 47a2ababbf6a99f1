#include "engine/operations.hpp"

#include <fmt/core.h>

#include <array>

#include "core/error.hpp"
#include "core/held.hpp"
#include "core/index/operations.hpp"
#include "core/paths/operation.hpp"
#include "core/reductions/operation.hpp"
#include "core/series/operation.hpp"
#include "core/slices/operation.hpp"
#include "core/tours/operation.hpp"
#include "core/vectors/operation.hpp"
#include "core/workloads/permutations.hpp"
#include "core/workloads/photons.hpp"
#include "core/workloads/triangles.hpp"
#include "core/workloads/walks.hpp"
#include "engine/control.hpp"
#include "engine/ordering.hpp"
#include "engine/roads/operation.hpp"
#include "kernels/index/operation.hpp"
#include "kernels/paths/operation.hpp"
#include "kernels/reductions/operation.hpp"
#include "kernels/series/operation.hpp"
#include "kernels/slices/operation.hpp"
#include "kernels/tours/operation.hpp"
#include "kernels/vectors/operation.hpp"
#include "kernels/workloads/operations.hpp"

#if MINIMA_CUDA
#define ON_GPU(start) start
#else
#define ON_GPU(start) nullptr
#endif

namespace minima::engine {
namespace {

constexpr std::array kRegistrations{
    Registration{&kActivityOperation, nullptr},
    Registration{&kDevicesOperation, nullptr},
    Registration{&kOrderingOperation, nullptr},
    Registration{&kPartOperation, start_part},
    Registration{&kRoadsOperation, ON_GPU(paths::start_on_gpu)},
    Registration{&kStatusOperation, nullptr},
    Registration{&index::kCopiesOperation, nullptr},
    Registration{&index::kLookupOperation, ON_GPU(index::start_on_gpu)},
    Registration{&index::kUpdateOperation, ON_GPU(index::update_on_gpu)},
    Registration{&paths::kOperation, ON_GPU(paths::start_on_gpu)},
    Registration{&reductions::kOperation, ON_GPU(reductions::start_on_gpu)},
    Registration{&series::kOperation, ON_GPU(series::start_on_gpu)},
    Registration{&slices::kOperation, ON_GPU(slices::start_on_gpu)},
    Registration{&tours::kOperation, ON_GPU(tours::start_on_gpu)},
    Registration{&vectors::kOperation, ON_GPU(vectors::start_on_gpu), ON_GPU(vectors::warm_up_gpu)},
    Registration{&permutations::kOperation, ON_GPU(permutations::start_on_gpu)},
    Registration{&photons::kOperation, ON_GPU(photons::start_on_gpu)},
    Registration{&triangles::kOperation, ON_GPU(triangles::start_on_gpu)},
    Registration{&walks::kOperation, ON_GPU(walks::start_on_gpu)},
};

}  // namespace

const Registration& find_operation(std::string_view name) {
  for (const Registration& registration : kRegistrations) {
    if (registration.operation->name == name) return registration;
  }
  throw Error(Failure::engine, fmt::format("the minima engine has no operation \"{}\"", name));
}

}  // namespace minima::engine
