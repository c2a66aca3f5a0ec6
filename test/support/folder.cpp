#include "support/folder.hpp"

#include <array>
#include <fmt/format.h>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "base/clock.hpp"
#include "report/wording.hpp"

namespace convoy::test {

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "convoy-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  root_ = name;
  fs::create_directory(path_ = root_ / "work");
  // So that commands need no quotes, whatever the checkout's path.
  fs::create_symlink(configFolder(), root_ / "config");
  fs::create_symlink(testModules(), root_ / "test_modules.so");
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

std::string Folder::read(const std::string& name) const { return contentsOf(path_ / name); }

std::string Folder::readBins(const std::string& name) const {
  std::istringstream lines(read(name));
  std::string text;
  bool hasRecord = false;
  for (std::string line; std::getline(lines, line);) {
    hasRecord = (hasRecord && !line.empty()) || line.ends_with(",coverage");
    text += line.substr(0, hasRecord ? line.rfind(',') : line.size()) + "\n";
  }
  return text;
}

std::set<std::string> Folder::names(const std::string& inside) const {
  std::set<std::string> names;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(path_ / inside, missing))
    names.insert(entry.path().filename());
  return names;
}

std::string Folder::must(const std::string& command) const {
  const Outcome outcome = run(command);
  if (outcome.status == 0) return outcome.out;
  throw std::runtime_error(
      fmt::format("{}\nended with {}:\n{}{}", command, outcome.status, outcome.out, outcome.err));
}

pid_t Folder::start(const std::string& command) const {
  const auto word = [](const fs::path& path) { return detail::shellWord(path.string()); };
  std::string script = fmt::format(
      "cd {}; exec </dev/null >../out 2>../err\n"
      "export PATH={}:$PATH CONFIG={} MODULES={} PYTHON={} XDG_CACHE_HOME=$PWD/../cache\n{}",
      word(path_), word(detail::installationRoot() / "bin"), word(root_ / "config"),
      word(root_ / "test_modules.so"), word(CONVOY_PYTHON), command);
  std::string shell = "bash", flag = "-ec";
  const std::array<char*, 4> words{shell.data(), flag.data(), script.data(), nullptr};

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t process = 0;
  const int error = posix_spawnp(&process, words[0], nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::runtime_error("cannot start a shell");
  return process;
}

Outcome Folder::wait(pid_t process) const {
  int status = 0;
  waitpid(process, &status, 0);
  const auto written = [this](const char* name) {
    return fs::exists(root_ / name) ? contentsOf(root_ / name) : "";
  };
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), written("out"),
          written("err")};
}

std::string contentsOf(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::vector<std::vector<double>> numbersIn(const std::string& csv) {
  std::vector<std::vector<double>> rows;
  std::istringstream lines(csv.substr(csv.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    std::vector<double>& row = rows.emplace_back();
    std::istringstream cells(line);
    for (std::string cell; std::getline(cells, cell, ',');)
      row.push_back(std::strtod(cell.c_str(), nullptr));
  }
  return rows;
}

bool eventually(const std::function<bool()>& holds) {
  for (const double end = detail::now() + 60; detail::now() < end;
       std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (holds()) return true;
  }
  return false;
}

}  // namespace convoy::test
