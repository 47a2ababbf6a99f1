// Whole messages, each with at most one descriptor attached, over a SOCK_SEQPACKET socket.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/bytes.hpp"
#include "core/ipc/descriptor.hpp"

namespace minima::ipc {

enum class Transfer : std::uint8_t {
  done,
  would_block,
  closed,
  lost_attachment,  // the message arrived without its descriptor, since this process has too many open files
};

// A message that ends in a buffer may leave out what it does not use of that.
template <Plain Message>
std::size_t sent_bytes(const Message& message) {
  if constexpr (requires { message.used_bytes(); }) return std::min(message.used_bytes(), sizeof message);
  return sizeof message;
}

class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // A non-blocking channel, or nothing if no one listens at `path` or its queue is full.
  static std::optional<Channel> connect(const char* path);

  template <Plain Message>
  [[nodiscard]] Transfer send(const Message& message, const Descriptor& attachment = {}) const {
    return send_bytes(bytes_of(std::span(&message, 1)).first(sent_bytes(message)), attachment);
  }

  // A packet of the wrong size gives Transfer::closed.
  template <Plain Message>
  [[nodiscard]] Transfer receive(Message& message, Descriptor* attachment = nullptr) const {
    std::size_t size = 0;
    const Transfer outcome =
        receive_bytes({reinterpret_cast<std::uint8_t*>(&message), sizeof message}, size, attachment);
    return outcome == Transfer::would_block || size == sent_bytes(message) ? outcome : Transfer::closed;
  }

  // Whether a message has arrived or the peer has hung up. Waits up to `within_ms` for either.
  [[nodiscard]] bool has_news(int within_ms = 0) const;

  [[nodiscard]] int descriptor() const { return socket_.number(); }

 private:
  [[nodiscard]] Transfer send_bytes(Bytes message, const Descriptor& attachment) const;
  [[nodiscard]] Transfer receive_bytes(WritableBytes message, std::size_t& size, Descriptor* attachment) const;

  Descriptor socket_;
};

// The two ends of a new channel, both blocking.
std::pair<Descriptor, Descriptor> socket_pair();

// Listens at `path`, replacing a socket that was left there.
Descriptor listen_at(const char* path);

}  // namespace minima::ipc
