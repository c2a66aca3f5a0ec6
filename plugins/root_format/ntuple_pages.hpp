/// ROOT's reader of RNTuples opens a file only by its name, and needs a dictionary for a field that
/// was declared through a typedef. So Convoy reads the columns below the fields.
#pragma once

#include <ROOT/RPageStorage.hxx>

#include <convoy/schema.hpp>

#include "root_format/keys.hpp"

namespace convoy::root_format {

/// Serves one thread at a time.
using PageSource = ROOT::Internal::RPageSource;

/// Opens the newest cycle of the RNTuple at `path`, which is one of the `keys`.
std::unique_ptr<PageSource> openPages(std::shared_ptr<const io::Bytes> bytes, const Keys& keys,
                                      const std::string& path);

/// The values that one field has in one cluster.
class ClusterColumn {
 public:
  /// A field may have several columns, of which each cluster uses one.
  ClusterColumn(const ROOT::RNTupleDescriptor& ntuple, ROOT::DescriptorId_t cluster,
                ROOT::DescriptorId_t field);

  std::int64_t size() const;
  void addExtents(std::vector<io::Extent>& extents) const;

  // These two count from the cluster's start, and throw `Error` if they would go beyond its end.

  void readValues(PageSource& pages, ColumnType type, std::int64_t first, std::int64_t count,
                  void* values) const;
  /// For a collection: where each of `count` lists begins, and where the last ends.
  std::vector<std::int64_t> readOffsets(PageSource& pages, std::int64_t first,
                                        std::int64_t count) const;

 private:
  template <class T>
  void read(PageSource& pages, std::int64_t first, std::int64_t count, void* values) const;

  const ROOT::RClusterDescriptor& cluster_;
  const ROOT::RColumnDescriptor* column_ = nullptr;  ///< Null if the cluster has no values.
};

}  // namespace convoy::root_format
