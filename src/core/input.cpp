#include "core/input.hpp"

#include <algorithm>
#include <utility>

namespace minima {
namespace {

constexpr std::uint64_t kAlignment = 16;
// Writes to the file go through a buffer that stays in the processor's cache.
constexpr std::size_t kPendingBytes = std::size_t{256} << 10;

}  // namespace

Input::Input(Bytes memory) : memory_(memory) {
  if (memory.size() % kAlignment != sizeof(std::uint64_t)) throw malformed();
  const std::uint64_t count = records_in<std::uint64_t>(memory).back();
  const std::span<const ArrayPlace> all = records_in<ArrayPlace>(memory);
  if (count > all.size()) throw malformed();
  places_ = all.last(count);
}

Error Input::malformed() { return {Failure::engine, "the input of a job is malformed"}; }

Bytes Input::next_bytes() {
  if (at_end()) throw malformed();
  const auto [start, size_bytes] = places_.front();
  if (start % kAlignment != 0 || start > memory_.size() || size_bytes > memory_.size() - start) {
    throw malformed();
  }
  places_ = places_.subspan(1);
  return memory_.subspan(start, size_bytes);
}

std::uint64_t InputBuffer::append(Bytes bytes) {
  const std::uint64_t start = size_bytes() - array_start_;
  if (pending_.size() + bytes.size() > kPendingBytes) flush();
  if (bytes.size() > kPendingBytes) {
    write(bytes);
  } else {
    pending_.insert(pending_.end(), bytes.begin(), bytes.end());
  }
  return start;
}

void InputBuffer::close_array() {
  places_.push_back({.start = array_start_, .size_bytes = size_bytes() - array_start_});
  array_start_ = round_up(size_bytes(), kAlignment);
  pending_.resize(array_start_ - file_bytes_);
}

Input InputBuffer::finish() {
  const std::uint64_t count = places_.size();
  append(bytes_of<ArrayPlace>(places_));
  append(bytes_of(std::span(&count, 1)));
  if (!file_) return Input(pending_);
  flush();
  mapping_ = ipc::Mapping(file_, ipc::Access::read);
  return Input(mapping_.bytes());
}

ipc::Descriptor InputBuffer::release_file() {
  flush();
  ipc::Descriptor file = std::move(file_);
  *this = InputBuffer(check_);
  ipc::seal(file, ipc::Access::read);
  return file;
}

void InputBuffer::flush() {
  if (!file_) file_ = ipc::create_memory_file("minima-input");
  write(pending_);
  pending_.clear();
}

void InputBuffer::write(Bytes bytes) {
  constexpr std::size_t kPieceBytes = std::size_t{4} << 20;
  for (std::size_t done = 0; done < bytes.size(); done += kPieceBytes) {
    check_();
    ipc::write_all(file_, bytes.subspan(done, std::min(kPieceBytes, bytes.size() - done)));
  }
  file_bytes_ += bytes.size();
}

}  // namespace minima
