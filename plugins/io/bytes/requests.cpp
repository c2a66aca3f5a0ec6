#include "io/bytes/requests.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <thread>

#include <convoy/services/url_reader.hpp>

namespace convoy::io {

using namespace std::chrono_literals;

std::chrono::seconds Transport::patience() {
  const char* given = std::getenv("CONVOY_NETWORK_TIMEOUT");
  if (given == nullptr) return 20s;
  char* end = nullptr;
  const long seconds = std::strtol(given, &end, 10);
  if (*end != '\0' || seconds < 1 || seconds > UINT16_MAX)
    throw Error("CONVOY_NETWORK_TIMEOUT must be a whole number of seconds, from 1 to 65535");
  return std::chrono::seconds(seconds);
}

Requests::Requests(std::string url, std::unique_ptr<Transport> transport)
    : url_(std::move(url)), transport_(std::move(transport)) {
  persistIn([this] { version_ = transport_->version(); });
}

std::vector<std::byte> Requests::read(Extent extent) {
  std::vector<std::byte> bytes(extent.size);
  persistIn([&] { transport_->read(extent.offset, bytes); });
  return bytes;
}

void Requests::checkVersion() {
  persistIn([this] {
    if (transport_->version() != version_) Transport::failAsChanged();
  });
}

// The pauses add up to 13 s. A request that stalls is repeated once.
void Requests::persistIn(const std::function<void()>& attempt) {
  constexpr int mostAttempts = 9;
  const auto deadline = std::chrono::steady_clock::now() + 2 * Transport::patience();
  for (int attempts = 1; !transport_->cancelled; ++attempts) {
    try {
      attempt();
      return;
    } catch (const PassingFailure& failure) {
      const auto wait =
          std::max<std::chrono::milliseconds>(25ms * (1 << attempts), failure.leastPause);
      if (attempts == mostAttempts || std::chrono::steady_clock::now() + wait > deadline)
        fail(
            fmt::format("{} (tried {} time{})", failure.what(), attempts, attempts > 1 ? "s" : ""));
      pause(wait);
    } catch (const Error& error) {
      fail(error.what());
    }
  }
  fail("the request was cancelled");
}

void Requests::pause(std::chrono::milliseconds time) const {
  constexpr auto step = 25ms;
  for (; time > 0ms && !transport_->cancelled; time -= step) std::this_thread::sleep_for(step);
}

void Requests::fail(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) {
    // A server may repeat the path with its query, which then looks like no URL.
    failure_ = withoutSecrets(cause);
    if (const std::size_t query = url_.find('?'); query < url_.size() - 1)
      boost::replace_all(*failure_, url_.substr(query), "?...");
  }
  cancel();
  throw Error(*failure_);
}

}  // namespace convoy::io
