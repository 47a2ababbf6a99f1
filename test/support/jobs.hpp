// Runs jobs outside the server.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/ipc/protocol.hpp"
#include "core/job.hpp"
#include "kernels/gpu.hpp"

namespace minima::testing {

inline gpu::Card& test_card() {
  static gpu::Card card;
  return card;
}

// Also gives the calling thread its seat at the card, for good.
inline std::vector<gpu::CardInfo> find_cards() {
  thread_local gpu::Seat seat(test_card());
  thread_local const auto taken = seat.take();
  static const gpu::CardInfo info = test_card().open();
  return {info};
}

inline bool has_gpu() { return std::ranges::any_of(find_cards(), &gpu::CardInfo::usable); }

template <Plain Record>
std::vector<Record> drain(Job& job, std::size_t batch_records = ipc::kBatchBytes / sizeof(Record)) {
  std::vector<Record> all;
  std::vector<Record> batch(batch_records);
  for (StepResult step; !step.finished;) {
    step = job.step({reinterpret_cast<std::uint8_t*>(batch.data()), batch_records * sizeof(Record)});
    const auto written = std::span(batch).first(step.written_bytes / sizeof(Record));
    all.insert(all.end(), written.begin(), written.end());
  }
  return all;
}

}  // namespace minima::testing
