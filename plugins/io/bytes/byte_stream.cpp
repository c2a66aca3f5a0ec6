#include "io/bytes/byte_stream.hpp"

#include <algorithm>
#include <poll.h>
#include <system_error>
#include <thread>
#include <unistd.h>

namespace convoy::io {

ByteStream::ByteStream(const Address& address, const std::atomic<bool>& cancelled)
    : cancelled_(cancelled),
      local_(address.isRemote() ? nullptr : std::make_shared<const LocalFile>(address)),
      file_(address.isRemote() ? openBytes(address) : local_),
      buffer_(256 << 10) {}

std::string_view ByteStream::next() {
  const std::int64_t count = local_ != nullptr ? readLocal() : readRemote();
  position_ += count;
  return {buffer_.data(), static_cast<std::size_t>(count)};
}

std::int64_t ByteStream::readLocal() {
  constexpr int milliseconds = 50;
  for (pollfd input{local_->descriptor(), POLLIN, 0}; !cancelled_;) {
    if (poll(&input, 1, milliseconds) <= 0) continue;
    if (const ssize_t count = read(input.fd, buffer_.data(), buffer_.size()); count >= 0) {
      local_->checkUnchanged();
      return count;
    }
    if (errno != EAGAIN && errno != EINTR) throw Error(std::generic_category().message(errno));
  }
  return 0;
}

// It fetches as far ahead as it has read, so that a look at the first event costs little.
std::int64_t ByteStream::readRemote() {
  constexpr std::int64_t mostInAFetch = 4 << 20, mostAhead = 16 << 20;
  while (!ahead_.empty() && ahead_.front().end <= position_) ahead_.pop_front();
  const std::int64_t least = std::ssize(buffer_);
  const std::int64_t wanted =
      std::min(position_ + std::clamp(2 * position_, least, mostAhead), file_->size());
  for (std::int64_t end = ahead_.empty() ? position_ : ahead_.back().end; end < wanted;) {
    const Extent extent{end, std::min(std::clamp(end, least, mostInAFetch), file_->size() - end)};
    ahead_.push_back({file_->fetch({extent}), end = extent.end()});
  }
  if (ahead_.empty()) return 0;
  while (!ahead_.front().fetch->isDone()) {
    if (cancelled_) return 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ahead_.front().fetch->get();
  const std::int64_t count = std::min(least, ahead_.front().end - position_);
  file_->read(position_, std::as_writable_bytes(std::span(buffer_).first(count)));
  return count;
}

}  // namespace convoy::io
