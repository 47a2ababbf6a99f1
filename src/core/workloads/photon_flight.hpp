// Simulates a photon, one event at a time. An event's random numbers are Philox4x32-10 of the seed, the photon's number
// and the event's number, so they do not depend on which thread follows the photon. Absorption is not simulated: the
// photon's weight is computed afterwards from its path lengths. This code also runs on the GPU.
//
// A photon records which shapes it is in, and updates that only when it crosses a boundary. So no rounding error can
// put it on the wrong side of one.
#pragma once

#include <array>
#include <cstdint>

#include "core/workloads/photon_geometry.hpp"
#include "core/workloads/photon_optics.hpp"

namespace minima::photons {

inline constexpr std::uint32_t kMostShapes = 32;

struct Shape {
  Solid solid;
  double mua = 0;
  double free_path = kInfinity;  // 1 / mus
  float g = 0;
  float n = 1;
  Phase phase = Phase::henyey_greenstein;
};

// The job's whole input.
struct Scene {
  std::uint64_t photons = 0;
  std::uint64_t seed = 0;
  Vector source;
  Vector aim{0, 0, 1};
  double source_radius = 0;
  double max_path = 0;
  std::uint32_t shape_count = 0;
  std::array<Shape, kMostShapes> shapes{};
};

// The job's records are floats. Each photon, in order, has the fields at these offsets; from kPaths on comes its path
// length in each shape.
enum Field : std::uint8_t { kTimedOut = 0, kExit = 1, kDirection = 4, kPaths = 7 };

constexpr std::uint32_t record_floats(const Scene& scene) { return kPaths + scene.shape_count; }

using Draw = std::array<std::uint32_t, 4>;

// A photon's starting point, from the random numbers of event 0. `Random` is called with a seed, a photon and an event.
template <class Random>
MINIMA_ON_BOTH Vector start_of(const Scene& scene, std::uint64_t photon, Random random) {
  if (scene.source_radius == 0) return scene.source;
  const Draw draw = random(scene.seed, photon, 0);
  const double radius = scene.source_radius * std::sqrt(fraction_of(draw[0]));
  return scene.source + (around(scene.aim, fraction_of(draw[1])) * radius);
}

// Where a photon's results go. Its path lengths are summed separately, as doubles, since floats would drift over many
// crossings.
struct Tally {
  float* record = nullptr;
  double* paths = nullptr;  // for each shape
};

class Photon {
 public:
  Photon() = default;

  // The photon starts inside the shapes that contain the point just behind `start`. So a photon that starts on a face
  // has yet to cross it.
  MINIMA_ON_BOTH Photon(const Scene& scene, Vector start, Tally tally)
      : place_(start), direction_(scene.aim.as<float>()) {
    const Line line(place_, direction_.as<double>());
    const double before = -tolerance(0);
    for (std::uint32_t i = 0; i < scene.shape_count; ++i) {
      const Chord chord = chord_of(scene.shapes[i].solid, line);
      if (chord.enter < before && chord.leave >= before) within_ |= 1U << i;
      tally.paths[i] = 0;
    }
    medium_ = medium_of(within_);
  }

  [[nodiscard]] constexpr std::uint64_t next_event() const { return events_ + 1; }

  // Moves the photon to its next event. Returns false if that was its last, and its record is then complete.
  MINIMA_ON_BOTH bool advance(const Scene& scene, const Draw& draw, Tally tally) {
    ++events_;
    const Line line(place_, direction_.as<double>());
    const Boundary boundary = next_boundary(scene, line);
    if (medium_ == kOutside) {
      if (boundary.distance == kInfinity) return end(scene, tally, false);
    } else {
      const Shape& medium = scene.shapes[static_cast<std::uint32_t>(medium_)];
      // This uses 31 random bits, more than fraction_of(), to resolve the rare long flights. A flight that would pass a
      // boundary is drawn anew there.
      const double flight = -std::log((static_cast<float>(draw[0] >> 1) + 0.5F) * 0x1.fffffep-32F) * medium.free_path;
      const double left = scene.max_path - path_;
      const double unhindered = std::min(flight, left);
      const double distance = std::min(unhindered, boundary.distance);
      path_ += distance;
      if (distance < boundary.distance) {
        place_ = place_ + (line.direction * distance);
        if (distance == left) return end(scene, tally, true);
        const float cosine = scattering_cosine(medium.phase, medium.g, fraction_of(draw[1]));
        direction_ = scattered(direction_, cosine, fraction_of(draw[2]));
        return true;
      }
    }
    return cross(scene, line, boundary, fraction_of(draw[3]), tally);
  }

 private:
  static constexpr int kOutside = -1;
  static constexpr int kMostStalls = 32;

  struct Boundary {
    double distance = kInfinity;
    std::uint32_t shape = 0;
    int face = 0;
  };

  // The shape whose material applies: the last of those that the photon is in. It is kOutside if the photon is not in
  // shape 0, the volume that bounds the scene.
  static constexpr int medium_of(std::uint32_t within) {
    int medium = kOutside;
    for (std::uint32_t rest = (within & 1) != 0 ? within : 0; rest != 0; rest >>= 1) ++medium;
    return medium;
  }

  // Faces that are closer together than this count as one.
  [[nodiscard]] MINIMA_ON_BOTH double tolerance(double distance) const {
    return 1e-30 + (1e-12 * (std::abs(place_.x) + std::abs(place_.y) + std::abs(place_.z) + distance));
  }

