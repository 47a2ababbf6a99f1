#include "engine/control.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "core/control/records.hpp"
#include "core/instruction_set.hpp"
#include "core/job.hpp"
#include "core/residents.hpp"
#include "core/stopwatch.hpp"
#include "engine/activity.hpp"
#include "engine/cards.hpp"
#include "engine/host.hpp"
#include "engine/thread_pool.hpp"
#include "kernels/gpu.hpp"

namespace minima::engine {
namespace {

using control::DeviceRecord;
using control::StatusRecord;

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
          .memory_bytes = machine_memory_bytes(),
          .usable = true,
          .detail = ipc::Sentence(detail)};
}

std::unique_ptr<Job> list_devices(Input /*input*/, const Context& /*context*/) {
  std::vector<DeviceRecord> records{describe_cpu()};
  const auto cards = look_for_cards(true);
  for (const gpu::CardInfo& card : cards.get().all) {
    records.push_back({.device = Device::gpu,
                       .name = ipc::Sentence(card.name),
                       .memory_bytes = card.memory_bytes,
                       .usable = card.usable,
                       .detail = ipc::Sentence(card.detail)});
  }
  return Job::of_records(std::move(records));
}

std::unique_ptr<Job> report_status(Input /*input*/, const Context& context) {
  StatusRecord record = status();
  record.cache_bytes = static_cast<std::int64_t>(context.residents->cached_bytes());
  return Job::of_records(std::vector{record});
}

std::unique_ptr<Job> report_activity(Input /*input*/, const Context& /*context*/) {
  return Job::of_records(list_activity());
}

}  // namespace

constinit const Operation kActivityOperation{
    .name = control::kActivity, .estimate = no_cost, .start_on_cpu = report_activity};
constinit const Operation kDevicesOperation{
    .name = control::kDevices, .estimate = no_cost, .start_on_cpu = list_devices};
constinit const Operation kStatusOperation{
    .name = control::kStatus, .estimate = no_cost, .start_on_cpu = report_status};

void note_start(std::int32_t restarts) {
  status() = {.pid = getpid(), .started_unix_us = unix_time_us(), .restarts = restarts, .cache_bytes = 0};
}

}  // namespace minima::engine
