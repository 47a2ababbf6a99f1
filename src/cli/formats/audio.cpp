#include "cli/formats/audio.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>
#include <system_error>
#include <thread>

#include "cli/formats/fpcalc.hpp"
#include "cli/interruption.hpp"
#include "cli/progress.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

// A file in memory for a child's output. Unlike a pipe, it needs no reader while the child runs.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("fpcalc", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot run fpcalc");
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] std::string text() const {
    std::ifstream file(fmt::format("/proc/self/fd/{}", descriptor_));
    std::string text(std::istreambuf_iterator<char>(file), {});
    return text.erase(text.find_last_not_of('\n') + 1);
  }

 private:
  int descriptor_;
};

struct Printed {
  std::string fingerprint;
  std::string complaint;
  std::string checksum{};
};

// Different files that are very short or steady can have one fingerprint. This tells them from copies.
std::string checksum_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(1 << 16);
  uLong sum = 0;
  while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    sum = crc32(sum, reinterpret_cast<const Bytef*>(block.data()), static_cast<uInt>(file.gcount()));
  }
  return fmt::format("{:x}", sum);
}

Printed run_fpcalc(const std::string& path) {
  // A relative path could pass for an option, or for one of FFmpeg's URLs.
  std::array<std::string, 4> words{"fpcalc", "-length", "0", std::filesystem::absolute(path)};
  const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  const Capture output;
  const Capture errors;
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int problem = posix_spawnp(&child, "fpcalc", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) {
    throw std::system_error(problem, std::generic_category(),
                            "cannot run fpcalc, which is in the package libchromaprint-tools");
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) return {"", fmt::format("fpcalc ended on signal {}", WTERMSIG(status))};

  // Chromaprint 1.5 with FFmpeg 5 takes the end of every file for an error, and then prints all the same.
  Printed printed{output.text(), errors.text()};
  printed.complaint.erase(0, printed.complaint.rfind('\n') + 1);
  const bool only_ended = printed.complaint.find("(End of file)") != std::string::npos;
  if (!printed.fingerprint.empty() && (status == 0 || only_ended)) printed.complaint.clear();
  if (!printed.fingerprint.empty()) printed.checksum = checksum_of(path);
  return printed;
}

class Fingerprinters {
 public:
  explicit Fingerprinters(const std::vector<const File*>& files) : results_(files.size()) {
    for (std::promise<Printed>& result : results_) futures_.push_back(result.get_future());
    for (unsigned i = 0; i < std::max(1U, std::thread::hardware_concurrency()); ++i) {
      workers_.push_back(std::async(std::launch::async, [this, &files] { work(files); }));
    }
  }
  Fingerprinters(const Fingerprinters&) = delete;
  Fingerprinters& operator=(const Fingerprinters&) = delete;
  ~Fingerprinters() { next_ = results_.size(); }

  [[nodiscard]] double share_done() const { return static_cast<double>(done_) / static_cast<double>(results_.size()); }

  Printed wait_for(std::size_t file) { return futures_[file].get(); }

 private:
  void work(const std::vector<const File*>& files) {
    for (std::size_t file = next_++; file < files.size(); file = next_++, ++done_) {
      try {
        results_[file].set_value(run_fpcalc(files[file]->path));
      } catch (const std::exception&) {
        results_[file].set_exception(std::current_exception());
      }
    }
  }

  std::vector<std::promise<Printed>> results_;
  std::vector<std::future<Printed>> futures_;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> done_{0};
  std::vector<std::future<void>> workers_;  // last, so that they end before the rest
};

}  // namespace

void read_audio(const std::vector<const File*>& files, Reading& reading, const TakeFileRow& take) {
  if (files.empty()) return;
  Fingerprinters fingerprinters(files);
  ProgressBar bar([&] { return fingerprinters.share_done(); });
  for (std::size_t i = 0; i < files.size(); ++i) {
    const File& file = *files[i];
    const Printed printed = fingerprinters.wait_for(i);
    check_for_signal();
    if (printed.fingerprint.empty() || !printed.complaint.empty()) {
      const char* const outcome = printed.fingerprint.empty() ? "left out" : "read only in part";
      bar.hide_during(STDERR_FILENO, [&] { warn(fmt::format("{} is {}: {}", file.name, outcome, printed.complaint)); });
    }
    if (printed.fingerprint.empty()) {
      ++reading.unreadable_files;
      continue;
    }
    try {
      const std::string items = reading.parse_fingerprint(printed.fingerprint);
      Row row{file.name, Naming::whole_file, fingerprint_value(items)};
      row.algorithm = kUsualAlgorithm;
      row.checksum = printed.checksum;
      take(file, row);
    } catch (const BadFile& error) {
      throw BadFile(fmt::format("{}: {}", file.name, error.what()));
    }
  }
}

}  // namespace minima::cli
