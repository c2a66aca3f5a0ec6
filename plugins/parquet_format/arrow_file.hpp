#pragma once

#include <algorithm>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include "io/bytes/bytes.hpp"

namespace convoy::parquet_format {

/// A file's bytes as Arrow wants them. Parquet's reader uses only `ReadAt`, from any thread, and
/// lets an `Error` pass.
class ArrowFile final : public arrow::io::RandomAccessFile {
 public:
  explicit ArrowFile(std::shared_ptr<const io::Bytes> bytes) : bytes_(std::move(bytes)) {}

  arrow::Result<std::int64_t> GetSize() override { return bytes_->size(); }

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t count, void* out) override {
    count = countWithin(offset, count);
    bytes_->read(offset, std::span(static_cast<std::byte*>(out), count));
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t offset,
                                                       std::int64_t count) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateBuffer(countWithin(offset, count)));
    ARROW_RETURN_NOT_OK(ReadAt(offset, buffer->size(), buffer->mutable_data()));
    return std::shared_ptr<arrow::Buffer>(std::move(buffer));
  }

  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }
  arrow::Status Seek(std::int64_t /*position*/) override { return noPosition(); }
  arrow::Result<std::int64_t> Tell() const override { return noPosition(); }
  arrow::Result<std::int64_t> Read(std::int64_t /*count*/, void* /*out*/) override {
    return noPosition();
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t /*count*/) override {
    return noPosition();
  }

 private:
  static arrow::Status noPosition() {
    return arrow::Status::NotImplemented("the file has no position");
  }

  std::int64_t countWithin(std::int64_t offset, std::int64_t count) const {
    return offset < 0 ? 0 : std::max<std::int64_t>(std::min(count, bytes_->size() - offset), 0);
  }

  std::shared_ptr<const io::Bytes> bytes_;
};

}  // namespace convoy::parquet_format
