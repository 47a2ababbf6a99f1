#pragma once

#include <string_view>

namespace minima {

// The SIMD instruction set that the CPU code uses on this processor, such as "AVX2".
std::string_view instruction_set();

}  // namespace minima
