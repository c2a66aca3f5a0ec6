/// Tables: products made of named columns, which can cross to a device and into files.
#pragma once

#include <iosfwd>

#include <convoy/detail/table_layout.hpp>

/// Declares a table type from its columns, each `(type, name)` or `(type, name, notes...)`:
///
///     CONVOY_TABLE(Hits, (int, channel), (float, energy, .unit = "GeV"));
///
/// `Hits::ConstView` and `Hits::View` hold a pointer to each column, by its name, and have
/// `size()`, `capacity()` and `load(i)`; `View` has `store(i, row)` too. `Hits::AppendView` adds
/// `append()` and `resize(n)`. `Hits::Row` is a plain struct of one row, which a stream or a failed
/// test prints by column. A column holds numbers, enums, or an `std::array` of either.
#define CONVOY_TABLE(Name, ...)                                                                \
  struct Name {                                                                                \
    CONVOY_DETAIL_EACH(CONVOY_DETAIL_CHECK, __VA_ARGS__)                                       \
    struct Row {                                                                               \
      CONVOY_DETAIL_EACH(CONVOY_DETAIL_VALUE, __VA_ARGS__)                                     \
      bool operator==(const Row&) const = default;                                             \
      template <class ConvoyTraits>                                                            \
      friend auto& operator<<(::std::basic_ostream<char, ConvoyTraits>& convoyStream,          \
                              const Row& convoyValues) {                                       \
        return convoyStream << ::convoy::detail::formatRow(                                    \
                   Name::schema(), {CONVOY_DETAIL_EACH(CONVOY_DETAIL_ADDRESS, __VA_ARGS__)});  \
      }                                                                                        \
    };                                                                                         \
    struct ConstView : ::convoy::detail::Rows {                                                \
      using Table = Name;                                                                      \
      CONVOY_DETAIL_EACH(CONVOY_DETAIL_CONST_POINTER, __VA_ARGS__)                             \
      CONVOY_KERNEL Row load(int convoyRow) const {                                            \
        return {CONVOY_DETAIL_EACH(CONVOY_DETAIL_LOAD, __VA_ARGS__)};                          \
      }                                                                                        \
    };                                                                                         \
    struct View : ::convoy::detail::Rows {                                                     \
      using Table = Name;                                                                      \
      CONVOY_DETAIL_EACH(CONVOY_DETAIL_POINTER, __VA_ARGS__)                                   \
      CONVOY_KERNEL operator ConstView() const { return convoyView<ConstView>(convoyRef); }    \
      CONVOY_KERNEL Row load(int convoyRow) const { return ConstView(*this).load(convoyRow); } \
      CONVOY_KERNEL void store(int convoyRow, const Row& convoyValues) const {                 \
        CONVOY_DETAIL_EACH(CONVOY_DETAIL_STORE, __VA_ARGS__)                                   \
      }                                                                                        \
    };                                                                                         \
    using AppendView = ::convoy::detail::Appendable<View>;                                     \
                                                                                               \
    static const ::convoy::Schema& schema() {                                                  \
      static const auto columns = ::convoy::Schema::convoyDeclare(                             \
          #Name, {CONVOY_DETAIL_EACH(CONVOY_DETAIL_COLUMN, __VA_ARGS__)},                      \
          {CONVOY_DETAIL_EACH(CONVOY_DETAIL_LENGTH, __VA_ARGS__)});                            \
      return columns;                                                                          \
    }                                                                                          \
    CONVOY_KERNEL static ::convoy::detail::Widths convoyWidths() {                             \
      return ::convoy::detail::Widths {}                                                       \
      CONVOY_DETAIL_EACH(CONVOY_DETAIL_WIDTH, __VA_ARGS__);                                    \
    }                                                                                          \
    template <class V>                                                                         \
    CONVOY_KERNEL static V convoyView(const ::convoy::detail::TableRef& table) {               \
      if constexpr (::std::is_same_v<V, AppendView>) {                                         \
        return V{convoyView<View>(table)};                                                     \
      } else {                                                                                 \
        ::convoy::detail::ColumnOffsets offsets(convoyWidths());                               \
        return V{{table.copy()}, CONVOY_DETAIL_EACH(CONVOY_DETAIL_CARVE, __VA_ARGS__)};        \
      }                                                                                        \
    }                                                                                          \
  }

namespace convoy {

/// A type declared by `CONVOY_TABLE`.
template <class T>
concept Table = requires { T::convoyWidths(); };

namespace detail {

template <class Void>
class AnyView {
 public:
  AnyView(const TableRef& table, const Schema& schema) : table_(table), schema_(&schema) {}

  int size() const { return rowCount(table_.counter, table_.capacity); }
  const Schema& schema() const { return *schema_; }

  /// The values of a column, whose type is `schema().columns()[column].type`.
  Void* data(int column) const { return table_.column(schema_->convoyPlace(column)); }

  /// Calls `visitor` with a pointer of the right type to the column's values.
  template <class Visitor>
  decltype(auto) visit(int column, const Visitor& visitor) const {
    return convoy::visit(schema_->columns()[column].type, [&]<class T>(T) {
      return visitor(
          static_cast<std::conditional_t<std::is_const_v<Void>, const T, T>*>(data(column)));
    });
  }

 private:
  TableRef table_;
  const Schema* schema_;
};

}  // namespace detail

/// Stands for a table whose type is known only from the config.
struct AnyTable {
  using ConstView = detail::AnyView<const void>;
  using View = detail::AnyView<void>;
};

}  // namespace convoy
