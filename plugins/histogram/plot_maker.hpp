#pragma once

#include <functional>

#include "histogram/plot.hpp"

namespace convoy::histogram {

/// How a program takes a module's histogram from memory.
class PlotMaker {
 public:
  /// Has `receiver` called at the end of the job. Call this before the module's keys are read,
  /// since it then needs no file.
  virtual void deliverTo(std::function<void(const Plot&)> receiver) = 0;

 protected:
  ~PlotMaker() = default;
};

}  // namespace convoy::histogram
