#include "engine/activity.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>

#include "core/stopwatch.hpp"

namespace minima::engine {
namespace {

struct Registry {
  std::mutex mutex;
  std::list<control::ActivityRecord> entries;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

Activity::Activity(const ipc::Caller& caller) {
  const std::scoped_lock lock(registry().mutex);
  entry_ = registry().entries.insert(registry().entries.end(), {.caller = caller, .started_unix_us = unix_time_us()});
}

Activity::~Activity() {
  const std::scoped_lock lock(registry().mutex);
  registry().entries.erase(entry_);
}

void Activity::set_state(control::CallState state) {
  const std::scoped_lock lock(registry().mutex);
  entry_->state = state;
}

void Activity::set_progress(Device device, Progress progress) {
  const std::scoped_lock lock(registry().mutex);
  entry_->device = device;
  entry_->progress = progress;
}

std::vector<control::ActivityRecord> list_activity() {
  std::vector<control::ActivityRecord> records;
  const std::scoped_lock lock(registry().mutex);
  std::ranges::copy_if(registry().entries, std::back_inserter(records),
                       [](const auto& entry) { return !entry.caller.function.view().empty(); });
  return records;
}

}  // namespace minima::engine
