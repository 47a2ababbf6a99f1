#include "pg/engine/link.hpp"

#include <utility>

#include "pg/engine/worker.hpp"

namespace minima::pg {
namespace {

using ipc::Request;
using ipc::Transfer;

}  // namespace

std::shared_ptr<Link> Link::current() {
  static std::shared_ptr<Link> link;
  // Tells PostgreSQL of three descriptors, the socket's, the waiter's and an input's, so that it keeps its own open
  // files below the process's limit.
  for (static int reserved = 0; reserved < 3; ++reserved) from_postgres([] { ReserveExternalFD(); });
  // Several tries may be needed after another build is installed. The old engine hangs up as it exits, and then its
  // worker drops the connections that were queued meanwhile.
  constexpr int kMostTries = 4;
  for (int tries = 0; !link || !link->is_alive(); ++tries) {
    if (tries == kMostTries) throw engine_stopped();
    link = std::make_shared<Link>(connect_to_engine());
  }
  return link;
}

Link::Link(ipc::Channel channel) : channel_(std::move(channel)), readable_(channel_->descriptor()) {
  const ipc::Descriptor file = ipc::create_memory_file("minima-results", ipc::kBatchBytes);
  ipc::seal(file, ipc::Protection::read_write);
  results_ = ipc::Mapping(file, ipc::Protection::read_write);

  ipc::Hello answer;
  Transfer transfer = channel_->send(ipc::Hello(), file);
  while (transfer != Transfer::closed && (transfer = channel_->receive(answer)) == Transfer::would_block) {
    readable_.wait();
  }
  if (transfer == Transfer::closed) {
    channel_.reset();
  } else if (!answer.is_from_this_build()) {
    throw Error(Failure::engine, "this connection loaded pg_minima before another build of it was installed",
                "Connect again. If the server preloads pg_minima, restart it.");
  }
}

std::uint64_t Link::open_job() {
  ++open_jobs_;
  return ++last_job_;
}

ipc::Reply Link::ask(const Request& request, const ipc::Descriptor& input) {
  for (; !unsent_closes_.empty(); unsent_closes_.pop_back()) {
    send({.kind = Request::Kind::close, .job = unsent_closes_.back()});
  }
  send(request, input);
  ipc::Reply reply;
  while (reply.job != request.job) {  // any other reply is to a call that was cancelled
    readable_.wait();
    is_done(channel().receive(reply));
  }
  return reply;
}

void Link::close_job(std::uint64_t job) noexcept {
  --open_jobs_;
  try {
    if (!channel_) return;
    if (!is_done(channel_->send(Request{.kind = Request::Kind::close, .job = job}))) unsent_closes_.push_back(job);
    if (unsent_closes_.empty() || open_jobs_ > 0) return;
  } catch (...) {  // NOLINT(bugprone-empty-catch): handled below
  }
  channel_.reset();  // hanging up closes all jobs
}

void Link::forget_job() noexcept {
  if (--open_jobs_ == 0 && !unsent_closes_.empty()) channel_.reset();
}

// No request is waiting for a reply here, so any reply that has arrived is stale and is discarded.
bool Link::is_alive() {
  ipc::Reply stale;
  Transfer transfer = channel_ ? Transfer::done : Transfer::closed;
  while (channel_ && transfer == Transfer::done) transfer = channel_->receive(stale);
  if (transfer == Transfer::closed) channel_.reset();
  return channel_.has_value();
}

const ipc::Channel& Link::channel() {
  if (!channel_) throw engine_stopped();
  return *channel_;
}

bool Link::is_done(Transfer transfer) {
  if (transfer != Transfer::closed) return transfer == Transfer::done;
  channel_.reset();
  throw engine_stopped();
}

void Link::send(const Request& request, const ipc::Descriptor& attachment) {
  while (!is_done(channel().send(request, attachment))) wait_writable(channel().descriptor());
}

}  // namespace minima::pg
