#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/csv_output.hpp"
#include "cli/database.hpp"
#include "cli/formats/files.hpp"
#include "cli/formats/npy.hpp"
#include "cli/heat_map.hpp"
#include "cli/notices.hpp"
#include "cli/output_file.hpp"
#include "cli/progress.hpp"
#include "cli/question.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

using TakeDistances = std::function<void(const char* id, std::vector<float>& distances)>;

// -1 stands for no distance on the way, and infinity here.
std::vector<float> floats_of(const char* bytea) {
  const std::string bytes = bytes_of(bytea);
  std::vector<float> floats(bytes.size() / sizeof(float));
  if (!floats.empty()) std::memcpy(floats.data(), bytes.data(), bytes.size());
  for (float& number : floats) number = number < 0 ? INFINITY : number;
  return floats;
}

void read_matrix(Snapshot& transaction, const Question& question, const TakeDistances& take) {
  const std::string query =
      fmt::format("SELECT id, minima.pack(array_replace(distances, NULL, -1::real)::float8[]) FROM {}",
                  question.call_of("slice_matrix"));
  read_batches(transaction, query, 32, [&](const pqxx::result& batch) {
    for (const auto& row : batch) {
      std::vector<float> distances = floats_of(row[1].c_str());
      take(row[0].c_str(), distances);
    }
  });
}

class CondensedMatrix {
 public:
  // SciPy takes only finite distances, so a pair without one gets `farthest`.
  CondensedMatrix(OutputFile& file, std::uint64_t vectors, float farthest) : file_(&file), farthest_(farthest) {
    file.write(npy_header(vectors * (vectors - 1) / 2));
  }

  void add_row(std::vector<float>& distances) {
    for (float& distance : distances) {
      missing_ += std::isinf(distance) ? 1U : 0U;
      distance = std::min(distance, farthest_);
    }
    file_->write({reinterpret_cast<const char*>(distances.data()), distances.size() * sizeof(float)});
  }

  [[nodiscard]] std::string remark() const {
    return missing_ == 0 ? ""
                         : fmt::format(" Pairs with no distance: {}. They have the greatest, {}.", missing_, farthest_);
  }

 private:
  OutputFile* file_;
  float farthest_;
  std::uint64_t missing_ = 0;
};

std::string checked_extension(const MatrixOptions& options) {
  std::string extension = extension_of(options.output);
  if (extension != ".npy" && extension != ".png") {
    throw UsageError(fmt::format("the name of the output must end in .npy or .png, unlike {}", options.output));
  }
  const auto place = [](const std::string& path) {
    return weakly_canonical(std::filesystem::absolute(link_target(path)));
  };
  if (!options.labels.empty() && place(options.labels) == place(options.output)) {
    throw UsageError("--labels and --output name the same file");
  }
  return extension;
}

}  // namespace

void write_matrix(const Server& server, const SearchOptions& search, const MatrixOptions& options) {
  const std::string extension = checked_extension(options);
  Database database(server);
  const Question question = prepare_question(database, Goal::matrix, search);
  OutputFile file(options.output);
  std::optional<OutputFile> label_file;
  if (!options.labels.empty()) label_file.emplace(options.labels);

  Snapshot transaction(database.connection());
  const Names names(transaction, label_file ? question.source : Source());
  std::string labels = names.exist() ? "id,name\n" : "id\n";
  std::optional<CondensedMatrix> matrix;
  std::optional<HeatMap> picture;
  std::size_t vectors = 0;
  {
    ProgressBar bar(share_of_call(server, database.connection().backendpid()));
    const NoticePrinter notices(database.connection(), bar);
    read_matrix(transaction, question, [&](const char* id, std::vector<float>& distances) {
      if (vectors == 0 && extension == ".png") picture.emplace(distances.size() + 1);
      if (vectors == 0 && !picture)
        matrix.emplace(file, distances.size() + 1, question.options.metric == "hamming" ? 8 : 255);
      if (picture) picture->add_row(vectors, distances);
      if (matrix) matrix->add_row(distances);
      labels += id_field(id) + (names.exist() ? "," + names.field_of(id) : "") + '\n';
      ++vectors;
    });
  }
  if (vectors < 2) throw std::runtime_error(fmt::format("a matrix needs two vectors or more, not {}", vectors));

  std::string remark;
  if (picture) {
    std::ostringstream png;
    remark = " " + picture->write_png(png);
    file.write(png.str());
  }
  if (matrix) remark = matrix->remark();
  std::vector<OutputFile*> files{&file};
  if (label_file) {
    label_file->write(labels);
    files.push_back(&*label_file);
  }
  OutputFile::finish(files);
  say(fmt::format("Wrote the distances of {} vectors to {}.{}", vectors, options.output, remark));
}

}  // namespace minima::cli
