#include "loading/compiler.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <future>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loading/environment.hpp"
#include "loading/installation.hpp"
#include "loading/precompiled_header.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

using Command = std::vector<std::string>;

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

void run(Command command, const fs::path& source) {
  // A compiler finds its assembler and linker through PATH, which a batch job may not have.
  if (variable("PATH", "").empty())
    command.insert(command.begin(), {"/usr/bin/env", "PATH=/usr/bin:/bin"});
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ);
      error != 0) {
    throw Error(
        fmt::format("cannot run {} to compile {}: {}; CXX or CUDACXX names another compiler",
                    command[0], source.string(), std::strerror(error)));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0)
    throw Error(
        fmt::format("{} does not compile; the compiler's messages are above", source.string()));
}

/// The prerequisites in a compiler's dependency file, which is in Make's syntax.
std::vector<std::string> prerequisites(const std::string& text) {
  std::istringstream rule(text);
  std::vector<std::string> paths(1);
  rule.ignore(std::numeric_limits<std::streamsize>::max(), ':');
  for (char letter = 0; rule.get(letter);) {
    const bool escaped = (letter == '\\' || letter == '$') && rule.get(letter);
    if (letter == '\n' || (letter == ' ' && !escaped)) {
      paths.emplace_back();
    } else {
      paths.back() += letter;
    }
  }
  std::erase(paths, "");
  return paths;
}

}  // namespace

Compiler::Compiler(const PluginRecipe& recipe) : recipe_(recipe) {
  const fs::path root = installationRoot();
  const bool cuda = std::ranges::count(recipe.sources, ".cu", &fs::path::extension) > 0 &&
                    fs::exists(root / "share/convoy/cuda.flags");
  const fs::path file = root / "share/convoy" / (cuda ? "cuda.flags" : "cxx.flags");
  command_ = linesOf(file);  // The build has recorded the compiler and its flags there.
  if (command_.empty()) {
    throw Error(
        fmt::format("cannot compile {}: {} is missing", recipe.sources[0].string(), file.string()));
  }
  command_[0] = variable(cuda ? "CUDACXX" : "CXX", command_[0]);
  if (cuda) command_.insert(command_.begin(), root / "libexec/convoy/convoy-nvcc");
  command_.push_back("-I" + (root / "include").string());
  if (!cuda) headerCommand_ = command_;
  for (const fs::path& folder : recipe.includes) command_.push_back("-I" + folder.string());

  // Without nvcc, a .cu file is compiled as C++.
  if (!cuda) command_ = command_ + Command{"-x", "c++"};
  afterSource_ = cuda ? recipe.flags : Command{"-x", "none"} + recipe.flags;

  for (const fs::path& library : recipe.libraryFiles) {
    // nvcc goes by the ending, and knows none with a version in it.
    if (library.filename().string().find(".so.") != std::string::npos)
      linking_.emplace_back("-Xlinker");
    linking_.push_back(library);
  }
  for (const std::string& name : recipe.libraryNames) linking_.push_back("-l" + name);
  linking_.push_back("-L" + (root / "lib").string());
  if (cuda) {
    linking_.emplace_back("-lconvoy_cuda_wrappers");
  } else if (const Command runtime = linesOf(root / "share/convoy/cudart.flags");
             !runtime.empty() && fs::exists(runtime.back())) {
    linking_ = linking_ + runtime;
  }
  linking_.emplace_back("-lconvoy");
}

std::vector<std::string> Compiler::settings() const {
  return command_ + Command(recipe_.sources.begin(), recipe_.sources.end()) + afterSource_ +
         linking_;
}

std::vector<std::string> Compiler::preprocess(const char* flag) const {
  // The cache may be one that can only be read.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  if (file == nullptr)
    throw Error(fmt::format("cannot make a file in /tmp: {}", std::strerror(errno)));
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), fileno(file.get()));
  std::vector<std::string> texts;
  for (const fs::path& source : recipe_.sources) {
    run(command_ + Command{source, "-w", flag, "-o", path} + afterSource_, source);
    texts.push_back(contentsOfFile(path));
  }
  return texts;
}

std::vector<std::string> Compiler::listIncludes(bool withTheSystems) const {
  std::vector<std::string> all;
  for (const std::string& rule : preprocess(withTheSystems ? "-M" : "-MM"))
    all = all + prerequisites(rule);
  return all;
}

// The lines that mark places name the working folder too.
std::string Compiler::expand() const {
  std::string all;
  for (const std::string& text : preprocess("-E")) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("# ")) all += line + '\n';
    }
  }
  return all;
}

// The first source is compiled last, by the command that links.
Compiler::Inputs Compiler::build(const fs::path& library) const {
  const std::string rule = library.string() + ".d";
  std::vector<std::string> used(recipe_.libraryFiles.begin(), recipe_.libraryFiles.end());
  Command command = command_;
  std::optional<PrecompiledHeader> header;
  std::future<void> precompiling;  // If that fails, the next edit is only slower.
  if (!headerCommand_.empty() &&
      contentsOfFile(recipe_.sources[0]).find("<convoy/producer.hpp>") != std::string::npos) {
    if (header.emplace(headerCommand_).exists()) {
      command.insert(command.begin() + 1, "-I" + header->folder().string());
    } else {
      precompiling = std::async(std::launch::async, [&] {
        header->make([&](const fs::path& from, const fs::path& to) {
          run(headerCommand_ + Command{"-x", "c++-header", "-c", from, "-o", to}, from);
        });
      });
    }
  }
  const auto compile = [&](const fs::path& source, const Command& rest) {
    run(command + Command{source, "-MMD", "-MT", "plugin", "-MF", rule} + afterSource_ + rest,
        source);
    used = used + prerequisites(contentsOfFile(rule));
  };
  Command objects;
  for (const fs::path& source : std::span(recipe_.sources).subspan(1)) {
    objects.push_back(fmt::format("{}.{}.o", library.string(), objects.size()));
    compile(source, {"-c", "-o", objects.back()});
  }
  const std::string linked = library.string() + ".linked";
  compile(recipe_.sources[0],
          Command{"-o", library, "-Xlinker", "--dependency-file=" + linked} + objects + linking_);
  if (header) {
    std::erase_if(
        used, [&](const std::string& path) { return path.starts_with(header->folder().string()); });
  }
  // The linker escapes nothing, but gives each file a line of its own that ends in a colon.
  std::set<std::string> archives;
  for (const std::string& line : linesOf(linked)) {
    if (line.ends_with(".a:")) archives.insert(line.substr(0, line.size() - 1));
  }
  return {used, {archives.begin(), archives.end()}};
}

}  // namespace convoy::detail
