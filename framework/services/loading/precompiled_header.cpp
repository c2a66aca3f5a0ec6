#include "loading/precompiled_header.hpp"

#include <algorithm>
#include <random>

#include "config/files.hpp"
#include "coverage/digest.hpp"
#include "loading/environment.hpp"
#include "loading/installation.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

PrecompiledHeader::PrecompiledHeader(const std::vector<std::string>& command) {
  std::vector<std::string> headers;
  for (const auto& entry :
       fs::recursive_directory_iterator(installationRoot() / "include/convoy")) {
    if (entry.is_regular_file()) headers.push_back(entry.path());
  }
  std::ranges::sort(headers);
  Digest ofCommand, ofHeaders;
  for (const std::string& word : command) ofCommand.add(word);
  for (const std::string& header : headers) ofHeaders.add(contentsOfFile(header));
  folder_ = cacheFolder() / ("headers-" + ofCommand.hex()) / ofHeaders.hex();
}

bool PrecompiledHeader::exists() const { return fs::exists(folder_ / "convoy/producer.hpp.gch"); }

void PrecompiledHeader::make(
    const std::function<void(const fs::path&, const fs::path&)>& compile) const {
  fs::create_directories(folder_ / "convoy");
  for (const auto& entry : fs::directory_iterator(folder_.parent_path())) {
    if (entry.path() != folder_) fs::remove_all(entry);
  }
  // GCC looks here for the header itself if a file includes it a second time. The detour
  // through detail/ leads to the real one.
  const fs::path header = folder_ / "convoy/producer.hpp";
  const fs::path draft = folder_ / fmt::format("draft{:08x}", std::random_device()());
  std::ofstream(draft) << "#include <convoy/detail/../producer.hpp>\n";
  fs::rename(draft, header);
  compile(header, draft);
  syncToDisk(draft);
  fs::rename(draft, header.string() + ".gch");
}

}  // namespace convoy::detail
