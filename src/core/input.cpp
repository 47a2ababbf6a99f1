#include "core/input.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

namespace minima {
namespace {

constexpr std::uint64_t kAlignment = 16;
// Writes to the file go through buffers that stay in the processor's cache.
constexpr std::size_t kPendingBytes = std::size_t{1} << 20;

// Blocks all signals for a scope. A thread that is created meanwhile inherits that mask.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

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
  if (bytes.size() > kPendingBytes) {
    flush();
    write(bytes);
  } else {
    if (pending_.size() + bytes.size() > kPendingBytes) begin_flush();
    pending_.insert(pending_.end(), bytes.begin(), bytes.end());
  }
  return start;
}

void InputBuffer::close_array() {
  places_.push_back({.start = array_start_, .size_bytes = size_bytes() - array_start_});
  array_start_ = round_up(size_bytes(), kAlignment);
  pending_.resize(array_start_ - file_bytes_);
}

InputBuffer::Written InputBuffer::written() {
  if (!file_) {
    const auto copy = std::make_shared<std::vector<std::uint8_t>>(pending_);
    return {.bytes = *copy, .owner = copy};
  }
  flush();
  const auto mapping = std::make_shared<ipc::Mapping>(file_->descriptor, ipc::Protection::read);
  return {.bytes = mapping->bytes(), .owner = mapping};
}

Input InputBuffer::finish() {
  if (std::exchange(is_finished_, true)) return Input(file_ ? mapping_.bytes() : pending_);
  const std::uint64_t count = places_.size();
  append(bytes_of<ArrayPlace>(places_));
  append(bytes_of(std::span(&count, 1)));
  if (!file_) return Input(pending_);
  flush();
  mapping_ = ipc::Mapping(file_->descriptor, ipc::Protection::read);
  return Input(mapping_.bytes());
}

ipc::Descriptor InputBuffer::release_file() {
  flush();
  ipc::Descriptor file = std::move(file_->descriptor);
  clear();
  ipc::seal(file, ipc::Protection::read);
  return file;
}

// Starts writing the pending bytes on a helper thread. If no thread can be created, end_flush() does the write.
void InputBuffer::begin_flush() {
  end_flush();
  check_();
  file_bytes_ += pending_.size();
  file_->buffer.swap(pending_);
  pending_.clear();
  pending_.reserve(kPendingBytes);
  const SignalsBlocked blocked;
  file_->writing = std::async(std::launch::async | std::launch::deferred,
                              [file = file_.get()] { ipc::write_all(file->descriptor, file->buffer); });
}

void InputBuffer::end_flush() {
  if (!file_) file_ = std::make_unique<File>();
  if (file_->writing.valid()) file_->writing.get();
}

void InputBuffer::flush() {
  end_flush();
  write(pending_);
  pending_.clear();
}

void InputBuffer::write(Bytes bytes) {
  constexpr std::size_t kPieceBytes = std::size_t{4} << 20;
  for (std::size_t done = 0; done < bytes.size(); done += kPieceBytes) {
    check_();
    ipc::write_all(file_->descriptor, bytes.subspan(done, std::min(kPieceBytes, bytes.size() - done)));
  }
  file_bytes_ += bytes.size();
}

}  // namespace minima
