// What a backend and the engine say to each other. Each message is one packet on a Unix socket.
//
// A backend has one socket and any number of open jobs on it. The engine works on a job only while a `start` or
// `fetch` is unanswered, so an idle cursor costs no time, and it drops that request when another one arrives.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/ipc/build.hpp"
#include "core/job.hpp"

namespace minima::ipc {

// The size of a connection's result buffer.
inline constexpr std::size_t kBatchBytes = std::size_t{2} << 20;

// The engine frees the rest of it when the connection is idle. A job whose last batch fits in here needs no close.
inline constexpr std::size_t kKeptBatchBytes = std::size_t{64} << 10;

// A string inside a message. What does not fit is cut off.
template <std::size_t Capacity>
class Text {
 public:
  Text() = default;
  explicit Text(std::string_view text) { text.copy(characters_.data(), Capacity); }

  [[nodiscard]] std::string_view view() const {
    const std::string_view all(characters_.data(), Capacity);
    return all.substr(0, all.find('\0'));
  }

 private:
  std::array<char, Capacity> characters_{};
};

using Name = Text<64>;
using Sentence = Text<256>;

// The first message each way; the backend's has the result buffer attached. This one's shape must never change.
struct Hello {
  Text<128> build{build_id()};

  [[nodiscard]] bool is_from_this_build() const { return build.view() == build_id(); }
};

// The engine inherits its listening socket, and a lifeline to the worker that started it. There they exchange a Hello,
// and the worker sends a Configuration then and after each reload. The line's end means that the engine has died.
inline constexpr int kListenerDescriptor = 3;
inline constexpr int kLifelineDescriptor = 4;

// The engine's exit status when it or its worker is not of the installed build. The worker then ends too.
inline constexpr int kOtherBuild = 3;

struct Configuration {
  std::int32_t restarts = 0;  // of engines before this one
  std::uint64_t cache_bytes = 0;
  std::optional<std::uint64_t> memory_bytes{};  // these two have defaults that the engine knows
  std::optional<std::uint64_t> gpu_memory_bytes{};
};

// Whose call it is.
struct Caller {
  std::int32_t pid = 0;
  std::uint32_t role = 0;
  Name function{};  // empty if it only asks the engine about itself
};

// An Error as plain data.
struct ErrorRecord {
  Failure failure = Failure::engine;
  Text<512> message{};
  Sentence hint{};

  static ErrorRecord of(const Error& error) {
    return {.failure = error.failure(), .message = Text<512>(error.what()), .hint = Sentence(error.hint())};
  }
  [[nodiscard]] Error to_error() const { return {failure, std::string(message.view()), std::string(hint.view())}; }
};

struct Request {
  enum class Kind : std::uint8_t {
    start,    // has the input inside or attached, and is answered like a fetch
    fetch,    // asks for the next batch of results
    reserve,  // counts memory that the backend holds, in place of the amount before
    close,    // drops a reservation or a job; not answered
  };

  Kind kind = Kind::start;
  std::uint64_t job = 0;
  Name operation{};
  Device device = Device::automatic;
  std::uint32_t threads = 0;    // 0 is all cores
  bool wants_estimate = false;  // then it is answered as soon as the job has its device, perhaps with no results
  Caller caller{};
  std::uint64_t reserved_bytes = 0;
  // Making, mapping and freeing a memory file takes longer than a small job does.
  std::uint32_t input_bytes = 0;
  std::array<std::uint8_t, 1536> input{};
};

struct Reply {
  std::uint64_t job = 0;
  StepResult batch{};  // in the result buffer, valid until the next request
  Device device = Device::cpu;
  bool cached = false;
  double compute_ms = 0;   // of the whole job so far
  double estimate_ms = 0;  // of the whole job on that device, if it was wanted
  bool failed = false;
  ErrorRecord error{};
};

}  // namespace minima::ipc
