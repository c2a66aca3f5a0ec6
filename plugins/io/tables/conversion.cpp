#include "io/tables/conversion.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <limits>

namespace convoy::io {

namespace {

template <class To, class From>
bool fits(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return true;
  } else if constexpr (std::is_floating_point_v<From>) {
    return value >= static_cast<From>(Limits::min()) &&
           value < std::ldexp(From{1}, Limits::digits) && value == std::trunc(value);
  } else {
    return std::cmp_greater_equal(+value, +Limits::min()) &&
           std::cmp_less_equal(+value, +Limits::max());
  }
}

bool isReal(ColumnType type) { return type == ColumnType::Float || type == ColumnType::Double; }

}  // namespace

bool mayConvert(ColumnType from, ColumnType to) {
  return isReal(from) ? isReal(to) && widthOf(from) <= widthOf(to) : !isReal(to);
}

std::optional<std::int64_t> convert(ColumnType from, const void* values, std::int64_t count,
                                    ColumnType to, void* converted) {
  return visit(from, [&]<class From>(From) {
    return visit(to, [&]<class To>(To) -> std::optional<std::int64_t> {
      const std::span given(static_cast<const From*>(values), count);
      if (const auto misfit = std::ranges::find_if_not(given, fits<To, From>);
          misfit != given.end())
        return misfit - given.begin();
      std::ranges::transform(given, static_cast<To*>(converted),
                             [](From value) { return static_cast<To>(+value); });
      return std::nullopt;
    });
  });
}

void BranchInStretch::readAs(ColumnType type, std::int64_t from, std::int64_t events,
                             std::int64_t count, void* values) const {
  std::vector<std::byte> stored(type != branch.type ? count * widthOf(branch.type) : 0);
  const Stretch::Target target{place, type != branch.type ? stored.data() : values};
  stretch.readValues({&target, 1}, from, events);
  if (type == branch.type) return;
  const std::optional<std::int64_t> misfit =
      convert(branch.type, stored.data(), count, type, values);
  if (!misfit) return;
  std::vector<std::int64_t> offsets(events + 1);
  stretch.readOffsets(place, from, offsets);
  const std::string value = visit(branch.type, [&]<class T>(T) {
    return fmt::format("{}", +reinterpret_cast<const T*>(stored.data())[*misfit]);
  });
  throw Error(
      fmt::format("cannot read branch '{}' of {}: the event at position {} has the value {}, which "
                  "is not {} {}",
                  branch.name, file.name,
                  from + (std::ranges::upper_bound(offsets, *misfit) - offsets.begin() - 1), value,
                  typeName(type).starts_with('i') ? "an" : "a", typeName(type)));
}

void BranchInStretch::readScalarsAs(ColumnType type, std::int64_t from, std::int64_t events,
                                    void* values) const {
  std::vector<std::int64_t> offsets(branch.isScalar() ? 0 : events + 1);
  if (!offsets.empty()) stretch.readOffsets(place, from, offsets);
  for (std::int64_t event = 0; event + 1 < std::ssize(offsets); ++event) {
    if (offsets[event + 1] == event + 1) continue;
    throw Error(
        fmt::format("cannot read branch '{}' of {}: the event at position {} has {} values, where "
                    "one is needed",
                    branch.name, file.name, from + event, offsets[event + 1] - event));
  }
  readAs(type, from, events, events, values);
}

void BranchInStretch::readElements(int element, std::int64_t from, std::span<double> values) const {
  std::vector<std::int64_t> offsets(values.size() + 1);
  stretch.readOffsets(place, from, offsets);
  std::vector<double> all(offsets.back());
  readAs(ColumnType::Double, from, std::ssize(values), offsets.back(), all.data());
  for (std::int64_t event = 0; event < std::ssize(values); ++event) {
    if (offsets[event] + element >= offsets[event + 1])
      throw Error(fmt::format(
          "cannot read element {} of branch '{}' of {}: the event at position {} has {} values",
          element, branch.name, file.name, from + event, offsets[event + 1] - offsets[event]));
    values[event] = all[offsets[event] + element];
  }
}

}  // namespace convoy::io
