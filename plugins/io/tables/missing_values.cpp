#include "io/tables/missing_values.hpp"

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/format.h>
#include <fnmatch.h>

#include "io/tables/conversion.hpp"

namespace convoy::io {

namespace {

bool fitsFloat(double value) {
  const auto narrow = static_cast<float>(value);
  return narrow == value || fmt::format("{}", narrow) == fmt::format("{}", value);
}

}  // namespace

MissingValues::MissingValues(const std::map<std::string, std::string>& given) {
  using boost::conversion::try_lexical_convert;
  for (const auto& [pattern, text] : given) {
    if (text == "true" || text == "false") {
      values_[pattern] = text == "true";
    } else if (std::int64_t integer = 0; try_lexical_convert(text, integer)) {
      values_[pattern] = integer;
    } else if (double real = 0; try_lexical_convert(text, real)) {
      values_[pattern] = real;
    } else {
      throw Error(fmt::format("'{}' must be true, false or a number, not '{}'", pattern, text));
    }
  }
}

const MissingValues::Value* MissingValues::find(const std::string& branch) const {
  const std::pair<const std::string, Value>* best = nullptr;
  for (const auto& entry : values_) {
    if (entry.first == branch) return &entry.second;
    if (fnmatch(entry.first.c_str(), branch.c_str(), 0) == 0 &&
        (best == nullptr || entry.first.size() > best->first.size()))
      best = &entry;
  }
  return best != nullptr ? &best->second : nullptr;
}

std::optional<MissingValues::Constant> MissingValues::valueOf(const Branch& branch) const {
  const Value* value = find(branch.name);
  if (value == nullptr) return std::nullopt;
  alignas(double) Constant constant{};
  std::visit(
      [&]<class T>(T given) {
        if (!convert(columnTypeOf<T>(), &given, 1, branch.type, constant.data())) return;
        throw Error(
            fmt::format("'missing' gives branch '{}' the value {}, which its type {} cannot hold",
                        branch.name, given, typeName(branch.type)));
      },
      *value);
  return constant;
}

std::optional<std::int64_t> MissingValues::rowsOf(const std::string& table) const {
  const auto found = values_.find("n" + table);
  const auto* rows = found != values_.end() ? std::get_if<std::int64_t>(&found->second) : nullptr;
  return rows != nullptr ? std::optional(*rows) : std::nullopt;
}

std::vector<Branch> MissingValues::namedBranches(bool prefersFloat) const {
  std::vector<Branch> named;
  for (const auto& [pattern, value] : values_) {
    if (pattern.find_first_of("*?[") != std::string::npos) continue;
    named.push_back({pattern, Branch::Shape::Scalar,
                     std::visit([]<class T>(T) { return columnTypeOf<T>(); }, value)});
    if (const auto* real = std::get_if<double>(&value);
        prefersFloat && real != nullptr && fitsFloat(*real))
      named.back().type = ColumnType::Float;
  }
  return named;
}

}  // namespace convoy::io
