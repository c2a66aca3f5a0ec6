// The record of a file whose format has no room for one lies in a second file.
#include <filesystem>
#include <fmt/format.h>
#include <fstream>

#include <convoy/error.hpp>
#include <convoy/services/coverage.hpp>

#include "coverage/digest.hpp"

namespace convoy {

namespace {

std::string recordOf(const std::string& file) { return file + ".coverage"; }

/// It shows that a record is not left over from an earlier file of the same name.
std::string stampOf(const std::string& file) {
  const std::uintmax_t size = std::filesystem::file_size(file);
  std::string start(std::min<std::uintmax_t>(size, 64 << 10), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return fmt::format("for {} bytes that begin with {}", size, detail::Digest().add(start).hex());
}

}  // namespace

void writeCoverageBeside(const std::string& file, const std::string& draft,
                         const Coverage& coverage) {
  if (coverage.shards.empty()) return;
  std::ofstream record(recordOf(file));
  if (!(record << stampOf(draft) << '\n' << coverage.toText() << '\n' << std::flush))
    throw Error("cannot write " + recordOf(file));
}

Coverage joinCoveragesBeside(std::span<const std::string> files, Joining how) {
  std::vector<NamedCoverage> parts;
  for (const std::string& file : files) {
    std::ifstream record(recordOf(file));
    std::string stamp, text;
    parts.push_back({file, {}});
    if (!std::getline(record, stamp) || stamp != stampOf(file)) continue;
    std::getline(record, text);
    try {
      parts.back().coverage = Coverage::fromText(text);
    } catch (const Error& error) {
      throw Error(fmt::format("cannot read {}: {}", recordOf(file), error.what()));
    }
  }
  return join(parts, how);
}

}  // namespace convoy
