#include "support/commands.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace minima::testing {

std::string output_of(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are ours
  std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (pipe && std::feof(pipe.get()) == 0 && std::ferror(pipe.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), pipe.get()));
  }
  if (!pipe || pclose(pipe.release()) != 0) throw std::runtime_error(command + " failed, and printed: " + text);
  return text;
}

bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor, concurrency-mt-unsafe): as above
}

void run_command(const std::string& command) {
  if (!succeeds(command)) throw std::runtime_error(command + " failed");
}

}  // namespace minima::testing
