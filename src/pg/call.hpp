#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "core/input.hpp"
#include "core/job.hpp"
#include "core/stopwatch.hpp"
#include "pg/engine/engine_run.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/guard.hpp"
#include "pg/rows.hpp"
#include "pg/run.hpp"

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

// The backend's side of a call: write a job's input, start it, then take its result records until there are none.
// Starting uses the input up. A call may then go on with another job, which last_run() counts together with the first.
class Call : public Immovable {
 public:
  // `function` is the SQL function's name, as a literal.
  explicit Call(const char* function) : info_{.operation = function} {}

  InputBuffer& input() { return input_; }

  // Ends the input, and hands it over.
  InputBuffer take_input();
  // Ends the input, and tells what the job would take on one thread.
  Cost estimate(const Operation& operation);
  // The same, but tells whether start() would run the job in this backend.
  bool is_small(const Operation& operation) { return runs_locally(estimate(operation)); }

  // Runs the job in this backend if it is small and minima.device is not gpu, and otherwise in the engine.
  void start(const Operation& operation, EngineRun::Warn warn = nullptr);
  void start_in_engine(std::string_view operation, EngineRun::Warn warn = nullptr);
  // Starts a job in the engine whose input only names resident data. Returns false if the engine lacks that data.
  bool start_if_resident(std::string_view operation);
  void start(std::unique_ptr<Run> run);
  // Takes the job out of the call, so that it stays open beside later ones.
  std::unique_ptr<Run> release() { return std::move(run_); }

  [[nodiscard]] const RunInfo& info() const { return info_; }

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
  [[nodiscard]] bool runs_locally(const Cost& cost) const;
  void fetch();

  Stopwatch watch_;
  RunInfo info_;
  double earlier_ms_ = 0;  // the compute time of earlier jobs
  InputBuffer input_{check_for_interrupts};
  std::unique_ptr<Run> run_;               // null once finished
  Reservation reservation_;                // of the batch
  std::unique_ptr<std::uint8_t[]> batch_;  // NOLINT(*-avoid-c-arrays): a vector would touch every page
  Bytes unread_;
};

// The rows that `to_row` makes of a started call's records. It may leave a record out by giving none.
template <Plain Record, class ToRow>
std::unique_ptr<RowSource> rows_of(std::unique_ptr<Call> call, ToRow to_row) {
  return rows_from([call = std::move(call), to_row = std::move(to_row)]() mutable -> std::optional<Row> {
    while (const std::optional<Record> record = call->template next<Record>()) {
      if (const std::optional<Row> row = to_row(*record)) return row;
    }
    return std::nullopt;
  });
}

// The search of a batch job, which the engine holds for as long as this object lives (core/held.hpp).
class HeldRun {
 public:
  // Takes the call's input. After each begin_part(), the call's records are those of that part.
  HeldRun(Call& call, const Operation& operation, EngineRun::Warn warn);
  void begin_part(std::uint32_t part, std::uint32_t parts);

 private:
  Call* call_;
  std::uint64_t key_ = 0;
  std::unique_ptr<Run> holder_;
};

}  // namespace minima::pg
