#pragma once

#include <string_view>

namespace minima::ipc {

// A digest of the sources and the toolchain, from cmake/build_id.cmake. The layout of messages, inputs and results may
// differ between builds, so only processes of the same build talk to each other.
std::string_view build_id();

// The release, such as 0.1.0.
std::string_view version();

}  // namespace minima::ipc
