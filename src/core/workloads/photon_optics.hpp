// How a photon changes direction: by scattering, which is computed in float32, and at a boundary. This code also runs
// on the GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/workloads/photon_geometry.hpp"

namespace minima::photons {

using Direction = Triple<float>;

enum class Phase : std::uint8_t { henyey_greenstein, isotropic, rayleigh };

// Maps random bits to a number strictly between 0 and 1.
constexpr float fraction_of(std::uint32_t bits) { return (static_cast<float>(bits >> 9) + 0.5F) * 0x1p-23F; }

// The cosine of the scattering angle, by inverting the phase function's distribution.
MINIMA_ON_BOTH float scattering_cosine(Phase phase, float g, float fraction) {
  const float even = (2 * fraction) - 1;
  if (phase == Phase::isotropic) return even;
  if (phase == Phase::rayleigh) {
    const float root = std::cbrt((2 * even) + std::sqrt((4 * even * even) + 1));
    return root - (1 / root);
  }
  // Henyey-Greenstein, rearranged: the usual form divides by g, and so fails near g = 0.
  const float inverse = 1 / (1 + (g * even));
  return (even + g + (0.5F * g * (1 - (g * g)) * (1 - (even * even)) * inverse)) * inverse;
}

// A unit vector at right angles to `axis`, at this fraction of a full turn around it.
template <class T>
MINIMA_ON_BOTH Triple<T> around(Triple<T> axis, float fraction) {
  const float angle = ((2 * fraction) - 1) * std::numbers::pi_v<float>;
#ifdef __CUDA_ARCH__
  const Triple<T> flat{__cosf(angle), __sinf(angle), 0};
#else
  const Triple<T> flat{std::cos(angle), std::sin(angle), 0};
#endif
  // A Householder reflection that swaps the axis with the farther pole of z maps the equator to the circle around the
  // axis.
  const Triple<T> mirror{axis.x, axis.y, axis.z + std::copysign(T{1}, axis.z)};
  return flat - (mirror * (dot(flat, mirror) / std::abs(mirror.z)));
}

MINIMA_ON_BOTH Direction scattered(Direction direction, float cosine, float fraction) {
  const float sine = std::sqrt(std::max(1 - (cosine * cosine), 0.0F));
  return unit((direction * cosine) + (around(direction, fraction) * sine));
}

// Reflects the direction with the Fresnel probability for unpolarised light, and otherwise refracts it. Returns true if
// it was refracted. `ratio` is the refractive index before the boundary divided by that behind it.
MINIMA_ON_BOTH bool passes(Direction& direction, Vector normal, double ratio, float fraction) {
  const Vector before = unit(direction.as<double>());
  const double along = dot(before, normal);
  const double cosine = std::abs(along);
  const double cosine_behind = std::sqrt(std::max(1 - (ratio * ratio * (1 - (cosine * cosine))), 0.0));
  const double s = ((ratio * cosine) - cosine_behind) / ((ratio * cosine) + cosine_behind);
  const double p = (cosine - (ratio * cosine_behind)) / (cosine + (ratio * cosine_behind));
  const bool passed = fraction > ((s * s) + (p * p)) / 2;
  const Vector after = passed ? (before * ratio) + (normal * (std::copysign(cosine_behind, along) - (ratio * along)))
                              : before - (normal * (2 * along));
  direction = after.as<float>();
  return passed;
}

}  // namespace minima::photons
