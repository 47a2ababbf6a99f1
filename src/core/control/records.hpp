// The engine's answers about itself. These operations take no input.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/ipc/protocol.hpp"
#include "core/job.hpp"

namespace minima::control {

inline constexpr std::string_view kDevices = "devices";
inline constexpr std::string_view kStatus = "status";
inline constexpr std::string_view kActivity = "activity";

struct DeviceRecord {
  Device device = Device::cpu;
  ipc::Sentence name;
  std::uint64_t memory_bytes = 0;  // 0 in the record that says why there is no GPU
  bool usable = false;
  ipc::Sentence detail;
};

struct StatusRecord {
  std::int32_t pid;
  std::int64_t started_unix_us;
  std::int32_t restarts;
  std::int64_t cache_bytes;
};

enum class CallState : std::uint8_t {
  running,
  waiting,  // for the GPU, which another call has
  idle,     // until its backend asks for more rows
};

struct ActivityRecord {
  ipc::Caller caller;
  Device device = Device::automatic;  // until one is chosen
  ipc::Sentence cards{};              // the ordinals of those that it uses, between commas
  CallState state = CallState::running;
  Progress progress{};
  std::int64_t started_unix_us = 0;
};

}  // namespace minima::control
