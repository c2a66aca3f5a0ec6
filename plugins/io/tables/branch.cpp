#include "io/tables/branch.hpp"

#include <fmt/format.h>

#include <convoy/error.hpp>

namespace convoy::io {

bool Branch::hasLengthsOf(const Branch& other) const {
  if (shape != other.shape) return false;
  if (shape != Shape::Jagged) return length == other.length;
  return this == &other || (!counter.empty() && counter == other.counter);
}

std::string Branch::describeType() const {
  if (!isReadable()) return otherType;
  return fmt::format("{}{}", isScalar() ? "" : "a list of ", typeName(type));
}

std::string Branch::whyUnreadable() const {
  return fmt::format("branch '{}' has the type {}, which Convoy cannot read", name, otherType);
}

BranchIndex::BranchIndex(std::span<const Branch> branches) {
  for (const Branch& branch : branches) byName_.emplace(branch.name, &branch);
}

const Branch* BranchIndex::find(const std::string& name) const {
  const auto found = byName_.find(name);
  return found != byName_.end() ? found->second : nullptr;
}

const Branch& BranchIndex::readable(const std::string& name) const {
  const Branch* branch = find(name);
  if (branch == nullptr)
    throw Error(fmt::format("there is no branch '{}'; 'convoy inspect' lists them", name));
  if (!branch->isReadable()) throw Error(branch->whyUnreadable());
  return *branch;
}

}  // namespace convoy::io
