// What an operation must provide to run in the backend or in the engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "core/bytes.hpp"
#include "core/input.hpp"

namespace minima {

// As a request, `automatic` lets the engine choose; a job always runs on one of the other two.
enum class Device : std::uint8_t { automatic, cpu, gpu };

// For interfaces, and for objects that others point to.
class Immovable {
 public:
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable(Immovable&&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  Immovable& operator=(Immovable&&) = delete;
  virtual ~Immovable() = default;
};

struct StepResult {
  std::size_t written_bytes = 0;
  bool finished = false;
};

// In units that each operation chooses; all 0 while they are not known.
struct Progress {
  double done = 0;
  double total = 0;
};

// Work in progress. The caller may cancel it, or let others run, between any two steps.
class Job : public Immovable {
 public:
  // Works for some tens of milliseconds at most, and writes whole result records, possibly none, to `out`.
  virtual StepResult step(WritableBytes out) = 0;

  [[nodiscard]] virtual Progress progress() const { return {}; }
};

// The threads of a CPU job. This base class is the calling thread alone.
class Workers : public Immovable {
 public:
  [[nodiscard]] virtual std::uint32_t count() const { return 1; }

  // Calls task(0) ... task(tasks - 1) in any order and returns when all are done.
  virtual void run(std::size_t tasks, const std::function<void(std::size_t)>& task) {
    for (std::size_t i = 0; i < tasks; ++i) task(i);
  }
};

class Residents;
class Steps;

// What a call has beside its input. Both must outlive its job.
struct Context {
  Workers* workers = nullptr;
  Residents* residents = nullptr;                     // the engine's; a backend has none
  std::shared_ptr<const void> input_owner = nullptr;  // with residents: lets one of them keep the input
  std::shared_ptr<const void> prepared = nullptr;  // whatever the operation's `prepare` leaves for its other functions
  bool cached = false;                             // whether that was resident
};

// Rough times, good enough to choose where a job runs.
struct Cost {
  double cpu_ms = 0;  // with the context's workers
  double gpu_ms = 0;  // with the copy to the device
  // Host memory beside the input, for a job that may take much of it in a millisecond.
  std::uint64_t memory_bytes = 0;
};

// The estimate of an operation that has no choice of a device.
inline Cost no_cost(Input /*input*/, const Context& /*context*/) { return {}; }

struct Operation {
  std::string_view name;
  // Work on the CPU that comes before the choice of a device. May be null.
  Steps (*prepare)(Input input, Context& context) = nullptr;
  // A backend asks before `prepare`, and reads cpu_ms alone; the engine asks after it. Also refuses an input that is
  // past a limit.
  Cost (*estimate)(Input input, const Context& context) = nullptr;
  std::unique_ptr<Job> (*start_on_cpu)(Input input, const Context& context) = nullptr;
};

}  // namespace minima
