/// ROOT's files, with exceptions in place of its messages.
#pragma once

#include <TFile.h>
#include <memory>
#include <string>

#include "io/bytes/bytes.hpp"

namespace convoy::root_format {

/// The names that Convoy's writers give to the events, and to what they store beside them.
inline constexpr const char *eventsName = "Events", *metadataName = "convoy";

/// While it lives, what ROOT would print on this thread is kept from the user. Most of that is
/// about dictionaries, which Convoy does not need.
class Messages {
 public:
  Messages();
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages();

  /// Throws an `Error` with ROOT's first error, unless all has gone well.
  void require(bool success) const;

 private:
  static void receive(int level, bool aborts, const char* place, const char* text);

  Messages* outer_;
  std::string firstError_;
};

// The first file that is opened or made starts ROOT's interpreter, which takes about half a second.

/// A file that ROOT reads through Convoy's bytes. Check its `Keys` first, or ROOT may try to
/// recover a file that was never closed.
class InputRootFile final : public TFile {
 public:
  /// Throws `Error`.
  explicit InputRootFile(std::shared_ptr<const io::Bytes> bytes);
  InputRootFile(const InputRootFile&) = delete;
  InputRootFile& operator=(const InputRootFile&) = delete;
  ~InputRootFile() override { TFile::Close(); }

  /// Throws what a read has thrown, which could not pass through ROOT.
  void rethrowFailure() const;

 private:
  Int_t SysRead(Int_t descriptor, void* buffer, Int_t count) override;
  Long64_t SysSeek(Int_t descriptor, Long64_t offset, Int_t whence) override;
  Int_t SysStat(Int_t descriptor, Long_t* id, Long64_t* size, Long_t* flags, Long_t* time) override;
  Int_t SysClose(Int_t /*descriptor*/) override { return 0; }

  std::shared_ptr<const io::Bytes> bytes_;
  std::int64_t position_ = 0;
  std::exception_ptr failure_;
};

/// Throws `Error`. It keeps the permissions of a file that exists, and does not record `path`.
std::unique_ptr<TFile> createRootFile(const std::string& path, int compression);
/// Throws `Error` unless all of the file is written.
void closeRootFile(TFile& file);

}  // namespace convoy::root_format
