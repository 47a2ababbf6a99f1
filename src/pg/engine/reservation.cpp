#include "pg/engine/reservation.hpp"

#include <bit>
#include <utility>

namespace minima::pg {
namespace {

constexpr std::uint64_t kStepBytes = std::uint64_t{8} << 20;

std::uint64_t& free_bytes_left() {
  static std::uint64_t left = kStepBytes;
  return left;
}

// Rounds a size up, so that a reservation seldom has to grow.
std::uint64_t generous(std::uint64_t bytes) {
  return bytes < kStepBytes ? std::bit_ceil(bytes) : round_up(bytes, kStepBytes);
}

}  // namespace

Reservation::~Reservation() {
  if (link_) {
    link_->close_job(job_);
  } else {
    free_bytes_left() += covered_bytes_;
  }
}

bool Reservation::is_free(std::uint64_t bytes) { return generous(bytes) <= free_bytes_left(); }

std::uint64_t Reservation::ask_room() {
  Reservation none;
  none.link_ = Link::current();
  none.job_ = none.link_->open_job();
  const ipc::Reply reply = none.link_->ask({.kind = ipc::Request::Kind::reserve, .job = none.job_}, {});
  if (reply.failed) throw reply.error.to_error();
  return reply.room_bytes;
}

void Reservation::grow(std::uint64_t bytes, bool may_evict) {
  const std::uint64_t wanted = generous(bytes);
  if (!link_) {
    free_bytes_left() += std::exchange(covered_bytes_, 0);
    if (is_free(wanted)) {
      covered_bytes_ = wanted;
      free_bytes_left() -= wanted;
      return;
    }
    link_ = Link::current();
    job_ = link_->open_job();
  }
  const ipc::Reply reply = link_->ask(
      {.kind = ipc::Request::Kind::reserve, .job = job_, .reserved_bytes = wanted, .may_evict = may_evict}, {});
  if (reply.failed) throw reply.error.to_error();
  (reply.put_off ? put_off_bytes_ : covered_bytes_) = wanted;
}

}  // namespace minima::pg
