// Turns a file into vectors. Floats become little-endian float32, as pg_minima's float vectors are.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace minima::cli {

// In COPY a row is hexadecimal, and must stay under 1 GB.
inline constexpr std::size_t kMostVectorBytes = 500'000'000;

// The bytes last until it returns.
using TakeVector = std::function<void(const std::string& name, std::string_view bytes)>;

// Each row of a .npy or .fvecs, named "PATH[ROW]" from 0; any other file whole. It may throw after some rows.
void read_vectors(const std::filesystem::path& path, const TakeVector& take);

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace minima::cli
