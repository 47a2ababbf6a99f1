#include "engine/connection.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "core/budget.hpp"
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

Reply failure(const Request& request, const Error& error) {
  return {.job = request.job, .failed = true, .error = ipc::ErrorRecord::of(error)};
}

class Connection {
 public:
  Connection(const ipc::Channel& channel, const ipc::Descriptor& result_buffer, Residents& residents)
      : channel_(&channel), residents_(&residents), results_(result_buffer, ipc::Protection::read_write) {}

  // False once the backend has hung up.
  bool handle_request() {
    Request request;
    ipc::Descriptor input;
    const Transfer transfer = channel_->receive(request, &input);
    if (transfer == Transfer::lost_attachment)
      return channel_->send(failure(request, out_of_descriptors())) == Transfer::done;
    if (transfer != Transfer::done) return false;
    if (request.kind == Request::Kind::close) {
      drop(request.job);
      free_results_if_idle();
      return true;
    }

    const std::optional<Reply> reply = answer(request, std::move(input));
    if (!reply) return true;
    const bool sent = channel_->send(*reply) == Transfer::done;
    if (reply->failed || reply->batch.finished) drop(request.job);
    if (reply->batch.written_bytes > ipc::kKeptBatchBytes) {
      has_many_results_ = true;
    } else if (reply->batch.finished) {
      free_results_if_idle();
    }
    return sent;
  }

 private:
  // Frees a job or a reservation. After a long call it trims the heap, since malloc would keep much of the freed memory
  // in this thread's arena.
  void drop(std::uint64_t job) {
    constexpr double kLongMs = 100;
    reservations_.erase(job);
    const auto call = calls_.find(job);
    if (call == calls_.end()) return;
    const bool was_long = call->second.compute_ms() >= kLongMs;
    calls_.erase(call);
    if (was_long) malloc_trim(0);
    if (calls_.empty()) lease_ = {};
  }

  // Frees most of the result buffer's pages if the connection stays idle. Only a later request tells the engine that
  // the backend has copied a large batch, so this must not run right after sending one. The buffer is unpinned first:
  // otherwise the GPU would go on copying to the removed pages, where no process sees the data.
  void free_results_if_idle() {
    constexpr int kIdleMs = 1000;
    if (!has_many_results_ || !calls_.empty() || channel_->has_news(kIdleMs)) return;
    has_many_results_ = false;
    pinned_.reset();
    const WritableBytes rest = results_.bytes().subspan(ipc::kKeptBatchBytes);
    madvise(rest.data(), rest.size(), MADV_REMOVE);
  }

  // Called only once a GPU job has filled over half of the buffer, since pinning takes longer than a few small copies.
  void pin_results() {
    if (!pinned_) pinned_ = gpu::pin(results_.bytes());
  }

  Reply reserve(const Request& request) {
    Lease& lease = reservations_[request.job];
    const std::uint64_t room = lease.size_bytes() + host_budget().free_bytes();
    const auto most_room = [&] {
      return std::min(room + residents_->idle_bytes(Device::cpu), host_budget().limit_bytes());
    };
    if (!request.may_evict && request.reserved_bytes > room && request.reserved_bytes <= most_room()) {
      return {.job = request.job, .put_off = true};
    }
    lease = {};
    lease = Lease(host_budget(), request.reserved_bytes);
    return {.job = request.job, .room_bytes = request.reserved_bytes == 0 ? most_room() : 0};
  }

  // Returns no reply if the backend has stopped waiting, which it shows by sending another request or hanging up.
  std::optional<Reply> answer(const Request& request, ipc::Descriptor input) {
    try {
      if (request.kind == Request::Kind::reserve) return reserve(request);
      if (request.kind == Request::Kind::start) {
        calls_.try_emplace(request.job, request, input, *residents_);
        lease_ = Lease::regardless(host_budget(), results_.bytes().size());
      }
      input = {};
      Call& call = calls_.at(request.job);
      while (!channel_->has_news()) {
        const StepResult step = call.advance(results_.bytes());
        if (step.written_bytes > 0 || step.finished || (request.wants_estimate && call.has_started())) {
          call.rest();
          if (call.device() == Device::gpu && step.written_bytes > results_.bytes().size() / 2) pin_results();
          return Reply{.job = request.job,
                       .batch = step,
                       .device = call.device(),
                       .cached = call.cached(),
                       .compute_ms = call.compute_ms(),
                       .estimate_ms = request.wants_estimate ? call.estimate_ms() : 0};
        }
      }
      return std::nullopt;
    } catch (const gpu::Fault&) {
      throw;
    } catch (...) {
      return failure(request, current_error());
    }
  }

  const ipc::Channel* channel_;
  Residents* residents_;
  ipc::Mapping results_;
  bool has_many_results_ = false;
  std::optional<std::shared_ptr<void>> pinned_;  // set by the first attempt to pin, even if that fails
  Lease lease_;                                  // counts the result buffer while there are calls
  std::map<std::uint64_t, Lease> reservations_;
  std::map<std::uint64_t, Call> calls_;
};

}  // namespace

Error out_of_descriptors() {
  return {Failure::engine, "the minima engine has reached its limit of open files",
          "It needs one for each connection that has used it. Raise the server's hard limit: LimitNOFILE in its "
          "systemd unit, or ulimit -Hn."};
}

void refuse(const ipc::Channel& channel, const Error& error) {
  Request request;
  if (channel.receive(request) != Transfer::closed) static_cast<void>(channel.send(failure(request, error)));
}

void serve(const ipc::Channel& channel, ipc::Descriptor result_buffer, Residents& residents) {
  Connection connection(channel, result_buffer, residents);
  result_buffer = {};
  while (connection.handle_request()) {
  }
}

}  // namespace minima::engine
