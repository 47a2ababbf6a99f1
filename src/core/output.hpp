#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "core/bytes.hpp"
#include "core/steps.hpp"

namespace minima {

// A job's progress, in units that each operation chooses. Both numbers are 0 while it is unknown.
struct Progress {
  double done = 0;
  double total = 0;
};

// Where a job's coroutine puts its result records and its progress.
class Output {
 public:
  [[nodiscard]] Progress progress() const { return progress_; }
  void expect_work(double total) { progress_.total = total; }
  void count_work(double more) { progress_.done = std::min(progress_.done + more, progress_.total); }
  void set_work_done(double done) { progress_.done = done; }

  // Reserves space for up to `most` records, which the caller must fill before it ends the step. The first claim of a
  // step gets at least one record.
  template <Plain Record>
  std::span<Record> claim(std::size_t most) {
    const std::span<Record> all = records_in<Record>(room_);
    const std::span<Record> records = all.first(std::min(most, all.size()));
    room_ = room_.subspan(records.size_bytes());
    return records;
  }

  // Writes as many whole records as fit in this step, and returns their size.
  std::size_t write(Bytes records, std::size_t record_bytes) {
    const std::size_t size = std::min(records.size(), room_.size() - (room_.size() % record_bytes));
    std::ranges::copy(records.first(size), claim<std::uint8_t>(size).begin());
    return size;
  }

  // Outputs `count` records, one batch per step. read(first, records) must fill each batch.
  template <Plain Record, class Read>
  Steps deliver(std::size_t count, Read read) {
    for (std::size_t done = 0; done < count;) {
      const std::span<Record> records = claim<Record>(count - done);
      read(done, records);
      done += records.size();
      co_await next_step();
    }
  }

  template <Plain Record>
  Steps deliver(std::span<const Record> all) {
    return deliver<Record>(all.size(), [all](std::size_t first, std::span<Record> records) {
      std::ranges::copy(all.subspan(first, records.size()), records.begin());
    });
  }

 private:
  friend class Job;

  WritableBytes room_;  // what is left of the current step's buffer
  Progress progress_;
};

}  // namespace minima
