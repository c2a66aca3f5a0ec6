/// What ROOT, Parquet and HDF5 files have in common: a flat list of *branches*, each with a number
/// or a list of numbers for every event.
#pragma once

#include <map>
#include <span>

#include <convoy/schema.hpp>

namespace convoy::io {

struct Branch {
  enum class Shape : std::uint8_t {
    Scalar,
    Fixed,   ///< A list that has the same length in every event.
    Jagged,  ///< A list of any length.
    Other,   ///< It holds no numbers, but text or objects.
  };

  std::string name;  ///< With a dot before the name of a member.
  Shape shape = Shape::Other;
  ColumnType type = ColumnType::Double;
  /// The counter or the collection that gives the lengths of these lists, if there is one. Within a
  /// file, lists with the same name here have the same lengths.
  std::string counter{};
  std::int64_t length = 1;  ///< Of a fixed list.
  std::string otherType{};  ///< What the file calls the type, if it cannot be read.

  bool isReadable() const { return otherType.empty(); }
  bool isScalar() const { return shape == Shape::Scalar; }
  /// Whether the file's structure alone shows that both have as many values in every event.
  bool hasLengthsOf(const Branch& other) const;
  /// "float", "a list of float", or the other type.
  std::string describeType() const;
  std::string whyUnreadable() const;
};

/// Whether there is a `branch`, and it has one number for each event.
inline bool isReadableScalar(const Branch* branch) {
  return branch != nullptr && branch->isScalar() && branch->isReadable();
}

/// The branches in which Convoy's writers store what identifies an event.
inline constexpr const char *runBranch = "run", *eventBranch = "event", *weightBranch = "weight",
                            *blockBranch = "luminosityBlock";
/// Their places, wherever they stand in a list.
enum Header : std::uint8_t { runAt, numberAt, weightAt, blockAt, headerCount };

/// Finds the branches of a file by name. They have to outlive it.
class BranchIndex {
 public:
  explicit BranchIndex(std::span<const Branch> branches);

  /// Null if there is none.
  const Branch* find(const std::string& name) const;
  /// Throws `Error` if there is none, or if it cannot be read.
  const Branch& readable(const std::string& name) const;

 private:
  std::map<std::string_view, const Branch*> byName_;
};

/// A table whose columns are branches of a file.
struct MappedTable {
  enum class Origin : std::uint8_t {
    Names,   ///< Its branches have one prefix, and so probably the same lengths.
    Writer,  ///< One of Convoy's writers has stored it, with the same lengths in all columns.
    Config,
  };

  std::string name;
  Schema schema;
  std::vector<std::string> branches;  ///< Of each column.
  Origin origin = Origin::Writer;
  /// Why a branch of numbers that belongs to this table is none of its columns, if there is one.
  std::string lostNumbers{};
};

}  // namespace convoy::io
