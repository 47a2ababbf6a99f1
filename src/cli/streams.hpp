// Writing that reports every failure, and that Ctrl-C ends even where the reader has stopped reading.
#pragma once

#include <string>
#include <string_view>

namespace minima::cli {

// If stdin, stdout or stderr is closed, the next file or socket would take its number. This holds each such number with
// a file that cannot be written.
void hold_standard_descriptors();

// `name` is for the error.
void write_all(int descriptor, std::string_view bytes, const std::string& name);

// Writes a line to stdout. If that fails the error repeats it, since it may tell of something that has been done.
void say(const std::string& line);

// Writes a line to stderr.
void warn(const std::string& line);

}  // namespace minima::cli
