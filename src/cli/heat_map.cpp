#include "cli/heat_map.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace minima::cli {
namespace {

constexpr std::size_t kMostPixels = 2048;
constexpr std::size_t kLeastPixels = 512;
constexpr std::size_t kShades = 255;  // the palette's last colour is for no distance

// From navy through teal to pale yellow, ever lighter, so that it also reads in grey.
std::vector<std::uint8_t> make_palette() {
  constexpr std::array<std::array<double, 3>, 3> kStops{{{12, 16, 64}, {30, 145, 150}, {250, 245, 170}}};
  std::vector<std::uint8_t> palette;
  for (std::size_t shade = 0; shade < kShades; ++shade) {
    const double place = 2.0 * static_cast<double>(shade) / (kShades - 1);
    const std::size_t stop = place < 1 ? 0 : 1;
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const double from = kStops[stop][channel];
      const double value = from + ((place - static_cast<double>(stop)) * (kStops[stop + 1][channel] - from));
      palette.push_back(static_cast<std::uint8_t>(std::lround(value)));
    }
  }
  palette.insert(palette.end(), 3, 255);
  return palette;
}

void encode_png(const std::vector<std::uint8_t>& pixels, std::size_t side, std::ostream& out) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = static_cast<png_uint_32>(side);
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = kShades + 1;
  png_alloc_size_t size_bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> file(size_bytes);
  if (png_image_write_to_memory(&image, file.data(), &size_bytes, 0, pixels.data(), 0, make_palette().data()) == 0) {
    throw std::runtime_error(fmt::format("cannot make the PNG: {}", static_cast<const char*>(image.message)));
  }
  out.write(file.data(), static_cast<std::streamsize>(size_bytes));
}

}  // namespace

HeatMap::HeatMap(std::size_t vectors)
    : vectors_(vectors), side_(std::min(vectors, kMostPixels)), cells_(side_ * side_, INFINITY) {}

void HeatMap::add_row(std::size_t vector, const std::vector<float>& distances) {
  float* const row = &cells_[cell_of(vector) * side_];
  for (const float distance : distances) {
    float& cell = row[cell_of(++vector)];
    cell = std::min(cell, distance);
  }
}

std::string HeatMap::write_png(std::ostream& out) const {
  float least = INFINITY;
  float most = 0;
  for (const float cell : cells_) {
    least = std::min(least, cell);
    if (std::isfinite(cell)) most = std::max(most, cell);
  }
  const auto shade_of = [&](float cell) -> long {
    if (!std::isfinite(cell)) return kShades;
    return most == least ? 0 : std::lround((cell - least) / (most - least) * (kShades - 1));
  };

  const std::size_t zoom = (kLeastPixels + side_ - 1) / side_;
  const std::size_t side = side_ * zoom;
  std::vector<std::uint8_t> pixels(side * side);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const std::size_t y = i / side / zoom;
    const std::size_t x = i % side / zoom;
    pixels[i] = static_cast<std::uint8_t>(shade_of(cells_[(std::min(x, y) * side_) + std::max(x, y)]));
  }
  encode_png(pixels, side, out);
  if (std::isinf(least)) return "No pair has a distance.";
  return fmt::format("Navy is {:.4g}, yellow {:.4g}, and white no distance.", least, most);
}

}  // namespace minima::cli
