#pragma once

#include <filesystem>

#include <convoy/parameter.hpp>

namespace convoy::io {

/// Where an input lies. As the type of a `Parameter`, it is an `InputFile` that may be a URL.
struct Address {
  /// The path, or the URL without its password and its query. Only this may be shown or stored.
  std::string name;
  std::string url{};  ///< Empty for a file of this machine.

  bool isRemote() const { return !url.empty(); }
  bool isStandardInput() const { return name == "/dev/stdin"; }
  /// What is taken out of a pipe is lost to any later reader.
  bool canBeReadTwice() const {
    std::error_code missing;
    return isRemote() || (!isStandardInput() && std::filesystem::is_regular_file(name, missing));
  }
};

}  // namespace convoy::io

template <>
struct convoy::detail::Codec<convoy::io::Address> {
  static void describe(ParameterSpec& spec) {
    spec.kind = ValueKind::InputFile;
    spec.takesUrls = true;
  }
  static io::Address decode(const Items& items) { return {items[0].text, items[0].second}; }
  static Items encode(const io::Address& value) { return {{.text = value.name}}; }
};
