#pragma once

#include <string>

namespace minima::testing {

// What a shell command of ours prints. Throws if it fails.
std::string output_of(const std::string& command);

bool succeeds(const std::string& command);
// Throws if it fails.
void run_command(const std::string& command);

}  // namespace minima::testing
