#pragma once

#include <string>

namespace minima::testing {

// What a shell command of ours prints.
std::string output_of(const std::string& command);

}  // namespace minima::testing
