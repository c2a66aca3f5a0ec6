#include <algorithm>
#include <arrow/extension_type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <set>

#include "parquet_format/arrow_file.hpp"
#include "parquet_format/arrow_types.hpp"
#include "parquet_format/column_cursor.hpp"
#include "parquet_format/parquet_file.hpp"

namespace convoy::parquet_format {

namespace {

using io::Branch;

/// Awkward Array wraps its types in extensions.
const arrow::DataType& storedTypeOf(const arrow::Field& field) {
  if (field.type()->id() != arrow::Type::EXTENSION) return *field.type();
  return *static_cast<const arrow::ExtensionType&>(*field.type()).storage_type();
}

/// Whether there are numbers anywhere inside a field.
bool holdsNumbers(const parquet::arrow::SchemaField& field) {
  const arrow::Type::type type = storedTypeOf(*field.field).id();
  return arrow::is_numeric(type) || arrow::is_decimal(type) || type == arrow::Type::BOOL ||
         std::ranges::any_of(field.children, holdsNumbers);
}

class ParquetFile final : public io::ChunkedFile {
 public:
  explicit ParquetFile(const io::Address& address) : ChunkedFile(address) {
    requireFormat("Parquet");
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    properties.enable_buffered_stream();  // Or else a column of a row group is read whole.
    try {
      reader_ = parquet::ParquetFileReader::Open(std::make_shared<ArrowFile>(bytes), properties);
    } catch (const parquet::ParquetException& error) {
      throw Error(
          fmt::format("it is cut short or was never closed, or is damaged ({})", error.what()));
    }
    const parquet::FileMetaData& footer = *reader_->metadata();
    for (int group = 0; group < footer.num_row_groups(); ++group) {
      const std::int64_t rows = footer.RowGroup(group)->num_rows();
      if (rows < 0 || rows > INT64_MAX / 2 - events) throw Error("its footer is damaged");
      groupEnds_.push_back(events += rows);
    }
    const auto& pairs = footer.key_value_metadata();
    parquet::arrow::SchemaManifest manifest;
    PARQUET_THROW_NOT_OK(parquet::arrow::SchemaManifest::Make(
        footer.schema(), pairs, parquet::default_arrow_reader_properties(), &manifest));
    for (const parquet::arrow::SchemaField& field : manifest.schema_fields)
      addBranches(field, {field.field->name(), Branch::Shape::Scalar});
    if (pairs == nullptr || !pairs->Contains(metadataKey)) return;
    metadata = io::Metadata::fromJson(*pairs->Get(metadataKey), branches, events);
    // Only other writers add this key. They keep the totals of the first file that they join, and
    // the number of events cannot show that the rest were skims without any.
    if (const auto stored = metadata.storedSample();
        pairs->Contains("ARROW:schema") && stored && stored->isSkim(events))
      metadata.sample.reset();
  }

  io::ChunkFinder chunksOf(int branch) const override {
    return [this, branch, group = std::shared_ptr<OpenGroup>()](std::int64_t event) mutable {
      const int index = groupOf(event);
      const bool follows = group != nullptr && group->index == index;
      if (!follows) group = planGroup(branch, index);
      const std::int64_t first = event - (event - group->first) % group->step;
      const std::int64_t end = std::min(first + group->step, groupEnds_[index]);
      return io::Chunk{
          first, end, [=, this](io::Values& values) { unpack(branch, *group, first, end, values); },
          follows};
    };
  }

  void addExtents(int branch, std::int64_t first, std::int64_t end,
                  std::vector<io::Extent>& extents) const override {
    for (int group = groupOf(first), last = groupOf(end - 1); group <= last; ++group) {
      const auto column = reader_->metadata()->RowGroup(group)->ColumnChunk(leaves_[branch].column);
      const bool hasDictionary =
          column->has_dictionary_page() && column->dictionary_page_offset() > 0;
      extents.push_back({std::min(column->data_page_offset(),
                                  hasDictionary ? column->dictionary_page_offset() : INT64_MAX),
                         column->total_compressed_size()});
    }
  }

