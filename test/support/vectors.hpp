// Corpora for tests and benchmarks.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "core/corpus.hpp"

namespace minima::testing {

using Vector = std::vector<std::uint8_t>;

// Owns the memory that a Corpus views.
class Vectors {
 public:
  Vectors() = default;
  explicit Vectors(Element element) : element_(element) {}
  explicit Vectors(const std::vector<Vector>& vectors) {
    for (const Vector& vector : vectors) add(vector);
  }

  void add(Bytes vector) {
    extents_.push_back(Extent::of(bytes_.size(), vector));
    bytes_.insert(bytes_.end(), vector.begin(), vector.end());
  }

  [[nodiscard]] Corpus corpus() const { return {.bytes = bytes_, .extents = extents_, .element = element_}; }
  [[nodiscard]] std::uint32_t size() const { return corpus().size(); }
  [[nodiscard]] Bytes operator[](std::uint32_t index) const { return corpus().vector(index); }

 private:
  Element element_ = Element::uint8;
  Vector bytes_;
  std::vector<Extent> extents_;
};

// The same data for a seed with every standard library, which its distributions would not give.
class Random {
 public:
  explicit Random(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t between(std::uint32_t least, std::uint32_t most) {
    return least + static_cast<std::uint32_t>(engine_() % (most - least + 1));
  }

  // Few `values` make many ties.
  Vector vector(std::size_t length, std::uint32_t values = 256) {
    Vector bytes(length);
    for (std::uint8_t& byte : bytes)
      byte = static_cast<std::uint8_t>(between(0, values - 1) * 255 / std::max(values - 1, 1U));
    return bytes;
  }

  Vectors vectors(std::uint32_t count, std::uint32_t shortest, std::uint32_t longest, std::uint32_t values = 256) {
    Vectors result;
    for (std::uint32_t i = 0; i < count; ++i) result.add(vector(between(shortest, longest), values));
    return result;
  }

  // Evenly from -1 to 1.
  float real() { return static_cast<float>(static_cast<std::int32_t>(engine_())) * 0x1p-31F; }

  Vectors float_vectors(std::uint32_t count, std::uint32_t dimensions) {
    Vectors result(Element::float32);
    std::vector<float> vector(dimensions);
    for (std::uint32_t i = 0; i < count; ++i) {
      for (float& component : vector) component = real();
      result.add(bytes_of<float>(vector));
    }
    return result;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace minima::testing
