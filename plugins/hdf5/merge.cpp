#include "hdf5/merge.hpp"

#include "hdf5/file_reader.hpp"
#include "hdf5/file_writer.hpp"
#include "io/tables/provenance.hpp"

namespace convoy::hdf5 {

namespace {

/// Copies events in blocks of a few megabytes, whatever their size.
class EventCopier {
 public:
  EventCopier(const std::vector<StoredTable>& tables, FileWriter& writer)
      : tables_(tables), writer_(writer), offsets_(tables.size()), rows_(tables.size()) {
    events_.tables.resize(tables.size());
  }

  void copy(const FileReader& reader) {
    for (std::int64_t first = 0; first < reader.size(); first += offsetsAhead) {
      const std::int64_t count = std::min(offsetsAhead, reader.size() - first);
      for (std::size_t table = 0; table < tables_.size(); ++table) {
        offsets_[table].resize(count + 1);
        reader.readOffsets(table, first, offsets_[table]);
      }
      for (std::int64_t from = 0, to = 0; from < count; from = to) {
        for (std::int64_t bytes = 0; to < count && bytes < blockBytes; ++to)
          bytes += bytesOfEvent(to);
        events_.headers.resize(to - from);
        reader.readHeaders(first + from, to - from, events_.headers, 0);
        for (std::size_t table = 0; table < tables_.size(); ++table)
          readTable(reader, table, std::span(offsets_[table]).subspan(from, to - from + 1));
        writer_.append(events_);
      }
    }
  }

 private:
  static constexpr std::int64_t offsetsAhead = 16384;
  static constexpr std::int64_t blockBytes = 4 << 20;

  std::int64_t bytesOfEvent(std::int64_t event) const {
    std::int64_t bytes = 0;
    for (std::size_t table = 0; table < tables_.size(); ++table)
      bytes +=
          (offsets_[table][event + 1] - offsets_[table][event]) * tables_[table].schema.rowBytes();
    return bytes;
  }

  void readTable(const FileReader& reader, std::size_t table,
                 std::span<const std::int64_t> offsets) {
    const Schema& schema = tables_[table].schema;
    const std::int64_t rows = offsets.back() - offsets.front();
    rows_[table].resize(rows * schema.rowBytes());
    std::vector<void*> columns(schema.columns().size());
    for (int column = 0; column < std::ssize(columns); ++column)
      columns[column] = rows_[table].data() + rows * schema.offset(column);
    reader.readRows(table, offsets.front(), rows, columns);
    events_.tables[table] = {offsets, {columns.begin(), columns.end()}};
  }

  const std::vector<StoredTable>& tables_;
  FileWriter& writer_;
  std::vector<std::vector<std::int64_t>> offsets_;  ///< Of each table, as the input has them.
  std::vector<std::vector<std::byte>> rows_;        ///< Of each table, a column after another.
  Events events_;
};

int compressionOf(const std::string& path, const std::vector<StoredTable>& tables) {
  FileReader reader(path);
  reader.select(tables, path);
  return reader.compression();
}

std::string checkedShards(const MergeRequest& request) {
  io::Provenance jobs(request.warn);
  for (const std::string& input : request.inputs) {
    const Description description = FileReader(input).describe();
    jobs.add(input, description.config, description.shards);
  }
  jobs.checkShards();
  return jobs.shards();
}

}  // namespace

void mergeFiles(const MergeRequest& request) {
  const std::vector<std::string>& inputs = request.inputs;
  Description description = FileReader(inputs[0]).describe();
  if (!request.ofOneJob) description.shards = checkedShards(request);
  FileWriter writer(request.output, description, compressionOf(inputs[0], description.tables),
                    nullptr);
  EventCopier copier(description.tables, writer);
  io::SampleOfFiles sample;
  for (const std::string& input : inputs) {
    FileReader reader(input);
    reader.checkHasNoMore(description.tables, inputs[0]);
    reader.select(description.tables, inputs[0]);
    copier.copy(reader);
    reader.checkUnchanged();
    sample.add(reader.sample(), 0, reader.size(), reader.size());
  }
  writer.close(sample.totals(writer.totals()));
}

}  // namespace convoy::hdf5
