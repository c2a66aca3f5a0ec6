#pragma once

#include <cstring>
#include <fmt/format.h>
#include <parquet/column_reader.h>

#include "io/tables/chunked_file.hpp"

namespace convoy::parquet_format {

/// Parquet marks each value, empty list and null with a *definition level*, and the start of an
/// event with a *repetition level* of 0.
struct Levels {
  std::int16_t ofValue;
  std::int16_t ofEmptyList;  ///< -1 for a scalar.
};

/// Reads a column of one row group from its start, a number of events at a time.
class ColumnCursor {
 public:
  virtual ~ColumnCursor() = default;
  virtual void read(std::int64_t events, io::Values& values) = 0;
};

/// `Physical` is Parquet's type, which for a narrow integer is wider than the column's `T`.
template <class Physical, class T>
class TypedCursor final : public ColumnCursor {
 public:
  /// `first` is the row group's first event, for messages.
  TypedCursor(std::shared_ptr<parquet::ColumnReader> reader, Levels levels, std::int64_t first)
      : reader_(std::move(reader)), levels_(levels), position_(first) {}

  void read(std::int64_t events, io::Values& values) override {
    values.offsets.clear();
    values.bytes.clear();
    const std::int64_t end = position_ + events;
    levels_.ofEmptyList < 0 ? readScalars(end, values) : readLists(end, values);
    if (position_ < end)
      throw Error(fmt::format("it ends before the event at position {}", position_));
  }

 private:
  using Stored = typename Physical::c_type;
  static constexpr std::int64_t bufferSize = 4096;

  /// Returns false at the end of the column.
  bool refill() {
    if (level_ < levelCount_) return true;
    std::int64_t values = 0;
    level_ = value_ = levelCount_ = 0;
    // The library gives nothing for an empty page, just as at the end, and pyarrow writes such
    // pages.
    constexpr int mostEmptyPages = 100;
    for (int tries = 0; levelCount_ == 0 && tries < mostEmptyPages; ++tries) {
      levelCount_ = static_cast<parquet::TypedColumnReader<Physical>&>(*reader_).ReadBatch(
          bufferSize, definitions_.data(), repetitions_.data(), stored_.data(), &values);
    }
    if constexpr (std::is_floating_point_v<T>) values = makeNullsNan(values);
    hasGaps_ = values < levelCount_;
    return levelCount_ > 0;
  }

  /// pandas writes a NaN as a null. This gives each null that stands for a number that value again,
  /// among the `values` in the buffer, and returns how many there are then.
  std::int64_t makeNullsNan(std::int64_t values) {
    if (values == levelCount_) return values;
    const auto levels = std::span(definitions_).first(levelCount_);
    const auto isNumber = [this](std::int16_t level) { return level > levels_.ofEmptyList; };
    const std::int64_t all = std::ranges::count_if(levels, isNumber);
    for (std::int64_t to = all, at = levelCount_ - 1; to > values; --at) {
      if (!isNumber(levels[at])) continue;
      const bool isNull = std::exchange(levels[at], levels_.ofValue) != levels_.ofValue;
      stored_[--to] = isNull ? std::numeric_limits<T>::quiet_NaN() : stored_[--values];
    }
    return all;
  }

  void copyValues(std::int64_t count, io::Values& values) {
    const Stored* from = stored_.data() + std::exchange(value_, value_ + count);
    if constexpr (sizeof(T) == sizeof(Stored)) {
      const auto bytes = std::as_bytes(std::span(from, count));
      values.bytes.insert(values.bytes.end(), bytes.begin(), bytes.end());
    } else {
      values.bytes.resize(values.bytes.size() + count * sizeof(T));
      std::byte* to = values.bytes.data() + values.bytes.size() - count * sizeof(T);
      for (std::int64_t i = 0; i < count; ++i) {
        const auto narrow = static_cast<T>(from[i]);
        std::memcpy(to + i * sizeof(T), &narrow, sizeof(T));
      }
    }
  }

