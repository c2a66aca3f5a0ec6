/// ROOT's files, with exceptions in place of its messages.
#pragma once

#include <TFile.h>
#include <memory>
#include <string>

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

/// The first call starts ROOT's interpreter, which takes about half a second. Both throw `Error`.
std::unique_ptr<TFile> openRootFile(int descriptor);
std::unique_ptr<TFile> createRootFile(const std::string& path, int compression);
/// Throws `Error` unless all of the file is written.
void closeRootFile(TFile& file);

}  // namespace convoy::root_format
