#include "io/text/file_digests.hpp"

#include <algorithm>
#include <deque>
#include <future>

#include <convoy/error.hpp>

#include "io/text/byte_reader.hpp"

namespace convoy::text {

std::uint64_t digestText(std::string_view text) {
  // A quarter of what `startOf` reads, so that a file with more spaces has as many.
  constexpr std::size_t mostLetters = 32 << 10;
  std::string letters;
  for (const char letter : text) {
    if (letters.size() == mostLetters) break;
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-') {
      letters += letter;
    } else if (!letters.empty() && letters.back() != ' ') {
      letters += ' ';
    }
  }
  if (letters.ends_with(' ')) letters.pop_back();
  return digestOf(letters);
}

std::string startOf(const io::Address& file) try {
  constexpr std::size_t wanted = 128 << 10;
  if (!file.canBeReadTwice()) return "";
  const std::atomic<bool> cancelled = false;
  ByteReader reader(file, cancelled);
  std::string text;
  for (std::string_view bytes; text.size() < wanted && !(bytes = reader.next()).empty();)
    text += bytes.substr(0, wanted - text.size());
  return text;
} catch (const Error& error) {
  // A server may well answer later, and the job would then not know what it has read.
  if (file.isRemote()) throw Error("cannot read " + file.name + ": " + error.what());
  return "";
}

std::vector<std::uint64_t> digestFiles(std::span<const io::Address> files, const LookAtStart& look,
                                       InputFacts& facts) {
  constexpr std::size_t askedAtOnce = 4;
  std::deque<std::future<std::string>> starts;
  std::vector<std::uint64_t> digests;
  std::vector<NamedCoverage> all;
  std::vector<std::string> local;
  std::string inOrder;
  for (const io::Address& file : files) {
    while (starts.size() < askedAtOnce && digests.size() + starts.size() < files.size()) {
      const io::Address& next = files[digests.size() + starts.size()];
      starts.push_back(
          std::async(next.isRemote() ? std::launch::async : std::launch::deferred, startOf, next));
    }
    const std::string start = starts.front().get();
    starts.pop_front();
    std::optional<Coverage::Span> span = look(start);
    inOrder += std::to_string(digests.emplace_back(span ? digestText(start) : 0)) + " ";
    if (!file.isRemote() && file.canBeReadTwice()) local.push_back(file.name);
    if (!span) continue;
    span->input = digests.back();
    span->end = 1;
    all.push_back({file.name, {.spans = {*span}}});
  }
  join(all, facts.joining(Joining::Inputs));
  joinCoveragesBeside(local, facts.joining(Joining::Inputs));
  facts.keysAreDigests = std::ranges::all_of(files, &io::Address::canBeReadTwice);
  facts.digest = digestOf(inOrder);
  return digests;
}

}  // namespace convoy::text
