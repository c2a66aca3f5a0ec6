#include <XProtocol/XProtocol.hh>
#include <XrdCl/XrdClDefaultEnv.hh>
#include <XrdCl/XrdClFile.hh>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "io/bytes/url_opener.hpp"

namespace convoy::xrootd {

namespace {

bool mayPass(const XrdCl::XRootDStatus& status) {
  if (status.code == XrdCl::errErrorResponse) {
    return status.errNo == kXR_IOError || status.errNo == kXR_ServerError ||
           status.errNo == kXR_NoMemory || status.errNo == kXR_Overloaded ||
           status.errNo == kXR_noserver || status.errNo == kXR_FileNotOpen;
  }
  return XrdCl::Status::IsSocketError(status.code) || status.code == XrdCl::errOperationExpired ||
         status.code == XrdCl::errInvalidOp;
}

void check(const XrdCl::XRootDStatus& status) {
  if (status.IsOK()) return;
  const std::string cause = boost::trim_copy(status.ToStr());
  if (status.code == XrdCl::errOperationExpired)
    throw io::PassingFailure("the server has stalled: " + cause);
  if (mayPass(status)) throw io::PassingFailure(cause);
  throw Error(cause);
}

/// By itself the client tries to connect for ten minutes, and then refuses to for half an hour. A
/// user's own XRD_ variables win over these values.
void shortenWaits() {
  XrdCl::Env& settings = *XrdCl::DefaultEnv::GetEnv();
  settings.PutInt("ConnectionWindow", static_cast<int>(io::Transport::patience().count()));
  settings.PutInt("ConnectionRetry", 1);
  settings.PutInt("StreamErrorWindow", 0);
  settings.PutInt("TimeoutResolution", 1);
}

class XrootdTransport final : public io::Transport {
 public:
  explicit XrootdTransport(std::string url) : url_(std::move(url)) {
    static std::once_flag once;
    std::call_once(once, shortenWaits);
  }

  Version version() override {
    Version found;
    withOpenFile([&](XrdCl::File& file) { found = versionOf(file); });
    return found;
  }

  void read(std::int64_t offset, std::span<std::byte> bytes) override {
    withOpenFile([&](XrdCl::File& file) {
      std::uint32_t got = 0;
      check(file.Read(offset, bytes.size(), bytes.data(), got, seconds()));
      if (got != bytes.size()) failAsChanged();
    });
  }

 private:
  static std::uint16_t seconds() { return patience().count(); }

  static Version versionOf(XrdCl::File& file) {
    XrdCl::StatInfo* answer = nullptr;
    check(file.Stat(true, answer, seconds()));
    const std::unique_ptr<XrdCl::StatInfo> info(answer);
    return {static_cast<std::int64_t>(info->GetSize()),
            fmt::format("changed at {} s", info->GetModTime())};
  }

  /// The client gives up a file for good after some failures, so the next attempt opens it anew.
  void withOpenFile(const std::function<void(XrdCl::File&)>& action) {
    const std::shared_ptr<XrdCl::File> file = openFile();
    try {
      action(*file);
    } catch (const io::PassingFailure&) {
      const std::scoped_lock lock(mutex_);
      if (file_ == file) file_.reset();
      throw;
    }
  }

  std::shared_ptr<XrdCl::File> openFile() {
    if (const std::scoped_lock lock(mutex_); file_ != nullptr) return file_;
    // Closing waits for the server, and nothing is lost if that does not answer.
    const std::shared_ptr<XrdCl::File> opened(new XrdCl::File(), [](XrdCl::File* file) {
      const std::unique_ptr<XrdCl::File> owner(file);
      [[maybe_unused]] const XrdCl::XRootDStatus ignored = file->Close(1);
    });
    check(opened->Open(url_, XrdCl::OpenFlags::Read, XrdCl::Access::None, seconds()));
    const std::scoped_lock lock(mutex_);
    return file_ = opened;
  }

  std::string url_;
  std::mutex mutex_;
  std::shared_ptr<XrdCl::File> file_;
};

}  // namespace

}  // namespace convoy::xrootd

extern "C" [[gnu::visibility("default")]] const void* convoyUrlReader() {
  using namespace convoy;
  static const io::UrlOpener opener([](const std::string& url) -> std::unique_ptr<io::Transport> {
    return std::make_unique<xrootd::XrootdTransport>(url);
  });
  return static_cast<const UrlReader*>(&opener);
}
