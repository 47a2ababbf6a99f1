// What /proc says about the processes of a test's cluster.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

namespace minima::testing {

// A field of the process's status, such as "PPid:"; empty if the process is gone.
inline std::string status_of(int pid, const std::string& field) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string word; status >> word;) {
    if (word == field && status >> word) return word;
  }
  return "";
}

inline int parent_of(int pid) { return std::stoi(status_of(pid, "PPid:")); }
inline long resident_kb(int pid) { return std::stol(status_of(pid, "VmRSS:")); }
inline long peak_kb(int pid) { return std::stol(status_of(pid, "VmHWM:")); }

// Of any of its threads.
inline std::vector<int> children_of(int pid) {
  std::vector<int> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (std::isdigit(name.front()) != 0 && status_of(std::stoi(name), "PPid:") == std::to_string(pid))
      children.push_back(std::stoi(name));
  }
  return children;
}

// With these words in its command line.
inline bool has_child(int pid, const std::string& words) {
  return std::ranges::any_of(children_of(pid), [&](int child) {
    std::string command;
    std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", child)), command);
    return command.find(words) != std::string::npos;
  });
}

// An orphan stays a zombie where nothing reaps it, as in some containers. A process shows as a zombie as soon as its
// first thread has exited, but its sockets stay open until its last one has.
inline bool has_ended(int pid) {
  const std::string state = status_of(pid, "State:");
  return state.empty() || (state == "Z" && status_of(pid, "Threads:") == "1");
}

// User and system time.
inline long cpu_ticks(int pid) {
  std::ifstream stat(fmt::format("/proc/{}/stat", pid));
  std::string skipped;
  for (int field = 1; field < 14; ++field) stat >> skipped;
  long user = 0;
  long system = 0;
  stat >> user >> system;
  return user + system;
}

inline std::ptrdiff_t open_descriptors(int pid) {
  return std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", pid)), {});
}

// Of the first mapping with this in its name.
inline long resident_kb_of(int pid, const std::string& name) {
  std::ifstream maps(fmt::format("/proc/{}/smaps", pid));
  std::string word;
  while (maps >> word && word.find(name) == std::string::npos) {
  }
  while (maps >> word && word != "Rss:") {
  }
  if (!(maps >> word)) throw std::runtime_error("no mapping is named " + name);
  return std::stol(word);
}

inline int count_mappings(int pid, const std::string& name) {
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  int count = 0;
  for (std::string line; std::getline(maps, line);) count += line.find(name) != std::string::npos ? 1 : 0;
  return count;
}

inline bool has_mapped(int pid, const std::string& name) { return count_mappings(pid, name) > 0; }

}  // namespace minima::testing
