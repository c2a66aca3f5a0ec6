#pragma once

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <convoy/schema.hpp>

namespace convoy::parquet_format {

inline std::shared_ptr<arrow::DataType> arrowTypeOf(ColumnType type) {
  return visit(type, []<class T>(T) { return arrow::CTypeTraits<T>::type_singleton(); });
}

/// Not set if no column holds such values.
inline std::optional<ColumnType> columnTypeOf(const arrow::DataType& stored) {
  for (int type = 0; type <= static_cast<int>(ColumnType::Double); ++type) {
    if (arrowTypeOf(static_cast<ColumnType>(type))->id() == stored.id())
      return static_cast<ColumnType>(type);
  }
  return std::nullopt;
}

}  // namespace convoy::parquet_format
