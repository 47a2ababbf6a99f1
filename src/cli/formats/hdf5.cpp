#include "cli/formats/hdf5.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cli/formats/array.hpp"
#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

constexpr std::uint64_t kHdf5BlockBytes = 4 << 20;
constexpr std::uint64_t kMostHdf5BlockBytes = 256 << 20;

// The library reports a failure by a negative result.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string cause;
  const auto note = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    // A missing filter shows first as a missing folder of plugins.
    std::string& innermost = *static_cast<std::string*>(text);
    const std::string_view description = error->desc != nullptr ? error->desc : "";
    if (innermost.empty() || begins(description, "required filter")) innermost = description;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &cause);
  throw BadFile("it cannot be read as HDF5: " + cause);
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

// Links to other files are not followed.
std::vector<std::string> dataset_names(hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* list) {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names));
  const auto is_other = [&](const std::string& name) {
    return H5Iget_type(*Handle(H5Oopen(file, name.c_str(), H5P_DEFAULT))) != H5I_DATASET;
  };
  names.erase(std::remove_if(names.begin(), names.end(), is_other), names.end());
  if (names.empty()) throw BadFile("it holds no arrays");
  return names;
}

std::string choose_dataset(const std::vector<std::string>& names, const std::string& chosen) {
  const auto has = [&](const std::string& name) { return std::count(names.begin(), names.end(), name) != 0; };
  const std::string usual = names.size() == 1 ? names.front() : "train";
  std::string name = chosen.empty() ? usual : chosen.substr(begins(chosen, "/") ? 1 : 0);
  if (!has(name))
    throw BadFile(fmt::format("it has no array {}; choose with --array among {}", name, fmt::join(names, ", ")));
  if (has("size_" + name)) throw BadFile("it holds sparse sets, not vectors");
  return name;
}

// The type to read elements as, which the caller closes. The library's own conversion of float16 is slow.
hid_t memory_type(hid_t stored) {
  const H5T_class_t family = H5Tget_class(stored);
  const std::size_t size = H5Tget_size(stored);
  if (family == H5T_FLOAT && size == 2 && H5Tget_ebias(stored) == 15) return H5Tcopy(stored);
  if (family == H5T_FLOAT) return H5Tcopy(size <= sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE);
  const bool is_boolean = family == H5T_ENUM && size == 1 && H5Tget_nmembers(stored) == 2;  // as h5py writes them
  if (is_boolean || (family == H5T_INTEGER && size <= 8)) return H5Tget_native_type(stored, H5T_DIR_ASCEND);
  throw BadFile("its elements are not integers, floats or booleans");
}

// A row of the array counts as a chunk where it has none. Throws unless the file holds all elements, since the library
// would give zeros for the rest.
std::uint64_t rows_per_chunk(hid_t dataset, hid_t space, const std::vector<hsize_t>& shape) {
  const Handle properties(H5Dget_create_plist(dataset));
  const H5D_layout_t layout = H5Pget_layout(*properties);
  if (layout == H5D_VIRTUAL || H5Pget_external_count(*properties) > 0)
    throw BadFile("its elements are kept in other files; load those");
  if (H5Dget_storage_size(dataset) == 0) throw BadFile("it was never written");
  if (layout != H5D_CHUNKED) return 1;

  std::vector<hsize_t> chunk(shape.size(), 1);
  checked(H5Pget_chunk(*properties, static_cast<int>(chunk.size()), chunk.data()));
  double needed = 1;
  for (std::size_t i = 0; i < shape.size(); ++i)
    needed *= std::ceil(static_cast<double>(shape[i]) / static_cast<double>(chunk[i]));
  hsize_t written = 0;
  checked(H5Dget_num_chunks(dataset, space, &written));
  if (static_cast<double>(written) < needed)
    throw BadFile(fmt::format("only {} of its {} chunks were written", written, needed));
  return chunk[0];
}

