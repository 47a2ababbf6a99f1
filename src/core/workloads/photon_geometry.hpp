// Where a line meets a convex shape. Positions and lengths are float64. This code also runs on the GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

// Marks a function for both host and device. constexpr would do, except that the <cmath> functions are not constexpr.
#ifdef __CUDACC__
#define MINIMA_ON_BOTH __host__ __device__ inline
#else
#define MINIMA_ON_BOTH inline
#endif

namespace minima::photons {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
struct Triple {
  T x = 0;
  T y = 0;
  T z = 0;

  template <class To>
  [[nodiscard]] constexpr Triple<To> as() const {
    return {static_cast<To>(x), static_cast<To>(y), static_cast<To>(z)};
  }

  friend constexpr Triple operator+(Triple a, Triple b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Triple operator-(Triple a, Triple b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Triple operator*(Triple a, T factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
  friend constexpr T dot(Triple a, Triple b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
};

using Vector = Triple<double>;

template <class T>
MINIMA_ON_BOTH Triple<T> unit(Triple<T> vector) {
  return vector * (1 / std::sqrt(dot(vector, vector)));
}

enum class Form : std::uint8_t { box, sphere, cylinder };

struct Solid {
  Form form = Form::box;
  Vector a;  // a box's least corner, a sphere's centre, or one end of a cylinder's axis
  Vector b;  // a box's greatest corner, or the direction of a cylinder's axis, of length 1
  double radius = 0;
  double length = 0;  // of a cylinder
};

// Replaces 0 with a tiny number, so that no inverse is infinite and no product with an inverse is NaN.
constexpr double nonzero(double component) { return component == 0 ? 1e-100 : component; }

struct Line {
  // One division serves all three components.
  constexpr Line(Vector through, Vector along) : origin(through), direction(along) {
    const Vector d{nonzero(along.x), nonzero(along.y), nonzero(along.z)};
    inverse = Vector{d.y * d.z, d.x * d.z, d.x * d.y} * (1 / (d.x * d.y * d.z));
  }

  Vector origin;
  Vector direction;
  Vector inverse;
};

// The stretch of a line that lies in a solid, and the faces at its ends. A box's faces are numbered by their axes.
struct Chord {
  static constexpr int kCurved = 3;

  double enter = -kInfinity;
  double leave = kInfinity;
  int enter_face = 0;
  int leave_face = 0;

  [[nodiscard]] constexpr bool exists() const { return enter < leave; }

  constexpr void clip(double one, double other, int face) {
    if (const double first = std::min(one, other); first > enter) {
      enter = first;
      enter_face = face;
    }
    if (const double last = std::max(one, other); last < leave) {
      leave = last;
      leave_face = face;
    }
  }

  // Clips the chord to the slab between two planes, at the offsets `low` and `high` from the line's origin. A line that
  // lies in one of the planes counts as just on its higher side.
  constexpr void clip_to_planes(double low, double high, double inverse, int face) {
    constexpr double kJust = 1e-50;
    clip((low - kJust) * inverse, (high - kJust) * inverse, face);
  }

  // Clips the chord to the t for which `offset` + t * `along` is within the radius. Solving from the point of closest
  // approach avoids cancellation when the origin is far away.
  MINIMA_ON_BOTH void clip_to_ball(Vector offset, Vector along, double radius) {
    const double inverse = 1 / nonzero(dot(along, along));
    const double nearest = -dot(offset, along) * inverse;
    const Vector miss = offset + (along * nearest);
    const double half = std::sqrt(std::max(((radius * radius) - dot(miss, miss)) * inverse, 0.0));
    clip(nearest - half, nearest + half, kCurved);
  }
};

constexpr Vector across(Vector vector, Vector axis) { return vector - (axis * dot(vector, axis)); }

MINIMA_ON_BOTH Chord chord_of(const Solid& solid, const Line& line) {
  Chord chord;
  const Vector offset = line.origin - solid.a;
  if (solid.form == Form::box) {
    const Vector to_far = solid.b - line.origin;
    chord.clip_to_planes(-offset.x, to_far.x, line.inverse.x, 0);
    chord.clip_to_planes(-offset.y, to_far.y, line.inverse.y, 1);
    chord.clip_to_planes(-offset.z, to_far.z, line.inverse.z, 2);
  } else if (solid.form == Form::sphere) {
    chord.clip_to_ball(offset, line.direction, solid.radius);
  } else {
    const double height = dot(offset, solid.b);
    const double inverse = 1 / nonzero(dot(line.direction, solid.b));
    chord.clip_to_planes(-height, solid.length - height, inverse, 0);
    chord.clip_to_ball(across(offset, solid.b), across(line.direction, solid.b), solid.radius);
  }
  return chord;
}

// The unit normal of a face at `place`. It may point inward or outward.
MINIMA_ON_BOTH Vector normal_of(const Solid& solid, int face, Vector place) {
  if (solid.form == Form::box) return {face == 0 ? 1.0 : 0.0, face == 1 ? 1.0 : 0.0, face == 2 ? 1.0 : 0.0};
  if (solid.form == Form::sphere) return unit(place - solid.a);
  return face == Chord::kCurved ? unit(across(place - solid.a, solid.b)) : solid.b;
}

}  // namespace minima::photons
