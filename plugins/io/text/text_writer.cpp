#include "io/text/text_writer.hpp"

#include <cstring>

#include <convoy/error.hpp>

namespace convoy::text {

TextWriter::TextWriter(const std::string& path)
    : path_(path), file_(path, std::ios::binary | std::ios::app) {
  check();
}

void TextWriter::write(std::string_view text) {
  file_ << text;
  check();
}

void TextWriter::close() {
  file_.close();
  check();
}

void TextWriter::check() const {
  if (!file_) throw Error("cannot write " + path_ + ": " + std::strerror(errno));
}

bool fileBeginsWith(const std::string& path, std::string_view start) {
  std::string found(start.size(), '\0');
  return std::ifstream(path).read(found.data(), std::ssize(found)) && found == start;
}

}  // namespace convoy::text
