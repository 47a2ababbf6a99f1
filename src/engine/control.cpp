#include "engine/control.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "core/cache.hpp"
#include "core/control/records.hpp"
#include "core/instruction_set.hpp"
#include "engine/thread_pool.hpp"
#include "kernels/gpu.hpp"

namespace minima::engine {
namespace {

using control::DeviceRecord;
using control::StatusRecord;

// Returns a few ready records in one step.
template <Plain Record>
class Answer final : public Job {
 public:
  explicit Answer(std::vector<Record> records) : records_(std::move(records)) {}

  Step step(WritableBytes out) override {
    const Bytes bytes = bytes_of<Record>(records_);
    std::ranges::copy(bytes, out.begin());
    return {.written_bytes = bytes.size(), .finished = true};
  }

 private:
  std::vector<Record> records_;
};

StatusRecord& status() {
  static StatusRecord record{};
  return record;
}

std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

DeviceRecord describe_cpu() {
  const std::string detail = fmt::format("{}, {} threads", instruction_set(), core_count());
  return {.device = Device::cpu,
          .name = ipc::Sentence(processor_name()),
          .memory_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .usable = true,
          .detail = ipc::Sentence(detail)};
}

std::unique_ptr<Job> list_devices(Input /*input*/, const Context& /*context*/) {
  std::vector<DeviceRecord> records{describe_cpu()};
  for (const gpu::Card& card : gpu::find_cards()) {
    records.push_back({.device = Device::gpu,
                       .name = ipc::Sentence(card.name),
                       .memory_bytes = card.memory_bytes,
                       .usable = card.usable,
                       .detail = ipc::Sentence(card.detail)});
  }
  return std::make_unique<Answer<DeviceRecord>>(std::move(records));
}

std::unique_ptr<Job> report_status(Input /*input*/, const Context& context) {
  StatusRecord record = status();
  record.cache_bytes = static_cast<std::int64_t>(context.cache->size_bytes());
  return std::make_unique<Answer<StatusRecord>>(std::vector{record});
}

Cost no_cost(Input /*input*/, const Context& /*context*/) { return {}; }

}  // namespace

constinit const Operation kDevicesOperation{
    .name = control::kDevices, .estimate = no_cost, .start_on_cpu = list_devices};
constinit const Operation kStatusOperation{
    .name = control::kStatus, .estimate = no_cost, .start_on_cpu = report_status};

void note_start(std::int32_t restarts) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  status() = {.pid = getpid(),
              .started_unix_us = std::chrono::duration_cast<std::chrono::microseconds>(now).count(),
              .restarts = restarts,
              .cache_bytes = 0};
}

}  // namespace minima::engine
