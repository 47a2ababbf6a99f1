#include "pg/workloads/json.hpp"

#include <algorithm>
#include <utility>

#include "pg/guard.hpp"

namespace minima::pg {
namespace {

std::string_view string_in(const JsonbValue& value) {
  return {value.val.string.val, static_cast<std::size_t>(value.val.string.len)};
}

}  // namespace

Json::Json(Datum argument, std::string name) : path_(std::move(name)) {
  value_.type = jbvBinary;
  value_.val.binary.data = &from_postgres([&] { return DatumGetJsonbP(argument); })->root;
}

Error Json::wrong(std::string_view problem) const {
  return {Failure::bad_argument, fmt::format("{} {}", path_, problem)};
}

JsonbContainer* Json::container(std::uint32_t kind, std::string_view problem) const {
  if (value_.type != jbvBinary || (value_.val.binary.data->header & (kind | JB_FSCALAR)) != kind) throw wrong(problem);
  return value_.val.binary.data;
}

void Json::allow_only(std::initializer_list<std::string_view> keys) const {
  JsonbContainer* const object = container(JB_FOBJECT, "must be an object");
  JsonbIterator* iterator = from_postgres([&] { return JsonbIteratorInit(object); });
  JsonbValue key;
  for (JsonbIteratorToken token = WJB_BEGIN_OBJECT; token != WJB_DONE;) {
    token = from_postgres([&] { return JsonbIteratorNext(&iterator, &key, true); });
    if (token != WJB_KEY || std::ranges::find(keys, string_in(key)) != keys.end()) continue;
    std::string known;
    for (const std::string_view allowed : keys) known.append(known.empty() ? "" : ", ").append(allowed);
    const int shown = from_postgres([&] { return pg_mbcliplen(key.val.string.val, key.val.string.len, NAMEDATALEN); });
    throw Error(
        Failure::bad_argument,
        fmt::format("{} has an unknown key \"{}\"", path_, string_in(key).substr(0, static_cast<std::size_t>(shown))),
        fmt::format("Its keys are {}.", known));
  }
}

std::optional<Json> Json::find(std::string_view key) const {
  JsonbContainer* const object = container(JB_FOBJECT, "must be an object");
  const JsonbValue* const found = from_postgres(
      [&] { return getKeyJsonValueFromContainer(object, key.data(), static_cast<int>(key.size()), nullptr); });
  if (found == nullptr || found->type == jbvNull) return std::nullopt;
  return Json(*found, fmt::format("{}.{}", path_, key));
}

Json Json::at(std::string_view key) const {
  std::optional<Json> found = find(key);
  if (!found) throw wrong(fmt::format("lacks the key \"{}\"", key));
  return *std::move(found);
}

std::uint32_t Json::size() const { return JsonContainerSize(container(JB_FARRAY, "must be an array")); }

Json Json::at(std::uint32_t index) const {
  if (index >= size()) throw wrong("is too short");
  const JsonbValue* const found =
      from_postgres([&] { return getIthJsonbValueFromContainer(value_.val.binary.data, index); });
  return {*found, fmt::format("{}[{}]", path_, index)};
}

double Json::number(double least, double most) const {
  if (value_.type != jbvNumeric) throw wrong("must be a number");
  const double value = from_postgres([&] {
    return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(value_.val.numeric)));
  });
  if (value < least || value > most) throw wrong(fmt::format("must be from {:g} to {:g}, not {}", least, most, value));
  return value;
}

std::string_view Json::text() const {
  if (value_.type != jbvString) throw wrong("must be a string");
  return string_in(value_);
}

}  // namespace minima::pg
