// The ways in which a backend runs a job: in its own process, here, or in the engine (engine/engine_run.hpp).
#pragma once

#include <cstddef>
#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"
#include "pg/engine/reservation.hpp"

namespace minima::pg {

// Destroying a run ends its job.
class Run : public Immovable {
 public:
  struct Report {
    StepResult batch;
    Device device = Device::cpu;
    bool cached = false;
    double compute_ms = 0;  // of the whole run so far
  };

  // Works until there are records or the job is finished, but a cancel ends that. `out` must have batch_bytes().
  virtual Report fetch(WritableBytes out) = 0;
  [[nodiscard]] virtual std::size_t batch_bytes() const = 0;
};

class LocalRun final : public Run {
 public:
  // Whether a job is small enough, in time and memory, to run here.
  static bool suits(const Cost& cost, const InputBuffer& input);

  LocalRun(const Operation& operation, InputBuffer input);
  // For a job that reads its data where it already is, and so has no input.
  explicit LocalRun(std::unique_ptr<Job> job) : job_(std::move(job)) {}

  Report fetch(WritableBytes out) override;
  [[nodiscard]] std::size_t batch_bytes() const override { return std::size_t{64} << 10; }

 private:
  Reservation reservation_;
  InputBuffer input_;
  Workers this_thread_;
  Context context_{.workers = &this_thread_};
  std::unique_ptr<Job> job_;
  double compute_ms_ = 0;
};

}  // namespace minima::pg
