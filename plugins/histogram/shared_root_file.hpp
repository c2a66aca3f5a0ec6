#pragma once

#include <mutex>

#include "histogram/root_histograms.hpp"

namespace convoy::histogram {

/// A ROOT file that several histograms of a job name. It is written once all have been added.
class SharedRootFile {
 public:
  /// Each histogram calls this before any is added.
  static std::shared_ptr<SharedRootFile> join(const std::string& path) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<SharedRootFile>> files;
    const std::scoped_lock lock(mutex);
    std::erase_if(files, [](const auto& file) { return file.second.expired(); });
    std::shared_ptr<SharedRootFile> file = files[path].lock();
    if (file == nullptr) files[path] = file = std::make_shared<SharedRootFile>();
    ++file->expected_;
    return file;
  }

  void add(const std::string& path, const std::string& name, const Plot& plot) {
    plots_.emplace(name, plot);
    if (plots_.size() == expected_) RootHistograms::load().write(path, plots_);
  }

 private:
  NamedPlots plots_;
  std::size_t expected_ = 0;
};

}  // namespace convoy::histogram
