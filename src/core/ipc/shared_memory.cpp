#include "core/ipc/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"

namespace minima::ipc {

Descriptor create_memory_file(const char* name, std::size_t size_bytes) {
  Descriptor file(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING), "create shared memory");
  if (ftruncate(file.number(), static_cast<off_t>(size_bytes)) != 0) throw_errno("size shared memory");
  return file;
}

void write_all(const Descriptor& file, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file.number(), bytes.data(), bytes.size()));
    if (written < 0) throw_errno("write to shared memory");
    bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

void seal(const Descriptor& file, Protection protection) {
  const int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL | (protection == Protection::read ? F_SEAL_WRITE : 0);
  if (fcntl(file.number(), F_ADD_SEALS, seals) != 0) throw_errno("seal shared memory");
}

Mapping::Mapping(const Descriptor& file, Protection protection) {
  struct stat status{};
  if (fstat(file.number(), &status) != 0) throw_errno("measure shared memory");
  const auto size_bytes = static_cast<std::size_t>(status.st_size);
  // Older kernels refuse even a read-only MAP_SHARED together with F_SEAL_WRITE. MAP_PRIVATE shares the pages too.
  void* const memory = protection == Protection::read
                           ? mmap(nullptr, size_bytes, PROT_READ, MAP_PRIVATE, file.number(), 0)
                           : mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  if (memory == MAP_FAILED) throw_errno("map shared memory");
  memory_ = {static_cast<std::uint8_t*>(memory), Unmap{size_bytes}};
}

void Mapping::Unmap::operator()(std::uint8_t* memory) const { munmap(memory, size_bytes); }

}  // namespace minima::ipc
