#include "pg/engine/remote_job.hpp"

#include <algorithm>
#include <utility>

#include "pg/postgres.hpp"

namespace minima::pg {
namespace {

bool is_sent_inside(const InputBuffer& input) {
  return !input.heap_bytes().empty() && input.heap_bytes().size() <= sizeof(ipc::Request::input);
}

}  // namespace

RemoteJob::RemoteJob(std::string_view operation, std::string_view function, InputBuffer& input, Device device,
                     std::uint32_t threads)
    : input_(is_sent_inside(input) ? ipc::Descriptor() : input.release_file()),
      link_(Link::current()),
      request_{.kind = ipc::Request::Kind::start,
               .job = link_->open_job(),
               .operation = ipc::Name(operation),
               .device = device,
               .threads = threads,
               .caller = {.pid = MyProcPid, .role = GetSessionUserId(), .function = ipc::Name(function)}} {
  if (input_) return;
  request_.input_bytes = static_cast<std::uint32_t>(input.heap_bytes().size());
  std::ranges::copy(input.heap_bytes(), request_.input.begin());
  input.clear();
}

RemoteJob::~RemoteJob() {
  if (reply_.batch.finished && reply_.batch.written_bytes <= ipc::kKeptBatchBytes) {
    link_->forget_job();
  } else {
    link_->close_job(request_.job);
  }
}

StepResult RemoteJob::step(WritableBytes out) {
  // The input's descriptor goes with the first request, so an open cursor holds none.
  reply_ = link_->ask(request_, std::exchange(input_, {}));
  request_.kind = ipc::Request::Kind::fetch;
  request_.wants_estimate = false;
  if (reply_.failed) throw reply_.error.to_error();

  const Bytes buffer = link_->result_buffer();
  if (reply_.batch.written_bytes > std::min(buffer.size(), out.size())) throw malformed_results();
  std::ranges::copy(buffer.first(reply_.batch.written_bytes), out.begin());
  return reply_.batch;
}

}  // namespace minima::pg
