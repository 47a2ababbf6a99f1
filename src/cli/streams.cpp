#include "cli/streams.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <iostream>
#include <system_error>

#include "cli/interruption.hpp"

namespace minima::cli {

void hold_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // it takes the lowest free number
  }
}

// A pipe that is ready takes PIPE_BUF bytes without blocking.
void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  constexpr int kPatienceMs = 50;
  struct stat status{};
  const bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  while (!bytes.empty()) {
    if (pollfd watched{descriptor, POLLOUT, 0}; !is_file && poll(&watched, 1, kPatienceMs) <= 0) {
      check_for_signal();
      continue;
    }
    const ssize_t written =
        write(descriptor, bytes.data(), is_file ? bytes.size() : std::min<std::size_t>(bytes.size(), PIPE_BUF));
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR && errno != EAGAIN) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + name);
    }
  }
}

void say(const std::string& line) { write_all(STDOUT_FILENO, line + '\n', fmt::format("\"{}\" to stdout", line)); }

void warn(const std::string& line) { std::cerr << "minima: warning: " + line + '\n'; }

}  // namespace minima::cli
