#include "engine/connection.hpp"

#include <cstdint>
#include <map>
#include <optional>

#include "core/error.hpp"
#include "core/ipc/protocol.hpp"
#include "core/ipc/shared_memory.hpp"
#include "engine/call.hpp"
#include "kernels/gpu.hpp"

namespace minima::engine {
namespace {

using ipc::Reply;
using ipc::Request;
using ipc::Transfer;

class Connection {
 public:
  Connection(const ipc::Channel& channel, const ipc::Descriptor& result_buffer, Cache& cache)
      : channel_(&channel), cache_(&cache), results_(result_buffer, ipc::Access::read_write) {}

  // False once the backend has hung up.
  bool handle_request() {
    Request request;
    ipc::Descriptor input;
    if (channel_->receive(request, &input) != Transfer::done) return false;
    if (request.kind == Request::Kind::close) {
      calls_.erase(request.job);
      return true;
    }

    const std::optional<Reply> reply = answer(request, std::move(input));
    if (!reply) return true;
    const bool sent = channel_->send(*reply) == Transfer::done;
    if (reply->failed || reply->batch.finished) calls_.erase(request.job);
    return sent;
  }

 private:
  // Nothing if the backend has stopped waiting.
  std::optional<Reply> answer(const Request& request, ipc::Descriptor input) {
    try {
      if (request.kind == Request::Kind::start) calls_.try_emplace(request.job, request, input, *cache_);
      input = {};
      Call& call = calls_.at(request.job);
      while (!channel_->has_news()) {
        const Step step = call.take_turn(results_.bytes());
        if (step.written_bytes > 0 || step.finished) {
          return Reply{.job = request.job,
                       .batch = step,
                       .device = call.device(),
                       .cached = call.cached(),
                       .compute_ms = call.compute_ms()};
        }
      }
      return std::nullopt;
    } catch (const gpu::Fault&) {
      throw;
    } catch (...) {
      return Reply{.job = request.job, .failed = true, .error = ipc::ErrorRecord::of(current_error())};
    }
  }

  const ipc::Channel* channel_;
  Cache* cache_;
  ipc::Mapping results_;
  std::map<std::uint64_t, Call> calls_;
};

std::optional<Connection> greet(const ipc::Channel& channel, Cache& cache) {
  Request hello;
  ipc::Descriptor result_buffer;
  if (channel.receive(hello, &result_buffer) != Transfer::done) return std::nullopt;
  if (hello.version != ipc::kProtocolVersion || hello.kind != Request::Kind::hello) {
    throw Error(Failure::engine, "a backend has loaded another version of pg_minima; restart the server");
  }
  return Connection(channel, result_buffer, cache);
}

}  // namespace

void serve(const ipc::Channel& channel, Cache& cache) {
  std::optional<Connection> connection = greet(channel, cache);
  while (connection && connection->handle_request()) {
  }
}

}  // namespace minima::engine
