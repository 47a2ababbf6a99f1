#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "core/input.hpp"
#include "core/job.hpp"
#include "core/stopwatch.hpp"
#include "pg/engine/remote_job.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// What last_run() shows.
struct RunInfo {
  const char* operation = "";
  Device device = Device::cpu;
  double read_ms = 0;
  double compute_ms = 0;
  double total_ms = 0;
  bool cached = false;
};

const std::optional<RunInfo>& last_run();

// The backend's side of one job: write its input, start it, then take its result records until there are none. The job
// runs either in the engine or "in place", which means in this backend.
class Call : public Immovable {
 public:
  // `function` is the SQL function's name, as a literal.
  explicit Call(const char* function) : run_{.operation = function} {}

  InputBuffer& input() { return input_; }

  // Ends the input, and tells what the job would take on one thread.
  double estimate_ms(const Operation& operation);

  // Runs the job in place if it is small in time and memory and minima.device is not gpu, and otherwise in the engine.
  void start(const Operation& operation);
  void start_in_engine(const Operation& operation);
  void start_in_place(const Operation& operation);
  // For a job that reads its data where it already is, and so has no input.
  void start_in_place(std::unique_ptr<Job> job);
  // Starts a job in the engine whose input only names resident data. Returns false if the engine lacks that data.
  bool start_if_resident(const Operation& operation);
  // Ends the input, and tells whether start() would run the job in place.
  bool is_small(const Operation& operation);
  void clear_input();
  // Readies the call for a second job, which last_run() counts together with the first. All records of the first must
  // have been taken.
  void prepare_sequel();
  [[nodiscard]] bool was_cached() const { return run_.cached; }

  // Call this before starting. If the job would take over ten minutes on the device chosen for it, `warn` is called
  // with the estimate.
  void warn_if_long(std::function<void(double ms)> warn) { warn_ = std::move(warn); }

  // For a batch job: gives the engine a search to hold (core/held.hpp). After each begin_part(), the call's records are
  // those of that part.
  void start_held(const Operation& operation);
  void begin_part(std::uint32_t part, std::uint32_t parts);

  // Returns up to `most` records, which are valid until records are next taken. The result is empty only at the end.
  template <Plain Record>
  std::span<const Record> next_records(std::size_t most) {
    if (unread_.empty()) fetch();
    if (unread_.size() % sizeof(Record) != 0) throw malformed_results();
    const std::span<const Record> all = records_in<Record>(unread_);
    const std::span<const Record> records = all.first(std::min(most, all.size()));
    unread_ = unread_.subspan(records.size_bytes());
    return records;
  }

  template <Plain Record>
  std::optional<Record> next() {
    const std::span<const Record> records = next_records<Record>(1);
    return records.empty() ? std::nullopt : std::optional(records.front());
  }

  // Fills the whole span with the next records, and throws if there are too few.
  template <Plain Record>
  void fill(std::span<Record> missing) {
    while (!missing.empty()) {
      const std::span<const Record> some = next_records<Record>(missing.size());
      if (some.empty()) throw malformed_results();
      std::ranges::copy(some, missing.begin());
      missing = missing.subspan(some.size());
    }
  }

 private:
  Input finish_input();
  void begin_in_engine(const Operation& operation, const char* shown_as, Device device);
  void begin(std::unique_ptr<Job> job, std::size_t batch_bytes);
  void fetch();

  Reservation reservation_;
  std::uint64_t job_bytes_ = 0;  // the memory that a job in place may hold
  Stopwatch watch_;
  RunInfo run_;
  InputBuffer input_{check_for_interrupts};
  std::optional<Input> finished_input_;
  Workers this_thread_;
  Context context_{.workers = &this_thread_};
  std::unique_ptr<Job> job_;               // null once finished
  std::unique_ptr<std::uint8_t[]> batch_;  // NOLINT(*-avoid-c-arrays): a vector would touch every page
  std::size_t batch_bytes_ = 0;
  Bytes unread_;
  std::unique_ptr<Job> holder_;
  std::uint64_t held_key_ = 0;
  double earlier_ms_ = 0;  // the compute time of earlier parts, or of the job before a sequel
  bool is_sequel_ = false;
  std::function<void(double)> warn_;
};

}  // namespace minima::pg
