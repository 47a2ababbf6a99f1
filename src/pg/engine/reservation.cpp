#include "pg/engine/reservation.hpp"

namespace minima::pg {

Reservation::~Reservation() {
  if (link_) link_->close_job(job_);
}

void Reservation::grow(std::uint64_t bytes) {
  if (!link_) {
    link_ = Link::current();
    job_ = link_->open_job();
  }
  covered_bytes_ = round_up(bytes, kStepBytes);
  const ipc::Reply reply =
      link_->ask({.kind = ipc::Request::Kind::reserve, .job = job_, .reserved_bytes = covered_bytes_}, {});
  if (reply.failed) throw reply.error.to_error();
}

}  // namespace minima::pg
