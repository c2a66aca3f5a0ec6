#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/util/bitmap_builders.h>
#include <arrow/util/key_value_metadata.h>
#include <arrow/util/thread_pool.h>
#include <parquet/arrow/writer.h>

#include "io/tables/cluster_writer.hpp"
#include "parquet_format/arrow_types.hpp"
#include "parquet_format/parquet_file.hpp"

namespace convoy::parquet_format {

namespace {

std::shared_ptr<parquet::WriterProperties> propertiesFor(const std::string& compression) {
  using arrow::Compression;
  const std::map<std::string, Compression::type> codecs{{"auto", Compression::ZSTD},
                                                        {"zstd", Compression::ZSTD},
                                                        {"lz4", Compression::LZ4},
                                                        {"gzip", Compression::GZIP},
                                                        {"none", Compression::UNCOMPRESSED}};
  // Measured values hardly ever repeat, so a dictionary would only cost time.
  return parquet::WriterProperties::Builder()
      .compression(codecs.at(compression))
      ->disable_dictionary()
      ->enable_page_checksum()
      ->max_row_group_length(INT64_MAX)
      ->build();
}

/// It does not copy the values, unless they are bools, which Arrow keeps as bits.
std::shared_ptr<arrow::Array> arrayOf(ColumnType type, const io::Values& values) {
  std::shared_ptr<arrow::Buffer> data = arrow::Buffer::Wrap(values.bytes);
  const std::int64_t size = data->size() / widthOf(type);
  if (type == ColumnType::Bool) {
    PARQUET_ASSIGN_OR_THROW(data,
                            arrow::internal::BytesToBits({data->data(), values.bytes.size()}));
  }
  return arrow::MakeArray(arrow::ArrayData::Make(arrowTypeOf(type), size, {nullptr, data}, 0));
}

class ParquetFileWriter final : public io::ClusterWriter {
 public:
  ParquetFileWriter(const std::string& path, std::vector<io::Branch> branches,
                    const std::string& compression, int threads)
      : ClusterWriter(path, branches), branches_(std::move(branches)) {
    arrow::FieldVector fields;
    for (const io::Branch& branch : branches_) {
      auto type = arrowTypeOf(branch.type);
      if (!branch.counter.empty()) type = arrow::large_list(arrow::field("item", type, false));
      fields.push_back(arrow::field(branch.name, type, false));
    }
    schema_ = arrow::schema(fields);
    // Arrow waits for its tasks, and so cannot be given the job's workers, who may all be busy.
    PARQUET_ASSIGN_OR_THROW(pool_, arrow::internal::ThreadPool::Make(threads));
    const auto inParallel = parquet::ArrowWriterProperties::Builder()
                                .set_use_threads(threads > 1)
                                ->set_executor(pool_.get())
                                ->build();
    PARQUET_ASSIGN_OR_THROW(output_, arrow::io::FileOutputStream::Open(path));
    PARQUET_ASSIGN_OR_THROW(
        writer_, parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), output_,
                                                  propertiesFor(compression), inParallel));
  }

 private:
  void writeCluster(std::int64_t events, std::span<const io::Values> values) override {
    arrow::ArrayVector columns;
    for (int index = 0; index < std::ssize(values); ++index) {
      columns.push_back(arrayOf(branches_[index].type, values[index]));
      if (branches_[index].counter.empty()) continue;
      columns.back() = std::make_shared<arrow::LargeListArray>(
          schema_->field(index)->type(), events, arrow::Buffer::Wrap(values[index].offsets),
          columns.back());
    }
    PARQUET_THROW_NOT_OK(writer_->NewBufferedRowGroup());
    PARQUET_THROW_NOT_OK(
        writer_->WriteRecordBatch(*arrow::RecordBatch::Make(schema_, events, columns)));
  }

  void closeFile(const std::string& metadata) override {
    PARQUET_THROW_NOT_OK(
        writer_->AddKeyValueMetadata(arrow::key_value_metadata({metadataKey}, {metadata})));
    PARQUET_THROW_NOT_OK(writer_->Close());
    PARQUET_THROW_NOT_OK(output_->Close());
  }

  std::vector<io::Branch> branches_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::internal::ThreadPool> pool_;
  std::shared_ptr<arrow::io::FileOutputStream> output_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

}  // namespace

std::unique_ptr<io::FileWriter> createFile(const std::string& path,
                                           const std::vector<io::Branch>& branches,
                                           const io::Metadata& metadata, WorkerPool* workers) {
  return std::make_unique<ParquetFileWriter>(path, branches, metadata.compression,
                                             workers != nullptr ? workers->threads() : 1);
}

}  // namespace convoy::parquet_format
