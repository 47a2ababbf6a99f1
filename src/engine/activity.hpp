// The list of calls behind minima.activity.
#pragma once

#include <list>
#include <vector>

#include "core/control/records.hpp"
#include "core/ipc/protocol.hpp"
#include "core/job.hpp"

namespace minima::engine {

// One call's entry, for as long as this lives.
class Activity final : public Immovable {
 public:
  explicit Activity(const ipc::Caller& caller);
  Activity(const Activity&) = delete;
  Activity(Activity&&) = delete;
  Activity& operator=(const Activity&) = delete;
  Activity& operator=(Activity&&) = delete;
  ~Activity() override;

  void set_state(control::CallState state);
  void set_progress(Device device, Progress progress);

 private:
  std::list<control::ActivityRecord>::iterator entry_;
};

// Oldest first, without the calls that only ask the engine about itself.
std::vector<control::ActivityRecord> list_activity();

}  // namespace minima::engine
