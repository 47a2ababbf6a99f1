// Anonymous memory files, which carry a job's input and results between a backend and the engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/bytes.hpp"
#include "core/ipc/descriptor.hpp"

namespace minima::ipc {

enum class Protection : std::uint8_t { read, read_write };

Descriptor create_memory_file(const char* name, std::size_t size_bytes = 0);

void write_all(const Descriptor& file, Bytes bytes);

// Freezes the file's size, and with Protection::read its contents too. If the other process could shrink the file,
// touching a mapping of it would kill this process with SIGBUS.
void seal(const Descriptor& file, Protection protection);

// Maps a whole file. The descriptor may be closed afterwards.
class Mapping {
 public:
  Mapping() = default;
  Mapping(const Descriptor& file, Protection protection);

  [[nodiscard]] WritableBytes bytes() const {
    return memory_ ? WritableBytes(memory_.get(), memory_.get_deleter().size_bytes) : WritableBytes();
  }

 private:
  struct Unmap {
    std::size_t size_bytes;
    void operator()(std::uint8_t* memory) const;
  };

  std::unique_ptr<std::uint8_t, Unmap> memory_;
};

}  // namespace minima::ipc
