#include "root_format/root_file.hpp"

#include <TError.h>
#include <TROOT.h>
#include <TSystem.h>
#include <filesystem>
#include <mutex>
#include <utility>

#include <convoy/error.hpp>

namespace convoy::root_format {

namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): ROOT's handler takes no context
thread_local Messages* listening = nullptr;
ErrorHandlerFunc_t programsHandler = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void startRoot() {
  static std::once_flag once;
  std::call_once(once, ROOT::EnableThreadSafety);
}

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

std::unique_ptr<TFile> openRootFile(int descriptor) {
  const Messages messages;
  startRoot();
  const TDirectory::TContext keepsCurrentDirectory;
  // ROOT would take some characters of the file's own name for the parts of a URL.
  auto file = std::make_unique<TFile>(("/proc/self/fd/" + std::to_string(descriptor)).c_str(),
                                      "READ_WITHOUT_GLOBALREGISTRATION");
  if (file->IsZombie() || file->TestBit(TFile::kRecovered) || file->GetEND() > file->GetSize())
    throw Error("it is cut short or was never closed, or is damaged");
  return file;
}

std::unique_ptr<TFile> createRootFile(const std::string& path, int compression) {
  const std::string absolute = std::filesystem::absolute(path);
  if (absolute.find_first_of("?#$") != std::string::npos)
    throw Error("ROOT cannot write to a path that has ?, # or $ in it");
  const Messages messages;
  startRoot();
  const TDirectory::TContext keepsCurrentDirectory;
  auto file = std::make_unique<TFile>(absolute.c_str(), "RECREATE", "", compression);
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
