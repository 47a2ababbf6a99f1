// Sends rows to tables by COPY.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <pqxx/pqxx>
#include <string>
#include <vector>

namespace minima::cli {

using Texts = std::vector<std::optional<std::string>>;

class CopyStream {
 public:
  // Where a row is from. An error of the server's about the row then names that.
  struct Place {
    const std::string* file = nullptr;
    std::uint64_t line = 0;
  };

  explicit CopyStream(pqxx::work& transaction);
  CopyStream(const CopyStream&) = delete;
  CopyStream& operator=(const CopyStream&) = delete;
  ~CopyStream();

  // The names are as in SQL, and `columns` has commas between them.
  void write(const std::string& table, const std::string& columns, const Texts& values, Place place);

  // Ends the COPY that is under way, if any, so that the transaction can take other statements.
  pqxx::work& finish();

 private:
  class Copy;

  pqxx::work* transaction_;
  std::unique_ptr<Copy> copy_;
  std::string table_;
  std::string columns_;
  std::vector<Place> places_;
};

}  // namespace minima::cli