  // Where the photon next enters or leaves a shape. It does not enter a shape whose chord has its midpoint behind the
  // photon, as is the case for one that it has just left or bounced off.
  [[nodiscard]] MINIMA_ON_BOTH Boundary boundary_of(const Scene& scene, std::uint32_t shape, const Line& line) const {
    const Chord chord = chord_of(scene.shapes[shape].solid, line);
    if (((within_ >> shape) & 1) != 0) return {std::max(chord.leave, 0.0), shape, chord.leave_face};
    if (chord.exists() && chord.enter + chord.leave > 0) return {std::max(chord.enter, 0.0), shape, chord.enter_face};
    return {};
  }

  [[nodiscard]] MINIMA_ON_BOTH Boundary next_boundary(const Scene& scene, const Line& line) const {
    Boundary nearest = boundary_of(scene, 0, line);
    if (nearest.distance == kInfinity) return nearest;  // it misses the volume
    for (std::uint32_t i = 1; i < scene.shape_count; ++i) {
      if (const Boundary other = boundary_of(scene, i, line); other.distance < nearest.distance) nearest = other;
    }
    return nearest;
  }

  // Shapes that share a face, as layers do, are crossed at once, with one reflection.
  MINIMA_ON_BOTH bool cross(const Scene& scene, const Line& line, const Boundary& boundary, float fraction,
                            Tally tally) {
    std::uint32_t behind = within_ ^ (1U << boundary.shape);
    const double reach = boundary.distance + tolerance(boundary.distance);
    for (std::uint32_t i = 0; i < scene.shape_count; ++i) {
      if (i != boundary.shape && boundary_of(scene, i, line).distance <= reach) behind ^= 1U << i;
    }
    stalls_ = boundary.distance > tolerance(0) ? 0 : stalls_ + 1;
    place_ = place_ + (line.direction * boundary.distance);

    const int medium_behind = medium_of(behind);
    const auto index_of = [&](int medium) -> double {
      return medium == kOutside ? 1 : scene.shapes[static_cast<std::uint32_t>(medium)].n;
    };
    // A photon that grazes a face may be deflected by less than its float32 direction can represent, and so meet the
    // face again for ever. After kMostStalls such crossings it passes straight through.
    if (index_of(medium_) != index_of(medium_behind) && stalls_ < kMostStalls) {
      // At an edge several faces meet. The normal comes from the later of the two media, which covers the other, or
      // from shape 0 if one side is outside.
      const auto shown = static_cast<std::uint32_t>(
          std::min(medium_, medium_behind) == kOutside ? 0 : std::max(medium_, medium_behind));
      const Vector normal = normal_of(scene.shapes[shown].solid, boundary_of(scene, shown, line).face, place_);
      if (!passes(direction_, normal, index_of(medium_) / index_of(medium_behind), fraction)) {
        return medium_ != kOutside || end(scene, tally, false);
      }
    }
    if (medium_behind == kOutside && medium_ != kOutside) return end(scene, tally, false);  // the volume is convex
    note_path(tally);
    within_ = behind;
    medium_ = medium_behind;
    return true;
  }

  constexpr void note_path(Tally tally) {
    if (medium_ != kOutside) tally.paths[medium_] += path_ - noted_path_;
    noted_path_ = path_;
  }

  constexpr bool end(const Scene& scene, Tally tally, bool timed_out) {
    note_path(tally);
    float* const record = tally.record;
    for (std::uint32_t i = 0; i < scene.shape_count; ++i) record[kPaths + i] = static_cast<float>(tally.paths[i]);
    record[kTimedOut] = timed_out ? 1 : 0;
    store(record + kExit, place_.as<float>());
    store(record + kDirection, direction_);
    return false;
  }

  static constexpr void store(float* to, Triple<float> triple) {
    to[0] = triple.x;
    to[1] = triple.y;
    to[2] = triple.z;
  }

  Vector place_;
  double path_ = 0;
  double noted_path_ = 0;
  std::uint64_t events_ = 0;
  Direction direction_;
  std::uint32_t within_ = 0;  // a bit for each shape
  int medium_ = kOutside;
  int stalls_ = 0;  // consecutive crossings that did not move it
};

// Photons whose records are filled together.
struct Batch {
  std::uint64_t first = 0;
  std::uint32_t count = 0;
  float* records = nullptr;
};

// What a thread keeps between steps, since a photon may outlive one.
struct Lane {
  Photon photon;
  std::uint32_t place = 0;  // in the batch
  bool flying = false;
};

// Runs `events` events on one lane, and takes a new photon whenever the last has ended. So a GPU's lanes stay busy
// however much the photons' lifetimes differ. claim() must return each index of the batch once. Returns false once no
// photon is left for this lane.
template <class Random, class Claim>
MINIMA_ON_BOTH bool follow(const Scene& scene, const Batch& batch, Lane& lane, double* paths, std::uint32_t events,
                           Random random, Claim claim) {
  for (; events > 0; --events) {
    if (!lane.flying) lane.place = claim();
    if (lane.place >= batch.count) return false;
    const Tally tally{batch.records + (std::size_t{lane.place} * record_floats(scene)), paths};
    const std::uint64_t number = batch.first + lane.place;
    if (!lane.flying) lane.photon = Photon(scene, start_of(scene, number, random), tally);
    lane.flying = lane.photon.advance(scene, random(scene.seed, number, lane.photon.next_event()), tally);
  }
  return true;
}

}  // namespace minima::photons
