/// The histograms that a job gives to Python.
#pragma once

#include <filesystem>
#include <map>

#include "histogram/plot.hpp"
#include "interpreter.hpp"

namespace convoy::python {

/// By the label of their module.
using Plots = std::map<std::string, histogram::Plot>;

/// Adds the file "histograms" to the folder of a piece, unless there are none.
void storeInPiece(const Plots& plots, const std::filesystem::path& folder);
/// Adds up those of a job's pieces. It gives nothing if the `convoy` command has made any of them.
Plots joinPieces(std::span<const std::filesystem::path> folders, const Coverage& whole);

/// A dict of `_core.Plot`s.
nb::dict describePlots(const Plots& plots);
/// See `_core.join_plots`.
nb::dict joinPlots(const nb::list& results, bool force);

}  // namespace convoy::python
