#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace minima::cli {

// A file that takes its name only once it is whole, so that a failure leaves any earlier one as it was. Links are
// followed, and an earlier file's mode is kept. A FIFO or a device is written through.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  // Either all take their names, or none does.
  static void finish(const std::vector<OutputFile*>& files);

 private:
  [[noreturn]] void fail() const;
  void close();
  void take_name();
  void give_name_back();

  std::string name_;
  std::filesystem::path path_;   // at the end of any links
  std::filesystem::path draft_;  // empty if it is written through
  int descriptor_ = -1;
  bool replaces_ = false;
  bool exchanged_ = false;  // then the draft is the earlier file
};

// Where the links lead that a path ends in, whether a file is there or not.
std::filesystem::path link_target(std::filesystem::path path);

}  // namespace minima::cli