 private:
  struct Leaf {
    int column = 0;
    Levels levels{};
  };
  /// One column of a row group, which can only be read from its start.
  struct OpenGroup {
    int index;
    std::int64_t first;
    std::int64_t step;  ///< The events of a chunk.
    std::unique_ptr<ColumnCursor> cursor{};
  };

  int groupOf(std::int64_t event) const {
    return static_cast<int>(std::ranges::upper_bound(groupEnds_, event) - groupEnds_.begin());
  }

  /// `branch` has what the fields round this one have shown.
  void addBranches(const parquet::arrow::SchemaField& field, Branch branch) {
    using enum Branch::Shape;
    const arrow::DataType& type = storedTypeOf(*field.field);
    const std::optional<ColumnType> number = columnTypeOf(type);
    if (type.id() == arrow::Type::STRUCT) {
      for (const parquet::arrow::SchemaField& member : field.children) {
        Branch own = branch;
        own.name += "." + member.field->name();
        addBranches(member, own);
      }
    } else if (arrow::is_list(type.id()) && branch.isScalar()) {
      const auto* fixed = dynamic_cast<const arrow::FixedSizeListType*>(&type);
      branch.shape = fixed != nullptr ? Fixed : Jagged;
      branch.length = fixed != nullptr ? fixed->list_size() : 1;
      // Two fields may have one name in the file.
      for (branch.counter = branch.name; !lists_.insert(branch.counter).second;)
        branch.counter += '_';
      addBranches(field.children.at(0), branch);
    } else if (number && field.is_leaf()) {
      branch.type = *number;
      branches.push_back(branch);
      const auto& levels = field.level_info;
      leaves_.push_back(
          {field.column_index,
           {levels.def_level, static_cast<std::int16_t>(levels.repeated_ancestor_def_level - 1)}});
    } else {
      branches.push_back(
          {.name = branch.name,
           .shape = !holdsNumbers(field)                   ? Other
                    : field.is_leaf() && branch.isScalar() ? Scalar
                                                           : Jagged,
           .otherType = branch.isScalar() ? type.ToString() : "list<" + type.ToString() + ">"});
      leaves_.emplace_back();
    }
  }

  std::shared_ptr<OpenGroup> planGroup(int branch, int index) const {
    const std::int64_t first = index > 0 ? groupEnds_[index - 1] : 0;
    const std::int64_t values =
        reader_->metadata()->RowGroup(index)->ColumnChunk(leaves_[branch].column)->num_values();
    const std::int64_t events = groupEnds_[index] - first;
    const std::int64_t chunks =
        1 + std::max(values, events) / (io::Chunk::usualBytes / std::int64_t{sizeof(double)});
    return std::make_shared<OpenGroup>(index, first, (events - 1) / chunks + 1);
  }

  void unpack(int branch, OpenGroup& group, std::int64_t first, std::int64_t end,
              io::Values& values) const {
    if (group.cursor == nullptr) {
      const Leaf& leaf = leaves_[branch];
      group.cursor =
          makeCursor(branches[branch].type, reader_->RowGroup(group.index)->Column(leaf.column),
                     leaf.levels, group.first);
      for (std::int64_t at = group.first; at < first; at += group.step)
        group.cursor->read(group.step, values);
    }
    group.cursor->read(end - first, values);
    if (end == groupEnds_[group.index]) group.cursor.reset();
  }

  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::vector<std::int64_t> groupEnds_;
  std::vector<Leaf> leaves_;  ///< By branch.
  std::set<std::string> lists_;
};

}  // namespace

std::shared_ptr<const io::File> openFile(const io::Address& address) {
  return std::make_shared<ParquetFile>(address);
}

}  // namespace convoy::parquet_format