// Whole chunks where they fit, since a compressed one is unpacked for each read that touches it.
std::uint64_t rows_per_block(std::uint64_t chunk_rows, std::uint64_t row_bytes) {
  const std::uint64_t chunks = std::max<std::uint64_t>(1, kHdf5BlockBytes / row_bytes / chunk_rows);
  return std::max<std::uint64_t>(1, std::min<std::uint64_t>(chunks * chunk_rows, kMostHdf5BlockBytes / row_bytes));
}

// As numpy.packbits does along the rows.
void pack_booleans(Array& array, std::string& packed) {
  const std::uint64_t row_bytes = (array.row_elements + 7) / 8;
  packed.assign(array.rows * row_bytes, 0);
  for (std::uint64_t i = 0; i < array.data.size(); ++i) {
    const std::uint64_t bit = i % array.row_elements;
    char& byte = packed[(i / array.row_elements * row_bytes) + (bit / 8)];
    if (array.data[i] != 0) byte = static_cast<char>(byte | 128 >> (bit % 8));
  }
  array.data = packed;
  array.element = {'x', 1};
  array.row_elements = row_bytes;
}

void read_dataset(hid_t dataset, const std::string& file_name, std::string_view name, const TakeRow& take) {
  const Handle type(memory_type(*Handle(H5Dget_type(dataset))));
  const H5T_class_t family = H5Tget_class(*type);
  Element element{'f', H5Tget_size(*type), H5Tget_order(*type) == H5T_ORDER_BE};
  if (family != H5T_FLOAT) element.type = H5Tget_sign(*type) == H5T_SGN_NONE ? 'u' : 'i';

  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(*space))));
  if (shape.empty()) throw BadFile("it holds a single number, not vectors");
  checked(H5Sget_simple_extent_dims(*space, shape.data(), nullptr));
  if (std::count(shape.begin(), shape.end(), 0) != 0) throw BadFile("its array is empty");
  const bool is_one_row = shape.size() == 1;
  const std::uint64_t rows = is_one_row ? 1 : shape[0];
  std::uint64_t row_bytes = element.bytes;
  for (auto axis = shape.begin() + (is_one_row ? 0 : 1); axis != shape.end(); ++axis) {
    check_vector_size(*axis);
    check_vector_size(row_bytes *= *axis);
  }
  const std::uint64_t block_rows = rows_per_block(rows_per_chunk(dataset, *space, shape), row_bytes);

  std::string block;
  std::string packed;
  for (std::vector<hsize_t> start(shape.size(), 0); start[0] < rows; start[0] += block_rows) {
    const std::uint64_t count = std::min<std::uint64_t>(block_rows, rows - start[0]);
    if (!is_one_row) shape[0] = count;
    block.assign(count * row_bytes, 0);
    checked(H5Sselect_hyperslab(*space, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
    const Handle block_space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
    checked(H5Dread(dataset, *type, *block_space, *space, H5P_DEFAULT, block.data()));
    Array array{block, element, count, row_bytes / element.bytes, 0, {}, start[0], name};
    if (family == H5T_ENUM) pack_booleans(array, packed);
    read_array(array, file_name, take);
  }
}

}  // namespace

void read_hdf5(const File& file, const std::string& chosen, const TakeRow& take) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  // The default driver asks for the real path, which a copy of stdin lacks.
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  if (!file.status) checked(H5Pset_fapl_stdio(*access));
  const Handle opened(H5Fopen(file.path.c_str(), H5F_ACC_RDONLY, *access));
  const std::vector<std::string> names = dataset_names(*opened);
  const std::string name = choose_dataset(names, chosen);
  try {
    read_dataset(*Handle(H5Dopen2(*opened, name.c_str(), H5P_DEFAULT)), file.name, name, take);
  } catch (const BadFile& error) {
    throw BadFile(fmt::format("array {}: {}", name, error.what()));
  }
}

}  // namespace minima::cli
