#pragma once

#include "core/reductions/operation.hpp"
#include "pg/call.hpp"
#include "pg/settings.hpp"

namespace minima::pg {

// Copying the data to the engine takes longer than reducing it, so only a call that asks for the GPU goes there.
inline bool reduces_on_gpu() { return device_setting() == Device::gpu; }

// If the reduction runs in the backend, its data must stay valid until the call ends.
inline void start_reduction(Call& call, const reductions::Reduction& reduction, bool on_gpu = reduces_on_gpu()) {
  if (!on_gpu) {
    call.start(std::make_unique<LocalRun>(reductions::start_on_this_thread(reduction)));
    return;
  }
  call.input().add_value(reduction.options);
  call.input().add_array(reduction.data);
  call.start(reductions::kOperation);
}

}  // namespace minima::pg
