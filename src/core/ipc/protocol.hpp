// What a backend and the engine say to each other. Each message is one packet on a Unix socket.
//
// A backend has one socket, and any number of open jobs on it. The engine works on a job only while a `start` or
// `fetch` for it is unanswered, so an idle cursor costs no time. If another request arrives meanwhile, the engine never
// answers the earlier one.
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

// When a connection is idle, the engine frees the pages of its result buffer beyond this size. A finished job whose
// last batch fits within this size needs no `close`.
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

// The first message in each direction. The backend attaches its result buffer. Different builds exchange this message,
// so its layout must never change.
struct Hello {
  Text<128> build{build_id()};

  [[nodiscard]] bool is_from_this_build() const { return build.view() == build_id(); }
};

// The engine inherits two descriptors: its listening socket, and the lifeline, a socket to the background worker that
// started it. On the lifeline the two exchange a Hello, and the worker sends a Configuration at the start and after
// each reload of the settings. When the lifeline closes, the worker knows that the engine has died.
inline constexpr int kListenerDescriptor = 3;
inline constexpr int kLifelineDescriptor = 4;

// The engine's exit status when it or its worker is not of the installed build. The worker then ends too.
inline constexpr int kOtherBuild = 3;

struct Configuration {
  std::int32_t restarts = 0;  // the number of engines that this worker ran before
  std::uint64_t cache_bytes = 0;
  std::optional<std::uint64_t> memory_bytes{};  // if either of these two is unset, the engine uses its default
  std::optional<std::uint64_t> gpu_memory_bytes{};
  Sentence gpus{"all"};
};

// The backend, role and SQL function behind a job, for minima.activity.
struct Caller {
  std::int32_t pid = 0;
  std::uint32_t role = 0;
  Name function{};  // empty for an internal job, which minima.activity does not show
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
    start,    // starts a job, whose input is in `input` or attached; answered like a fetch
    fetch,    // asks for the next batch of results
    reserve,  // sets a reservation of the backend's own memory to `reserved_bytes`
    close,    // drops a reservation or a job; not answered
  };

  Kind kind = Kind::start;
  std::uint64_t job = 0;
  Name operation{};
  Device device = Device::automatic;
  std::uint32_t threads = 0;    // 0 is all cores
  bool wants_estimate = false;  // asks for a reply as soon as the job has its device, even with no results
  Caller caller{};
  std::uint64_t reserved_bytes = 0;
  bool may_evict = true;  // if false, a reservation that fits only by evicting residents is put off
  // A small input travels inside the request, since creating, mapping and freeing a memory file takes longer than a
  // small job does. There is room for the lookup of a vector with 4,096 dimensions.
  std::uint32_t input_bytes = 0;
  std::array<std::uint8_t, 17 << 10> input{};

  [[nodiscard]] std::size_t used_bytes() const { return offsetof(Request, input) + input_bytes; }
};

struct Reply {
  std::uint64_t job = 0;
  StepResult batch{};  // its records are in the result buffer, valid until the next request
  Device device = Device::cpu;
  bool cached = false;
  double compute_ms = 0;         // of the whole job so far
  double estimate_ms = 0;        // of the whole job on that device, if it was wanted
  std::uint64_t room_bytes = 0;  // for an empty reservation: the most that it could grow to
  bool put_off = false;          // the reservation is unchanged
  bool failed = false;
  ErrorRecord error{};
};

}  // namespace minima::ipc
