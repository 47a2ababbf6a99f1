#pragma once

#include <string_view>

namespace minima {

// The vector instructions that the CPU code uses on this processor, such as "AVX2".
std::string_view instruction_set();

}  // namespace minima
