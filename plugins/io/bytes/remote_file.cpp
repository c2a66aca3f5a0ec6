#include "io/bytes/remote_file.hpp"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fmt/format.h>

namespace convoy::io {

namespace {

constexpr std::int64_t mostBlockBytes = 2 << 20;
/// Fetching this much in vain takes far less time than another request.
constexpr std::int64_t cheapBytes = 32 << 10;
constexpr std::size_t recentBlocks = 64;

/// Sorts the extents, and makes one of those that lie close together.
std::vector<Extent> joinExtents(std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, &Extent::offset);
  std::vector<Extent> joined;
  for (const Extent& extent : extents) {
    if (joined.empty() || extent.offset > joined.back().end() + cheapBytes) {
      joined.push_back(extent);
    } else {
      joined.back().size = std::max(joined.back().size, extent.end() - joined.back().offset);
    }
  }
  return joined;
}

}  // namespace

/// They wait for the server, so that the job's workers need not. Work that has not begun is dropped
/// with them.
class RemoteFile::Fetchers final : public WorkerPool {
 public:
  /// Browsers open as many connections to one server.
  int threads() const override { return 6; }
  void offer(std::function<void()> work) override { post(pool_, std::move(work)); }

 private:
  boost::asio::thread_pool pool_{static_cast<std::size_t>(threads())};
};

RemoteFile::RemoteFile(std::string url, std::unique_ptr<Transport> transport)
    : requests_(std::make_shared<Requests>(std::move(url), std::move(transport))),
      fetchers_(std::make_unique<Fetchers>()) {}

RemoteFile::~RemoteFile() { requests_->cancel(); }

void RemoteFile::cover(Extent extent, std::int64_t leastBytes, std::vector<Block>& blocks) const {
  for (std::int64_t at = extent.offset; at < extent.end(); at = blocks.back().extent.end()) {
    auto next = blocksByEnd_.upper_bound(at);
    std::shared_ptr<const Contents> contents;
    while (next != blocksByEnd_.end() && (contents = next->second.contents.lock()) == nullptr)
      next = blocksByEnd_.erase(next);
    const std::int64_t limit = contents != nullptr ? next->second.extent.offset : size();
    if (limit <= at) {
      blocks.push_back({next->second.extent, contents});
      continue;
    }
    const Extent own{
        at, std::min({std::max(extent.end() - at, leastBytes), mostBlockBytes, limit - at})};
    contents = defer([requests = requests_, own] { return requests->read(own); });
    offer(*fetchers_, contents);
    blocksByEnd_[own.end()] = {own, contents};
    blocks.push_back({own, contents});
    if (own.size <= leastBytes) recent_.push_back(blocks.back());
    if (recent_.size() > recentBlocks) recent_.pop_front();
  }
}

void RemoteFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  if (offset < 0 || offset > size() - std::ssize(bytes))
    throw Error(fmt::format("the file is truncated, and has no byte {}", std::max(offset, size())));
  std::vector<Block> blocks;
  {
    const std::scoped_lock lock(mutex_);
    cover({offset, std::ssize(bytes)}, cheapBytes, blocks);
  }
  for (const auto& [extent, contents] : blocks) {
    const std::int64_t first = std::max(offset, extent.offset),
                       end = std::min(offset + std::ssize(bytes), extent.end());
    std::copy_n(&contents->get()[first - extent.offset], end - first, &bytes[first - offset]);
  }
}

Fetch RemoteFile::fetch(std::vector<Extent> extents) const {
  // Whoever reads an extent that a damaged file has claimed will report it.
  std::erase_if(extents, [this](const Extent& extent) {
    return extent.offset < 0 || extent.size <= 0 || extent.offset > size() - extent.size;
  });
  const auto blocks = std::make_shared<std::vector<Block>>();
  const std::scoped_lock lock(mutex_);
  std::erase_if(blocksByEnd_, [](const auto& entry) { return entry.second.contents.expired(); });
  for (const Extent& extent : joinExtents(std::move(extents))) cover(extent, 0, *blocks);
  const Fetch all = defer([requests = requests_, blocks]() -> std::shared_ptr<const void> {
    for (const Block& block : *blocks) block.contents->get();
    requests->checkVersion();
    return blocks;
  });
  offer(*fetchers_, all);
  return all;
}

}  // namespace convoy::io
