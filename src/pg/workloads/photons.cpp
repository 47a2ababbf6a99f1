// photon_transport.
#include "core/workloads/photons.hpp"

#include <array>
#include <cmath>
#include <memory>

#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/rows.hpp"
#include "pg/workloads/scene.hpp"

namespace minima::pg {
namespace {

ArrayType* array_of(photons::Vector vector) {
  const NewArray<double> made(3);
  std::ranges::copy(std::array{vector.x, vector.y, vector.z}, made.elements.begin());
  return made.array;
}

class PhotonRows final : public RowSource {
 public:
  explicit PhotonRows(const photons::Scene& scene) : scene_(scene) {
    call_.input().add_value(scene);
    call_.start(photons::kOperation);
  }

  std::optional<Row> next() override {
    if (done_ == scene_.photons) {
      if (call_.next<float>()) throw malformed_results();
      return std::nullopt;
    }
    std::array<float, photons::kPaths + photons::kMostShapes> record{};
    call_.fill(std::span(record).first(record_floats(scene_)));
    const auto vector_at = [&](std::size_t at) { return photons::Vector{record[at], record[at + 1], record[at + 2]}; };

    const NewArray<double> paths(scene_.shape_count);
    double depth = 0;
    for (std::size_t i = 0; i < scene_.shape_count; ++i) {
      paths.elements[i] = record[photons::kPaths + i];
      depth += scene_.shapes[i].mua * paths.elements[i];
    }
    const photons::Vector start = start_of(scene_, done_++);
    return Row{static_cast<std::int64_t>(done_),
               record[photons::kTimedOut] == 0 ? "escaped" : "timed out",
               std::exp(-depth),
               array_of(start),
               array_of(vector_at(photons::kExit)),
               array_of(unit(vector_at(photons::kDirection))),
               paths.array};
  }

 private:
  Call call_{"photon_transport"};
  photons::Scene scene_;
  std::uint64_t done_ = 0;
};

}  // namespace

MINIMA_FUNCTION(photon_transport) {
  return return_rows(fcinfo, [&] {
    const Arguments arguments(fcinfo);
    const std::int64_t count = arguments.bigint("photons");
    if (count < 0) throw Error(Failure::bad_argument, fmt::format("photons must be at least 0, not {}", count));
    photons::Scene scene = scene_of(arguments.datum("scene"));
    scene.photons = static_cast<std::uint64_t>(count);
    scene.seed = static_cast<std::uint64_t>(arguments.bigint("seed"));
    if (scene.photons > photons::kMostPhotons) {
      throw Error(Failure::past_limit,
                  fmt::format("{} photons are past the limit of {}", count, photons::kMostPhotons));
    }
    return std::make_unique<PhotonRows>(scene);
  });
}

}  // namespace minima::pg
