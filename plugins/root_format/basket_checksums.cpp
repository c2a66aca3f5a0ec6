#include "root_format/basket_checksums.hpp"

#include <TFile.h>
#include <TTree.h>
#include <fmt/format.h>
#include <isa-l/crc.h>
#include <sstream>

#include "root_format/basket_record.hpp"

namespace convoy::root_format {

namespace {

/// The title of this `TNamed` is the file's UUID, and then a line with each offset and its CRC-32.
constexpr const char* listName = "convoy_checksums";

std::uint32_t crcOf(Bytes record) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(record.data()), record.size());
}

}  // namespace

BasketChecksums::BasketChecksums(TTree& tree) {
  const TObject* list = tree.GetUserInfo()->FindObject(listName);
  std::istringstream lines(list != nullptr ? list->GetTitle() : "");
  if (std::string file; !(lines >> file) || file != tree.GetCurrentFile()->GetUUID().AsString())
    return;
  for (std::int64_t offset = 0; lines >> offset;) lines >> byOffset_[offset];
}

void BasketChecksums::addTo(TTree& tree, const std::string& path) {
  if (tree.FlushBaskets() < 0) throw Error("ROOT cannot write the tree's baskets");
  const auto file = io::openBytes({path});
  std::string text = tree.GetCurrentFile()->GetUUID().AsString();
  std::vector<std::byte> record;
  for (const TObject* object : *tree.GetListOfBranches()) {
    const auto& branch = static_cast<const TBranch&>(*object);
    for (int index = 0; index < branch.GetWriteBasket(); ++index) {
      const std::int64_t offset = branch.GetBasketSeek(index);
      record.resize(BasketRecord::startBytes);
      file->read(offset, record);
      if (BasketRecord::isCompressed(record)) continue;
      record.resize(branch.GetBasketBytes()[index]);
      file->read(offset, record);
      text += fmt::format("\n{} {}", offset, crcOf(record));
    }
  }
  tree.GetUserInfo()->Add(std::make_unique<TNamed>(listName, text.c_str()).release());
}

void BasketChecksums::verify(std::int64_t offset, std::span<const std::byte> record) const {
  const auto listed = byOffset_.find(offset);
  require(listed == byOffset_.end() || listed->second == crcOf(record));
}

}  // namespace convoy::root_format
