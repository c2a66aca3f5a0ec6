#include "root_format/root_file.hpp"

#include <TError.h>
#include <TROOT.h>
#include <fcntl.h>
#include <mutex>
#include <system_error>
#include <utility>

#include <convoy/error.hpp>

namespace convoy::root_format {

namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): ROOT's handler takes no context
thread_local Messages* listening = nullptr;
ErrorHandlerFunc_t programsHandler = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

/// The name under which ROOT knows every file, and which it stores in those that it writes.
const char* startRootAndName() {
  static std::once_flag once;
  std::call_once(once, ROOT::EnableThreadSafety);
  return "convoy.root";
}

/// With this, the constructor of a `TFile` opens nothing, and leaves that to its subclass.
constexpr const char* unopened = "WEB";

class OutputRootFile final : public TFile {
 public:
  OutputRootFile(const std::string& path, int compression)
      : TFile(startRootAndName(), unopened, "", compression) {
    fD = open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fD < 0) throw convoy::Error(std::generic_category().message(errno));
    fOption = "CREATE";
    fWritable = true;
    TFile::Init(true);
  }
};

}  // namespace

Messages::Messages() : outer_(std::exchange(listening, this)) {
  static std::once_flag once;
  std::call_once(once, [] { programsHandler = SetErrorHandler(receive); });
}

Messages::~Messages() { listening = outer_; }

void Messages::receive(int level, bool aborts, const char* place, const char* text) {
  if (listening == nullptr || aborts) {
    programsHandler(level, aborts, place, text);
  } else if (level >= kError && listening->firstError_.empty()) {
    listening->firstError_ = text;
  }
}

void Messages::require(bool success) const {
  if (success) return;
  // ROOT does not ask the system why a write was short.
  if (firstError_.starts_with("error writing all"))
    throw Error("only a part could be written; the disk or the quota may be full");
  throw Error(firstError_.empty() ? "ROOT has failed, and gives no cause" : firstError_);
}

InputRootFile::InputRootFile(std::shared_ptr<const io::Bytes> bytes)
    : TFile(startRootAndName(), unopened), bytes_(std::move(bytes)) {
  const Messages messages;
  const TDirectory::TContext keepsCurrentDirectory;
  fD = INT_MAX;  // Any but -1 makes it count as open.
  fGlobalRegistration = false;
  TFile::Init(false);
  rethrowFailure();
  if (IsZombie() || TestBit(kRecovered))
    throw convoy::Error("it is cut short or was never closed, or is damaged");
}

void InputRootFile::rethrowFailure() const {
  if (failure_) std::rethrow_exception(failure_);
}

Int_t InputRootFile::SysRead(Int_t /*descriptor*/, void* buffer, Int_t count) try {
  const std::int64_t there =
      std::clamp<std::int64_t>(bytes_->size() - position_, 0, std::max(count, 0));
  if (there > 0) bytes_->read(position_, std::span(static_cast<std::byte*>(buffer), there));
  position_ += there;
  return static_cast<Int_t>(there);
} catch (...) {
  failure_ = std::current_exception();
  errno = EIO;
  return -1;
}

Long64_t InputRootFile::SysSeek(Int_t /*descriptor*/, Long64_t offset, Int_t whence) {
  const std::int64_t origin = whence == SEEK_SET   ? 0
                              : whence == SEEK_CUR ? position_
                                                   : bytes_->size();
  return position_ = origin + std::clamp<Long64_t>(offset, -origin, bytes_->size());
}

Int_t InputRootFile::SysStat(Int_t /*descriptor*/, Long_t* /*id*/, Long64_t* size,
                             Long_t* /*flags*/, Long_t* /*time*/) {
  *size = bytes_->size();
  return 0;
}

std::unique_ptr<TFile> createRootFile(const std::string& path, int compression) {
  const Messages messages;
  startRootAndName();
  const TDirectory::TContext keepsCurrentDirectory;
  auto file = std::make_unique<OutputRootFile>(path, compression);
  messages.require(!file->IsZombie() && !file->TestBit(TFile::kWriteError));
  return file;
}

void closeRootFile(TFile& file) {
  const Messages messages;
  file.Write();
  file.Close();
  messages.require(!file.TestBit(TFile::kWriteError));
}

}  // namespace convoy::root_format