  [[noreturn]] static void refuseNull(std::int64_t position) {
    throw Error(fmt::format(
        "the event at position {} has a null, which Convoy reads only as a float's NaN", position));
  }

  void readScalars(std::int64_t end, io::Values& values) {
    while (position_ < end && refill()) {
      const std::int64_t count = std::min(end - position_, levelCount_ - level_);
      for (std::int64_t i = 0; hasGaps_ && i < count; ++i) {
        if (definitions_[level_ + i] != levels_.ofValue) refuseNull(position_ + i);
      }
      copyValues(count, values);
      level_ += count;
      position_ += count;
    }
  }

  void readLists(std::int64_t end, io::Values& values) {
    std::vector<std::int64_t>& offsets = values.offsets;
    const std::int64_t first = position_;
    offsets.resize(end - first + 1);
    std::int64_t rows = 0;
    while (refill()) {
      if (position_ == first && repetitions_[level_] != 0)
        throw Error("a row group begins inside a list");
      const std::int64_t more = scanLevels(rows, std::span(offsets).subspan(position_ - first));
      rows += more;
      io::checkListLength(rows - offsets[position_ - first - 1]);
      copyValues(more, values);
      if (level_ < levelCount_) break;
    }
    offsets.back() = rows;
  }

  /// Goes through the buffer, and returns the number of values that it has passed. The events that
  /// begin there get their `offsets`, after `rowsBefore`. It stops at the event of the last offset.
  ///
  /// The CPU could not predict where a list ends, so no branch depends on that.
  std::int64_t scanLevels(std::int64_t rowsBefore, std::span<std::int64_t> offsets) {
    const auto [ofValue, ofEmptyList] = levels_;
    std::int64_t rows = rowsBefore, level = level_, events = 0;
    for (const std::int64_t levels = levelCount_; level < levels; ++level) {
      offsets[events] = rows;
      const std::int64_t begun = events + (repetitions_[level] == 0 ? 1 : 0);
      if (begun == std::ssize(offsets)) break;
      events = begun;
      const int isValue = definitions_[level] == ofValue ? 1 : 0;
      const int isEmpty = definitions_[level] == ofEmptyList ? 1 : 0;
      if (isValue + isEmpty == 0) refuseNull(position_ + events - 1);
      rows += isValue;
    }
    level_ = level;
    position_ += events;
    return rows - rowsBefore;
  }

  std::shared_ptr<parquet::ColumnReader> reader_;
  Levels levels_;
  std::int64_t position_;  ///< Of the next event, in the file.
  std::array<std::int16_t, bufferSize> definitions_{}, repetitions_{};
  std::array<Stored, bufferSize> stored_{};
  std::int64_t levelCount_ = 0, level_ = 0, value_ = 0;  ///< In the buffers.
  bool hasGaps_ = false;  ///< Not every level in the buffers has a value.
};

inline std::unique_ptr<ColumnCursor> makeCursor(
    ColumnType type, const std::shared_ptr<parquet::ColumnReader>& reader, Levels levels,
    std::int64_t first) {
  return visit(type, [&]<class T>(T) -> std::unique_ptr<ColumnCursor> {
    using Integer = std::conditional_t<sizeof(T) == 8, parquet::Int64Type, parquet::Int32Type>;
    using Real = std::conditional_t<sizeof(T) == 8, parquet::DoubleType, parquet::FloatType>;
    using Physical = std::conditional_t<std::is_same_v<T, bool>, parquet::BooleanType,
                                        std::conditional_t<std::is_integral_v<T>, Integer, Real>>;
    if (reader->type() != Physical::type_num)
      throw Error("its values are not stored as its type says");
    return std::make_unique<TypedCursor<Physical, T>>(reader, levels, first);
  });
}

}  // namespace convoy::parquet_format
