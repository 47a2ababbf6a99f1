#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// A value within a jsonb argument. An accessor that finds the wrong type or range throws an error that names the
// value's path.
class Json {
 public:
  Json(Datum argument, std::string name);

  // These three require an object.
  void allow_only(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] std::optional<Json> find(std::string_view key) const;
  [[nodiscard]] Json at(std::string_view key) const;

  // These two require an array.
  [[nodiscard]] std::uint32_t size() const;
  [[nodiscard]] Json at(std::uint32_t index) const;

  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] std::string_view text() const;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Error wrong(std::string_view problem) const;

 private:
  Json(const JsonbValue& value, std::string path) : value_(value), path_(std::move(path)) {}

  [[nodiscard]] JsonbContainer* container(std::uint32_t kind, std::string_view problem) const;

  JsonbValue value_{};
  std::string path_;
};

}  // namespace minima::pg
