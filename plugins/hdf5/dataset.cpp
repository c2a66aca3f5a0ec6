#include "hdf5/dataset.hpp"

#include <array>
#include <fmt/format.h>

namespace convoy::hdf5 {

namespace {

/// Notes the dataset's filters in `storage`, and returns whether filters.hpp can undo them.
bool readFilters(hid_t options, unsigned width, Storage& storage) {
  std::vector<H5Z_filter_t> filters(check(H5Pget_nfilters(options)));
  for (unsigned index = 0; index < filters.size(); ++index) {
    unsigned setting = 0;
    std::size_t settings = 1;
    std::array<char, 64> name{};
    filters[index] = H5Pget_filter2(options, index, nullptr, &settings, &setting, name.size(),
                                    name.data(), nullptr);
    if (filters[index] == H5Z_FILTER_DEFLATE) storage.gzipLevel = static_cast<int>(setting);
    if (filters[index] == H5Z_FILTER_SHUFFLE) storage.shuffled = setting == width;
    if (H5Zfilter_avail(filters[index]) <= 0)
      storage.missingFilter = name[0] != '\0' ? name.data() : std::to_string(filters[index]);
  }
  storage.filters = static_cast<int>(filters.size());
  storage.hasChecksums = !filters.empty() && filters.back() == H5Z_FILTER_FLETCHER32;
  if (storage.hasChecksums) filters.pop_back();
  unsigned lastChunkUnfiltered = 0;
  check(H5Pget_chunk_opts(options, &lastChunkUnfiltered));
  const std::vector<H5Z_filter_t> known = storage.shuffled
                                              ? std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE}
                                              : std::vector{H5Z_FILTER_DEFLATE};
  return (filters.empty() || filters == known) && lastChunkUnfiltered == 0;
}

}  // namespace

Dataset::Dataset(hid_t file, std::string path, std::optional<std::int64_t> expected)
    : path(std::move(path)), handle(H5Dopen2(file, this->path.c_str(), H5P_DEFAULT)) {
  const Handle space(H5Dget_space(handle));
  const std::optional<ColumnType> stored = columnTypeOf(Handle(H5Dget_type(handle)));
  if (!stored || H5Sget_simple_extent_ndims(space) != 1)
    throw OfAnotherKind(this->path + " is not a flat list of numbers");
  type = *stored;
  size = H5Sget_simple_extent_npoints(space);
  // The bytes of any value's position must fit 64 bits.
  if (size < 0 || size > INT64_MAX / 16 || size != expected.value_or(size))
    throw Error(fmt::format("{} has {} values, not {}", this->path, size, expected.value_or(0)));
}

Storage::Storage(const Dataset& dataset) {
  const Handle options(H5Dget_create_plist(dataset.handle));
  const auto width = static_cast<unsigned>(widthOf(dataset.type));
  const H5D_layout_t layout = H5Pget_layout(options);
  if (layout == H5D_CHUNKED) {
    hsize_t values = 0;
    check(H5Pget_chunk(options, 1, &values));
    chunkSize = static_cast<std::int64_t>(values);
    direct = readFilters(options, width, *this);
  } else if (layout == H5D_CONTIGUOUS && H5Pget_external_count(options) == 0) {
    address = static_cast<std::int64_t>(H5Dget_offset(dataset.handle));
    direct = address >= 0 &&
             H5Dget_storage_size(dataset.handle) == static_cast<hsize_t>(dataset.size) * width;
  }
  direct = direct && H5Tequal(Handle(H5Dget_type(dataset.handle)), typeOf(dataset.type)) > 0;
}

}  // namespace convoy::hdf5
