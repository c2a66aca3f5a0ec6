#pragma once

#include "interpreter.hpp"
#include "pieces/piece_worker.hpp"

namespace convoy::python {

/// A `_core.Handout`. Its function `commit` is valid only for as long as the argument is.
nb::dict describeHandout(const detail::Handout& handout);

/// The report and the files, as `commit` takes them.
nb::tuple describeResult(const detail::PieceResult& result);

}  // namespace convoy::python
