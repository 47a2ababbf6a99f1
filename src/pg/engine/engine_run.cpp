#include "pg/engine/engine_run.hpp"

#include <algorithm>
#include <utility>

#include "pg/guard.hpp"
#include "pg/postgres.hpp"
#include "pg/settings.hpp"

namespace minima::pg {
namespace {

// Returns no file for an input that fits inside the request.
ipc::Descriptor file_of(InputBuffer& input) {
  input.finish();
  const bool fits = !input.heap_bytes().empty() && input.heap_bytes().size() <= sizeof(ipc::Request::input);
  return fits ? ipc::Descriptor() : input.release_file();
}

}  // namespace

EngineRun::EngineRun(std::string_view operation, std::string_view function, InputBuffer input, Device device, Warn warn)
    : input_(file_of(input)),
      link_(Link::current()),
      request_{.kind = ipc::Request::Kind::start,
               .job = link_->open_job(),
               .operation = ipc::Name(operation),
               .device = device,
               .threads = threads_setting(),
               .caller = {.pid = MyProcPid, .role = GetSessionUserId(), .function = ipc::Name(function)}},
      warn_(std::move(warn)) {
  request_.wants_estimate = warn_ != nullptr;
  if (input_) return;
  request_.input_bytes = static_cast<std::uint32_t>(input.heap_bytes().size());
  std::ranges::copy(input.heap_bytes(), request_.input.begin());
}

EngineRun::~EngineRun() {
  if (reply_.batch.finished && reply_.batch.written_bytes <= ipc::kKeptBatchBytes) {
    link_->forget_job();
  } else {
    link_->close_job(request_.job);
  }
}

// A request that wants the estimate is answered as soon as the engine has chosen a device.
Run::Report EngineRun::fetch(WritableBytes out) {
  do {
    check_for_interrupts();
    // The input's descriptor goes with the first request, so an open cursor holds none.
    reply_ = link_->ask(request_, std::exchange(input_, {}));
    request_.kind = ipc::Request::Kind::fetch;
    if (reply_.failed) throw reply_.error.to_error();
    if (std::exchange(request_.wants_estimate, false) && reply_.estimate_ms > kLongMs) warn_(reply_.estimate_ms);
  } while (reply_.batch.written_bytes == 0 && !reply_.batch.finished);

  const Bytes buffer = link_->result_buffer();
  if (reply_.batch.written_bytes > std::min(buffer.size(), out.size())) throw malformed_results();
  std::ranges::copy(buffer.first(reply_.batch.written_bytes), out.begin());
  return {.batch = reply_.batch, .device = reply_.device, .cached = reply_.cached, .compute_ms = reply_.compute_ms};
}

}  // namespace minima::pg
