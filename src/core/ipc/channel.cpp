#include "core/ipc/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <string_view>

#include "core/error.hpp"

namespace minima::ipc {
namespace {

sockaddr_un address_of(std::string_view path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path.copy(std::data(address.sun_path), sizeof address.sun_path - 1);
  return address;
}

Descriptor open_socket(int flags) {
  return {socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0), "create a socket"};
}

// A message header with room for one descriptor.
class Packet {
 public:
  Packet(void* data, std::size_t size_bytes) : body_{.iov_base = data, .iov_len = size_bytes} {}

  msghdr header(bool with_descriptor) {
    msghdr header{};
    header.msg_iov = &body_;
    header.msg_iovlen = 1;
    if (with_descriptor) {
      header.msg_control = control_.data();
      header.msg_controllen = control_.size();
    }
    return header;
  }

 private:
  iovec body_;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
};

Transfer failed_transfer(const char* action) {
  if (errno == EAGAIN) return Transfer::would_block;
  if (errno == EPIPE || errno == ECONNRESET) return Transfer::closed;
  throw_errno(action);
}

}  // namespace

std::optional<Channel> Channel::connect(const char* path) {
  Descriptor socket = open_socket(SOCK_NONBLOCK);
  const sockaddr_un address = address_of(path);
  if (::connect(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return Channel(std::move(socket));
  }
  if (errno == ENOENT || errno == ECONNREFUSED || errno == EAGAIN) return std::nullopt;
  throw_errno("connect to the minima engine");
}

Transfer Channel::send_bytes(Bytes message, const Descriptor& attachment) const {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): iovec serves both directions
  Packet packet(const_cast<std::uint8_t*>(message.data()), message.size());
  const msghdr header = packet.header(static_cast<bool>(attachment));
  if (cmsghdr* const control = CMSG_FIRSTHDR(&header)) {
    const int number = attachment.number();
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    control->cmsg_len = CMSG_LEN(sizeof number);
    std::memcpy(CMSG_DATA(control), &number, sizeof number);
  }
  const ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket_.number(), &header, MSG_NOSIGNAL));
  return sent < 0 ? failed_transfer("send a message") : Transfer::done;
}

Transfer Channel::receive_bytes(WritableBytes message, std::size_t& size, Descriptor* attachment) const {
  Packet packet(message.data(), message.size());
  msghdr header = packet.header(attachment != nullptr);
  const ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket_.number(), &header, MSG_CMSG_CLOEXEC | MSG_TRUNC));
  if (received < 0) return failed_transfer("receive a message");
  if (const cmsghdr* const control = CMSG_FIRSTHDR(&header); control != nullptr && attachment != nullptr) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(control), sizeof number);
    *attachment = Descriptor(number, "receive a descriptor");
  }
  size = static_cast<std::size_t>(received);
  return (header.msg_flags & MSG_CTRUNC) != 0 ? Transfer::lost_attachment : Transfer::done;
}

bool Channel::has_news(int within_ms) const {
  pollfd watched{.fd = socket_.number(), .events = POLLIN, .revents = 0};
  return poll(&watched, 1, within_ms) > 0;
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  return {Descriptor(ends[0], "create a socket"), Descriptor(ends[1], "create a socket")};
}

Descriptor listen_at(const char* path) {
  Descriptor socket = open_socket(0);
  const sockaddr_un address = address_of(path);
  unlink(path);
  if (bind(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(socket.number(), SOMAXCONN) != 0) {
    throw_errno("listen on the minima engine's socket");
  }
  return socket;
}

}  // namespace minima::ipc
