#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/ipc/channel.hpp"
#include "core/ipc/protocol.hpp"
#include "core/ipc/shared_memory.hpp"
#include "pg/waiting.hpp"

namespace minima::pg {

// This backend's one connection to the engine, shared by all its open jobs.
class Link {
 public:
  // Returns the link, after connecting anew if there is none yet or its engine is gone.
  static std::shared_ptr<Link> current();

  // Exchanges Hellos. If the engine hangs up without sending its own, the link is left dead.
  explicit Link(ipc::Channel channel);

  std::uint64_t open_job();
  // Sends a request other than close, and waits for its reply.
  ipc::Reply ask(const ipc::Request& request, const ipc::Descriptor& input);
  // Every opened job must be closed. This never waits, since it runs while a transaction aborts.
  void close_job(std::uint64_t job) noexcept;
  // Called instead of close_job() for a job that the engine has finished, and so has dropped by itself.
  void forget_job() noexcept;

  [[nodiscard]] Bytes result_buffer() const { return results_.bytes(); }

 private:
  [[nodiscard]] bool is_alive();
  const ipc::Channel& channel();
  bool is_done(ipc::Transfer transfer);
  void send(const ipc::Request& request, const ipc::Descriptor& attachment = {});

  std::optional<ipc::Channel> channel_;
  ReadWaiter readable_;
  ipc::Mapping results_;
  std::uint64_t last_job_ = 0;
  std::size_t open_jobs_ = 0;
  std::vector<std::uint64_t> unsent_closes_;
};

}  // namespace minima::pg
