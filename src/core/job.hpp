// What an operation must provide to run in the backend or in the engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/bytes.hpp"
#include "core/input.hpp"
#include "core/output.hpp"
#include "core/steps.hpp"

namespace minima {

// A request may say `automatic`, which lets the engine choose. A running job is always on `cpu` or `gpu`.
enum class Device : std::uint8_t { automatic, cpu, gpu };

// A base class that forbids copying and moving: for interfaces, and for objects that others point to.
class Immovable {
 public:
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  virtual ~Immovable() = default;
};

struct StepResult {
  std::size_t written_bytes = 0;
  bool finished = false;
};

// A running computation: a coroutine that advances in short steps. Between any two steps the caller may cancel it, or
// let other jobs run.
class Job final : public Immovable {
 public:
  // Makes a job of `coroutine(output, arguments...)`. The coroutine should take the arguments by value, so that its
  // frame owns them.
  template <class Coroutine, class... Arguments>
  static std::unique_ptr<Job> of(Coroutine coroutine, Arguments&&... arguments) {
    auto job = std::make_unique<Job>();
    job->steps_ = coroutine(job->output_, std::forward<Arguments>(arguments)...);
    return job;
  }

  template <Plain Record>
  static std::unique_ptr<Job> of_records(std::vector<Record> records) {
    return of([](Output& output, std::vector<Record> all) -> Steps { co_await output.deliver<Record>(all); },
              std::move(records));
  }

  // Works for some tens of milliseconds at most, and writes whole result records, possibly none, to `out`.
  StepResult step(WritableBytes out) {
    output_.room_ = out;
    const bool more = steps_.advance();
    return {.written_bytes = out.size() - output_.room_.size(), .finished = !more};
  }

  // Runs the job inside another. After each step it calls take(records) with those of that step, `most` at most.
  template <Plain Record, class Take>
  Steps run(std::size_t most, Take take) {
    std::vector<Record> batch(most);
    for (StepResult last; !last.finished;) {
      last = step({reinterpret_cast<std::uint8_t*>(batch.data()), most * sizeof(Record)});
      take(std::span<const Record>(batch).first(last.written_bytes / sizeof(Record)));
      co_await next_step();
    }
  }

  [[nodiscard]] Progress progress() const { return output_.progress(); }

 private:
  Output output_;
  Steps steps_;
};

// The threads of a CPU job. This base class runs all tasks on the calling thread.
class Workers : public Immovable {
 public:
  [[nodiscard]] virtual std::uint32_t count() const { return 1; }

  // Calls task(0) ... task(tasks - 1) in any order and returns when all are done.
  virtual void run(std::size_t tasks, const std::function<void(std::size_t)>& task) {
    for (std::size_t i = 0; i < tasks; ++i) task(i);
  }
};

// Cards differ a hundredfold in float64 speed.
struct CardSpeed {
  std::uint32_t multiprocessors;
  double float64_per_ms;  // operations, of which a fused multiply-add is one
};

class Resident;
class Residents;

// Does the work on the calling thread, at one of the cards.
using AtCard = std::function<void(const std::function<void()>& work)>;

// What an operation is given besides its input. The context and the input must both outlive the job.
struct Context {
  Workers* workers = nullptr;
  std::shared_ptr<const void> workers_owner = nullptr;  // for a search that may outlast its call
  Residents* residents = nullptr;                       // the engine's; a backend has none
  std::shared_ptr<const void> input_owner = nullptr;    // in the engine: lets a resident keep the input alive
  // Whatever the operation's `prepare` leaves for its other functions.
  std::shared_ptr<const void> prepared = nullptr;
  bool cached = false;  // whether `prepare` found its data already resident
  // `prepare` sets this to the resident whose data a card would keep between calls, if any. Its calls all get one card.
  std::shared_ptr<Resident> home = nullptr;
  std::optional<CardSpeed> card{};   // once the engine has found one
  std::uint32_t card_number = 0;     // of a job on the GPU
  std::vector<int> card_ordinals{};  // of all its cards, for minima.card_activity; a part gets its search's
  std::vector<AtCard> cards{};       // only for a job that is to use several (core/crew.hpp); that one is first
};

// Rough times, good enough to choose where a job runs.
struct Cost {
  double cpu_ms = 0;  // with the context's workers
  double gpu_ms = 0;  // with the copy to the device
  // The host memory that the job needs besides its input. It matters for a job that is short enough to run in the
  // backend, yet allocates much.
  std::uint64_t memory_bytes = 0;
  double shared_ms = 0;  // the part of gpu_ms that several cards could share
};

// The estimate of an operation that has no choice of a device.
inline Cost no_cost(Input /*input*/, const Context& /*context*/) { return {}; }

struct Operation {
  std::string_view name;
  // CPU work that runs before a device is chosen. May be null.
  Steps (*prepare)(Input input, Context& context) = nullptr;
  // Estimates the job's cost, and throws if the input is past a limit. A backend calls it before `prepare`, and ignores
  // gpu_ms. The engine calls it after `prepare`.
  Cost (*estimate)(Input input, const Context& context) = nullptr;
  std::unique_ptr<Job> (*start_on_cpu)(Input input, const Context& context) = nullptr;
};

}  // namespace minima
