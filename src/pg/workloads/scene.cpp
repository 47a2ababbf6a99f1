#include "pg/workloads/scene.hpp"

#include <array>
#include <cmath>

#include "core/names.hpp"
#include "pg/workloads/json.hpp"

namespace minima::pg {
namespace {

using photons::Solid;
using photons::Vector;

constexpr double kLargest = 1e12;
constexpr double kSmallest = 1e-12;

Vector vector_of(const Json& json) {
  if (json.size() != 3) throw json.wrong(fmt::format("must have three numbers, not {}", json.size()));
  const auto at = [&](std::uint32_t index) { return json.at(index).number(-kLargest, kLargest); };
  return {at(0), at(1), at(2)};
}

double length_of(Vector vector) { return std::hypot(vector.x, vector.y, vector.z); }

Solid box_of(const Json& json) {
  json.allow_only({"min", "max"});
  const Solid box{.form = photons::Form::box, .a = vector_of(json.at("min")), .b = vector_of(json.at("max"))};
  if (box.a.x >= box.b.x || box.a.y >= box.b.y || box.a.z >= box.b.z) {
    throw json.at("max").wrong("must be greater than min on every axis");
  }
  return box;
}

Solid sphere_of(const Json& json) {
  json.allow_only({"center", "radius"});
  return {.form = photons::Form::sphere,
          .a = vector_of(json.at("center")),
          .b = {},
          .radius = json.at("radius").number(kSmallest, kLargest)};
}

Solid cylinder_of(const Json& json) {
  json.allow_only({"from", "to", "radius"});
  const Vector from = vector_of(json.at("from"));
  const Vector axis = vector_of(json.at("to")) - from;
  if (length_of(axis) < kSmallest) throw json.at("to").wrong("must differ from \"from\"");
  return {.form = photons::Form::cylinder,
          .a = from,
          .b = unit(axis),
          .radius = json.at("radius").number(kSmallest, kLargest),
          .length = length_of(axis)};
}

Solid solid_of(const Json& shape) {
  const auto box = shape.find("box");
  const auto sphere = shape.find("sphere");
  const auto cylinder = shape.find("cylinder");
  if (box && !sphere && !cylinder) return box_of(*box);
  if (sphere && !box && !cylinder) return sphere_of(*sphere);
  if (cylinder && !box && !sphere) return cylinder_of(*cylinder);
  throw shape.wrong(R"(must have exactly one of the keys "box", "sphere" and "cylinder")");
}

photons::Shape shape_of(const Json& json) {
  constexpr std::array<std::string_view, 3> kPhases{"henyey-greenstein", "isotropic", "rayleigh"};
  json.allow_only({"box", "sphere", "cylinder", "mua", "mus", "g", "n", "phase"});
  photons::Shape shape{.solid = solid_of(json), .mua = json.at("mua").number(0, kLargest)};
  if (const double mus = json.at("mus").number(0, kLargest); mus > 0) shape.free_path = 1 / mus;
  if (const auto g = json.find("g")) shape.g = static_cast<float>(g->number(-1, 1));
  if (const auto n = json.find("n")) shape.n = static_cast<float>(n->number(0.01, 100));
  if (const auto phase = json.find("phase"))
    shape.phase = choose<photons::Phase>(phase->path(), phase->text(), kPhases);
  return shape;
}

// The solid's diameter, or a little more.
double extent_of(const Solid& solid) {
  return solid.form == photons::Form::box ? length_of(solid.b - solid.a) : std::hypot(2 * solid.radius, solid.length);
}

}  // namespace

photons::Scene scene_of(Datum argument) {
  const Json json(argument, "scene");
  json.allow_only({"shapes", "source", "max_path"});
  photons::Scene scene;

  const Json shapes = json.at("shapes");
  scene.shape_count = shapes.size();
  if (scene.shape_count == 0) throw shapes.wrong("must not be empty");
  if (scene.shape_count > photons::kMostShapes) {
    throw Error(Failure::past_limit, fmt::format("{} has {} shapes, past the limit of {}", shapes.path(),
                                                 scene.shape_count, photons::kMostShapes));
  }
  for (std::uint32_t i = 0; i < scene.shape_count; ++i) scene.shapes[i] = shape_of(shapes.at(i));

  const Json source = json.at("source");
  source.allow_only({"position", "direction", "radius"});
  scene.source = vector_of(source.at("position"));
  const Vector aim = vector_of(source.at("direction"));
  if (length_of(aim) < kSmallest) throw source.at("direction").wrong("must not be zero");
  scene.aim = unit(aim);
  if (const auto radius = source.find("radius")) scene.source_radius = radius->number(0, kLargest);

  constexpr double kDefaultCrossings = 1000;
  const auto max_path = json.find("max_path");
  scene.max_path = max_path ? max_path->number(kSmallest, 1e30) : kDefaultCrossings * extent_of(scene.shapes[0].solid);
  return scene;
}

}  // namespace minima::pg
