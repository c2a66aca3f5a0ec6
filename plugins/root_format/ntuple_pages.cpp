#include "root_format/ntuple_pages.hpp"

#include <ROOT/RColumn.hxx>
#include <ROOT/RPageStorageFile.hxx>
#include <ROOT/RRawFile.hxx>
#include <algorithm>

namespace convoy::root_format {

namespace {

/// A file's bytes as ROOT wants them. It hides the older cycles of all objects, by giving them a
/// type that nobody looks for.
class NewestCycles final : public ROOT::Internal::RRawFile {
 public:
  NewestCycles(std::shared_ptr<const io::Bytes> bytes, std::vector<std::int64_t> hidden)
      : RRawFile("convoy", {}), bytes_(std::move(bytes)), hidden_(std::move(hidden)) {
    fOptions.fBlockSize = 0;
    std::ranges::sort(hidden_);
  }

  std::unique_ptr<RRawFile> Clone() const override {
    return std::make_unique<NewestCycles>(bytes_, hidden_);
  }

 private:
  void OpenImpl() override {}
  std::uint64_t GetSizeImpl() override { return bytes_->size(); }

  std::size_t ReadAtImpl(void* buffer, std::size_t count, std::uint64_t place) override {
    const auto offset = static_cast<std::int64_t>(std::min(place, GetSizeImpl()));
    const std::span bytes(static_cast<std::byte*>(buffer),
                          std::min<std::size_t>(count, bytes_->size() - offset));
    bytes_->read(offset, bytes);
    for (auto at = std::ranges::lower_bound(hidden_, offset);
         at != hidden_.end() && *at - offset < std::ssize(bytes); ++at)
      bytes[*at - offset] = std::byte{'-'};
    return bytes.size();
  }

  std::shared_ptr<const io::Bytes> bytes_;
  std::vector<std::int64_t> hidden_;
};

}  // namespace

std::unique_ptr<PageSource> openPages(std::shared_ptr<const io::Bytes> bytes, const Keys& keys,
                                      const std::string& path) {
  // Convoy's workers do the reading ahead, of just the pages that they need.
  ROOT::RNTupleReadOptions options;
  options.SetClusterCache(ROOT::RNTupleReadOptions::EClusterCache::kOff);
  options.SetUseImplicitMT(ROOT::RNTupleReadOptions::EImplicitMT::kOff);
  auto pages = std::make_unique<ROOT::Internal::RPageSourceFile>(
      path, std::make_unique<NewestCycles>(std::move(bytes), keys.typesOfOlder), options);
  pages->Attach();
  return pages;
}

ClusterColumn::ClusterColumn(const ROOT::RNTupleDescriptor& ntuple, ROOT::DescriptorId_t cluster,
                             ROOT::DescriptorId_t field)
    : cluster_(ntuple.GetClusterDescriptor(cluster)) {
  for (const ROOT::RColumnDescriptor& column : ntuple.GetColumnIterable(field)) {
    const ROOT::DescriptorId_t stored = column.GetPhysicalId();
    if (cluster_.ContainsColumn(stored) && !cluster_.GetColumnRange(stored).IsSuppressed())
      column_ = &column;
  }
}

std::int64_t ClusterColumn::size() const {
  if (column_ == nullptr) return 0;
  return static_cast<std::int64_t>(
      cluster_.GetColumnRange(column_->GetPhysicalId()).GetNElements());
}

void ClusterColumn::addExtents(std::vector<io::Extent>& extents) const {
  constexpr std::uint64_t checksumBytes = 8;
  if (column_ == nullptr) return;
  for (const auto& page : cluster_.GetPageRange(column_->GetPhysicalId()).GetPageInfos()) {
    const ROOT::RNTupleLocator& place = page.GetLocator();
    if (place.GetType() != ROOT::RNTupleLocator::kTypeFile) continue;
    extents.push_back({static_cast<std::int64_t>(place.GetPosition<std::uint64_t>()),
                       static_cast<std::int64_t>(place.GetNBytesOnStorage() +
                                                 (page.HasChecksum() ? checksumBytes : 0))});
  }
}

template <class T>
void ClusterColumn::read(PageSource& pages, std::int64_t first, std::int64_t count,
                         void* values) const {
  if (count == 0) return;
  if (first < 0 || count < 0 || first > size() - count)
    throw Error("its lists are longer than its values");
  const auto reader = ROOT::Internal::RColumn::Create<T>(column_->GetType(), column_->GetIndex(),
                                                         column_->GetRepresentationIndex());
  if (column_->GetType() == ROOT::ENTupleColumnType::kReal32Trunc ||
      column_->GetType() == ROOT::ENTupleColumnType::kReal32Quant)
    reader->SetBitsOnStorage(column_->GetBitsOnStorage());
  if (const auto range = column_->GetValueRange()) reader->SetValueRange(range->fMin, range->fMax);
  reader->ConnectPageSource(column_->GetFieldId(), pages);
  reader->ReadV(ROOT::RNTupleLocalIndex(cluster_.GetId(), first), count, values);
}

void ClusterColumn::readValues(PageSource& pages, ColumnType type, std::int64_t first,
                               std::int64_t count, void* values) const {
  const auto isOf = [this](ROOT::ENTupleColumnType stored) {
    return column_ != nullptr && column_->GetType() == stored;
  };
  if (widthOf(type) == 1 && isOf(ROOT::ENTupleColumnType::kByte)) {
    read<std::byte>(pages, first, count, values);
  } else if (widthOf(type) == 1 && isOf(ROOT::ENTupleColumnType::kChar)) {
    read<char>(pages, first, count, values);
  } else {
    visit(type, [&]<class T>(T) { read<T>(pages, first, count, values); });
  }
}

// The file has where each list ends.
std::vector<std::int64_t> ClusterColumn::readOffsets(PageSource& pages, std::int64_t first,
                                                     std::int64_t count) const {
  static_assert(sizeof(ROOT::Internal::RColumnIndex) == sizeof(std::int64_t));
  std::vector<std::int64_t> offsets(count + 1);
  const int earlier = first > 0 ? 1 : 0;
  read<ROOT::Internal::RColumnIndex>(pages, first - earlier, count + earlier,
                                     &offsets[1 - earlier]);
  return offsets;
}

}  // namespace convoy::root_format
