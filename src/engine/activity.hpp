// The list of calls behind minima.activity.
#pragma once

#include <list>
#include <vector>

#include "core/control/records.hpp"
#include "core/ipc/protocol.hpp"
#include "core/job.hpp"

namespace minima::engine {

// One call's entry in the list, which is removed when this object is destroyed.
class Activity final : public Immovable {
 public:
  explicit Activity(const ipc::Caller& caller);
  ~Activity() override;

  void set_state(control::CallState state);
  void set_progress(Device device, Progress progress);

 private:
  std::list<control::ActivityRecord>::iterator entry_;
};

// The calls, oldest first. Internal jobs, which have no function name, are left out.
std::vector<control::ActivityRecord> list_activity();

}  // namespace minima::engine
