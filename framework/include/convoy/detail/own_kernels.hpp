/// The kernels that the framework itself launches. They are in a header because each device
/// compiles its own.
#pragma once

#include <limits>
#include <tuple>

#include <convoy/detail/launch.hpp>

namespace convoy::detail {

/// Where one column lies in two tables.
struct ColumnCopy {
  static constexpr int absent = -1;

  ColumnPlace from;  ///< If its offset is `absent`, the column is filled with zeros.
  ColumnPlace to;
  const AlarmCause* misfit;  ///< Is raised for a value that the new type cannot hold.
};

struct ColumnMap {
  const ColumnCopy* columns;
  int count;
  // Both are by event, and are needed only if a column changes its type.
  const AlarmCause** alarms = nullptr;
  MaskWord* mask = nullptr;
};

/// The copy for tables that are scattered, change their columns, or have a size that only the
/// device knows. It can reach into pinned memory, so a batch is still moved in one operation.
struct TableCopy {
  TableRef from, to;
  const ColumnMap* map;
  int* rows;  ///< Unless null, gets the number of rows if there are any.
  int event = 0;
};

/// Converts a float to a double, or an integer to any type. Returns whether the value is unchanged.
CONVOY_KERNEL bool convertValue(const ColumnCopy& column, const std::byte* from, std::byte* to) {
  if (column.from.type == ColumnType::Float) {
    *reinterpret_cast<double*>(to) = *reinterpret_cast<const float*>(from);
    return true;
  }
  bool negative = false;
  const std::uint64_t bits = visit(column.from.type, [&]<class T>(T) {
    const T value = *reinterpret_cast<const T*>(from);
    if constexpr (std::is_signed_v<T>) negative = value < 0;
    return static_cast<std::uint64_t>(value);
  });
  const std::uint64_t magnitude = negative ? 0 - bits : bits;
  return visit(column.to.type, [&]<class T>(T) {
    constexpr int digits = std::numeric_limits<T>::digits;
    if constexpr (std::is_floating_point_v<T>) {
      *reinterpret_cast<T*>(to) = negative ? -static_cast<T>(magnitude) : static_cast<T>(magnitude);
      return magnitude == 0 || magnitude / (magnitude & (0 - magnitude)) >> digits == 0;
    } else {
      *reinterpret_cast<T*>(to) = static_cast<T>(bits);
      if (negative && !std::is_signed_v<T>) return false;
      return (negative ? magnitude - 1 : magnitude) >> (digits - 1) <= 1;
    }
  });
}

template <class Word>
CONVOY_KERNEL void copyWord(const std::byte* from, std::byte* to) {
  *reinterpret_cast<Word*>(to) = from != nullptr ? *reinterpret_cast<const Word*>(from) : Word{};
}

CONVOY_KERNEL void copyRow(int row, TableCopy copy) {
  if (row == 0 && copy.rows != nullptr)
    *copy.rows = rowCount(copy.from.counter, copy.from.capacity);
  copy.from.first += row;
  copy.to.first += row;
  for (int index = 0; index < copy.map->count; ++index) {
    const ColumnCopy column = copy.map->columns[index];
    const int width = widthOf(column.to.type);
    const std::byte* from =
        column.from.offset != ColumnCopy::absent ? copy.from.column(column.from) : nullptr;
    std::byte* to = copy.to.column(column.to);
    if (column.from.type != column.to.type) {
      if (!convertValue(column, from, to))
        Alarm{copy.map->alarms + copy.event, column.misfit, copy.map->mask + copy.event}.raise();
    } else if (width == 8) {
      copyWord<std::uint64_t>(from, to);
    } else if (width == 4) {
      copyWord<std::uint32_t>(from, to);
    } else if (width == 2) {
      copyWord<std::uint16_t>(from, to);
    } else {
      copyWord<std::uint8_t>(from, to);
    }
  }
}

/// Joins the tables of some events into one. It is a single entry for them all, since an entry for
/// each event would be larger than a table of a few rows.
struct Gather {
  const TableRef* from;  ///< Of each.
  const std::int64_t* offsets;
  int count;
  TableRef to;
  const ColumnMap* map;
};

CONVOY_KERNEL void gatherRow(int row, Gather gather) {
  const int place = eventOfRow(row, gather.offsets, gather.count);
  gather.to.first = static_cast<int>(gather.offsets[place]);
  copyRow(row - gather.to.first, {gather.from[place], gather.to, gather.map, nullptr});
}

struct CountFetch {
  const Counter* const* counters;  ///< By event. Some are null.
  int* rows;
};

CONVOY_KERNEL void fetchCount(int event, CountFetch fetch) {
  fetch.rows[event] = rowCount(fetch.counters[event], std::numeric_limits<int>::max());
}

struct MaskMerge {
  MaskWord* from;
  MaskWord* to;
};

CONVOY_KERNEL void mergeMasks(int event, MaskMerge merge) {
  if (isMasked(merge.from[event])) maskEvent(merge.to[event]);
}

struct Bytes {
  std::byte* data;
};

CONVOY_KERNEL void zeroByte(int index, Bytes bytes) { bytes.data[index] = {}; }

template <class T>
using OneArgument = Arguments<Argument<T, T>>;

/// The kernel that takes a `T`.
template <class T>
struct OwnKernel {
  const KernelInfo* info = nullptr;
};
using OwnKernels = std::tuple<OwnKernel<TableCopy>, OwnKernel<Gather>, OwnKernel<CountFetch>,
                              OwnKernel<MaskMerge>, OwnKernel<Bytes>>;

/// Hidden, so that the CUDA plugin gets its own, with device code.
[[gnu::visibility("hidden")]] inline OwnKernels ownKernels() {
  return {{&kernelInfo<copyRow, OneArgument<TableCopy>>()},
          {&kernelInfo<gatherRow, OneArgument<Gather>>()},
          {&kernelInfo<fetchCount, OneArgument<CountFetch>>()},
          {&kernelInfo<mergeMasks, OneArgument<MaskMerge>>()},
          {&kernelInfo<zeroByte, OneArgument<Bytes>>()}};
}

}  // namespace convoy::detail
