// Lets a job be written as one coroutine, which writes its result records to an Output.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/bytes.hpp"
#include "core/job.hpp"
#include "core/steps.hpp"

namespace minima {

// A Job that runs a coroutine, and gives it the current step's buffer for result records.
class Output final : public Job {
 public:
  // Makes a job of `coroutine(output, arguments...)`. The coroutine should take the arguments by value, so that its
  // frame owns them.
  template <class Coroutine, class... Arguments>
  static std::unique_ptr<Job> job_of(Coroutine coroutine, Arguments&&... arguments) {
    auto output = std::make_unique<Output>();
    output->steps_ = coroutine(*output, std::forward<Arguments>(arguments)...);
    return output;
  }

  template <Plain Record>
  static std::unique_ptr<Job> job_of_records(std::vector<Record> records) {
    return job_of(deliver_all<Record>, std::move(records));
  }

  StepResult step(WritableBytes out) override {
    room_ = out;
    const bool more = steps_.advance();
    return {.written_bytes = out.size() - room_.size(), .finished = !more};
  }

  [[nodiscard]] Progress progress() const override { return progress_; }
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
  template <Plain Record>
  static Steps deliver_all(Output& output, std::vector<Record> records) {
    co_await output.deliver<Record>(records);
  }

  WritableBytes room_;
  Progress progress_;
  Steps steps_;
};

}  // namespace minima
