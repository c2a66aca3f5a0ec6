/// Stands in for ptxas while convoy-nvcc runs. It appends the twins to the PTX file that it is
/// given, and has the real ptxas, which CONVOY_PTXAS names, assemble that. A file that builds
/// without twins always builds here too.
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <iostream>
#include <regex>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

#include "cuda/compiler/twin_writer.hpp"

namespace convoy::cuda {

namespace {

/// The largest block of threads with that many registers. A multiprocessor has four files of 16,384
/// registers, and hands them to whole warps in steps of 8 a thread.
int largestBlock(int registers) {
  const int warpsInFile = 16'384 / (32 * ((std::max(registers, 1) + 7) / 8 * 8));
  return std::min(1024, 4 * warpsInFile * 32);
}

/// From what `ptxas -v` prints: the kernels whose twins could not run the blocks that they can.
TwinWriter::BlockSizes findGreedyTwins(const std::string& messages) {
  const std::regex kernel("Compiling entry function '"), used(R"(Used (\d+) registers)");
  TwinWriter::BlockSizes sizes, greedy;
  std::istringstream lines(messages);
  std::string name;
  for (std::string line; std::getline(lines, line);) {
    if (std::smatch found; std::regex_search(line, found, kernel)) {
      name = found.suffix().str().substr(0, found.suffix().str().find('\''));
    } else if (std::regex_search(line, found, used)) {
      sizes[name] = largestBlock(std::stoi(found[1]));
    }
  }
  for (const auto& [original, size] : sizes) {
    const std::string start = original + std::string(twinSuffix);
    const auto twin = sizes.lower_bound(start);
    if (twin != sizes.end() && twin->first.starts_with(start) && twin->second < size)
      greedy[original] = size;
  }
  return greedy;
}

/// By renaming, since nvcc may be assembling the same file for another architecture.
void replaceContents(const std::string& path, const std::string& text) {
  const std::string draft = fmt::format("{}.{}", path, getpid());
  std::ofstream file(draft);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << text;
  file.close();
  std::filesystem::rename(draft, path);
}

std::string contentsOf(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

/// Returns whether the command succeeds. What it prints goes to the file `log`, if that is given.
bool succeeds(std::vector<std::string> command, const char* log = nullptr) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  if (log != nullptr) {
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  }
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

bool assemble(const std::vector<std::string>& command) {
  const auto given = [&](const char* flag) { return std::ranges::count(command, flag) > 0; };
  const auto file =
      std::ranges::find_if(command, [](const std::string& word) { return word.ends_with(".ptx"); });
  if (file == command.end()) return succeeds(command);
  const std::string text = contentsOf(*file);
  const TwinWriter writer(text, given("--compile-only"));
  if (!writer.hasWork()) return succeeds(command);

  std::vector<std::string> verbose = command;
  verbose.emplace_back("-v");
  std::string messages;
  const auto assemblesWith = [&](const std::string& twins) {
    replaceContents(*file, text + twins);
    const std::string log = fmt::format("{}.{}.log", *file, getpid());
    const bool assembled = succeeds(verbose, log.c_str());
    messages = contentsOf(log);
    std::filesystem::remove(log);
    return assembled;
  };
  std::string sweepers = writer.sweepers();
  bool assembled = assemblesWith(writer.twins() + sweepers);
  if (!assembled && !std::exchange(sweepers, "").empty()) assembled = assemblesWith(writer.twins());
  if (const auto greedy = findGreedyTwins(messages); assembled && !greedy.empty()) {
    assembled =
        assemblesWith(writer.twins(greedy) + sweepers) || assemblesWith(writer.twins() + sweepers);
  }
  if (!assembled) {
    replaceContents(*file, text + writer.giveUp(Obstacle::NotAssembled));
    return succeeds(command);
  }
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    const bool isDetail = line.starts_with("ptxas info") || line.starts_with(' ');
    if (!isDetail || given("-v") || given("--verbose")) std::cerr << line << '\n';
  }
  return true;
}

}  // namespace

}  // namespace convoy::cuda

int main(int argc, char** argv) try {
  std::vector<std::string> command(argv, argv + argc);
  const char* real = std::getenv("CONVOY_PTXAS");
  if (real == nullptr) throw std::runtime_error("this program is for convoy-nvcc to run");
  command[0] = real;
  return convoy::cuda::assemble(command) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "convoy-nvcc: " << error.what() << '\n';
  return 1;
}
