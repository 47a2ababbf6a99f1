// A job's input: a list of flat arrays in one piece of memory, which another process can map.
//
// Layout: first the arrays, each starting at a multiple of 16 bytes; then a table with an ArrayPlace for each; then the
// number of arrays, as a uint64.
#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <memory>
#include <span>
#include <vector>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/ipc/descriptor.hpp"
#include "core/ipc/shared_memory.hpp"

namespace minima {

struct ArrayPlace {
  std::uint64_t start;
  std::uint64_t size_bytes;
};

// Reads the arrays in order. The memory must outlive whatever is read from it.
class Input {
 public:
  explicit Input(Bytes memory);

  [[nodiscard]] bool at_end() const { return places_.empty(); }

  template <Plain T>
  std::span<const T> next_array() {
    return records_in<T>(next_bytes());
  }

  template <Plain T>
  T next_value() {
    const std::span<const T> values = next_array<T>();
    if (values.size() != 1) throw malformed();
    return values.front();
  }

  static Error malformed();

 private:
  Bytes next_bytes();

  Bytes memory_;
  std::span<const ArrayPlace> places_;
};

// Builds an input. A small one stays on the heap. A large one is written to a memory file (memfd) as it grows, so that
// it is held only once, however many processes read it.
//
// Linux takes long to allocate and fill the file's pages, so a helper thread writes each full buffer while the caller
// fills the next. That thread calls nothing but write() and has all signals blocked, so it is safe inside a PostgreSQL
// backend.
class InputBuffer {
 public:
  // `check` is called between writes to the file, and may throw to cancel.
  explicit InputBuffer(void (*check)() = [] {}) : check_(check) {}

  // Adds to the open array and returns where in that array the bytes start.
  std::uint64_t append(Bytes bytes);
  void close_array();

  template <Plain T>
  void add_array(std::span<const T> values) {
    append(bytes_of(values));
    close_array();
  }

  template <Plain T>
  void add_value(const T& value) {
    add_array(std::span(&value, 1));
  }

  // Makes the last array the first that a job reads.
  void put_last_first() { std::ranges::rotate(places_, places_.end() - 1); }

  // All that has been written so far. It stays valid for as long as its owner lives, whatever becomes of the buffer.
  struct Written {
    Bytes bytes;
    std::shared_ptr<const void> owner;
  };
  Written written();

  // Ends the writing, unless it has ended. The result is valid for as long as this buffer is, even if the buffer moves.
  Input finish();

  // Returns a finished input as a sealed memory file, and leaves this buffer empty.
  ipc::Descriptor release_file();

  // The bytes of a finished input that is still on the heap. Empty if the input has gone to a file.
  [[nodiscard]] Bytes heap_bytes() const { return file_ ? Bytes() : pending_; }
  [[nodiscard]] bool is_finished() const { return is_finished_; }
  void clear() { *this = InputBuffer(check_); }

  [[nodiscard]] std::uint64_t size_bytes() const { return file_bytes_ + pending_.size(); }

 private:
  // What the helper thread uses. It keeps its address when the InputBuffer moves, and its destructor waits for the
  // write in progress.
  struct File {
    ipc::Descriptor descriptor = ipc::create_memory_file("minima-input");
    std::vector<std::uint8_t> buffer;
    std::future<void> writing;
  };

  void begin_flush();
  void end_flush();
  void flush();
  void write(Bytes bytes);

  void (*check_)();
  std::vector<ArrayPlace> places_;
  std::uint64_t array_start_ = 0;
  std::vector<std::uint8_t> pending_;
  std::unique_ptr<File> file_;
  std::uint64_t file_bytes_ = 0;  // includes the bytes that are still being written
  bool is_finished_ = false;
  ipc::Mapping mapping_;
};

}  // namespace minima
