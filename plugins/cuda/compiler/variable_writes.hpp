/// Finds code that keeps an event's state in a `__device__` variable.
#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "cuda/compiler/ptx.hpp"

namespace convoy::cuda {

/// Whether the function stores to one of the variables, or uses what an atomic on one returns. It
/// follows addresses through arithmetic, but not through memory or calls. An atomic whose result is
/// dropped does not count: it is how code keeps a total for the whole job.
inline bool writesVariable(const ptx::Function& function,
                           std::span<const std::string_view> variables) {
  std::set<std::string_view> addresses(variables.begin(), variables.end());
  const auto isAddress = [&](const ptx::Token& token) { return addresses.contains(token.text); };
  const std::set<std::string_view> arithmetic{"mov", "cvta", "add", "sub", "mad", "selp"};
  const ptx::Tokens body = function.body;
  for (std::size_t known = 0; std::exchange(known, addresses.size()) != addresses.size();) {
    for (std::size_t at = 0; at < body.size(); ++at) {
      const std::string_view operation = body[at].text.substr(0, body[at].text.find('.'));
      if (operation != "st" && operation != "atom" && !arithmetic.contains(operation)) continue;
      const ptx::Tokens operands = ptx::operandsAt(body, at);
      if (operands.size() < 3) continue;
      if (operation == "st") {
        if (isAddress(operands[1])) return true;
      } else if (operation == "atom") {
        if (operands.size() > 3 && isAddress(operands[3]) &&
            std::count(body.begin(), body.end(), operands[0].text) > 1)
          return true;
      } else if (std::ranges::any_of(operands.subspan(1), isAddress)) {
        addresses.insert(operands[0].text);
      }
    }
  }
  return false;
}

}  // namespace convoy::cuda
