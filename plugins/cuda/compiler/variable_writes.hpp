/// Finds code that may keep an event's state in a `__device__` variable.
#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "cuda/compiler/ptx.hpp"

namespace convoy::cuda {

/// Whether the compiler has made the variable for a string, a constant array or a class's table of
/// virtual functions. Nothing writes to those, though their addresses are passed on.
inline bool isCompilersConstant(std::string_view variable) {
  return variable.starts_with('$') || variable.starts_with("__") || variable.starts_with("_ZTV");
}

/// Whether the function writes to a variable, or lets the address of one out of its sight by
/// storing it or passing it on. Addresses are followed through all instructions but loads.
inline bool mayWriteVariable(const ptx::Function& function, const ptx::Module& module) {
  std::set<std::string_view> addresses, pointers(module.pointers.begin(), module.pointers.end());
  for (const std::string_view variable : module.variables) {
    if (!isCompilersConstant(variable)) addresses.insert(variable);
  }
  const auto mentions = [](ptx::Tokens operands, const std::set<std::string_view>& names) {
    return std::ranges::any_of(operands,
                               [&](const ptx::Token& token) { return names.contains(token.text); });
  };
  const std::set<std::string_view> writing{"atom", "red", "st"};
  const std::set<std::string_view> arithmetic{"add", "and", "cvt", "cvta", "mad",  "max",
                                              "min", "mov", "or",  "selp", "shfl", "sub"};
  const ptx::Tokens body = function.body;
  const auto found = [&] { return addresses.size() + pointers.size(); };
  for (std::size_t known = 0; std::exchange(known, found()) != found();) {
    for (std::size_t at = 0; at < body.size(); ++at) {
      const std::string_view name = body[at].text.substr(0, body[at].text.find('.'));
      if (name != "ld" && !writing.contains(name) && !arithmetic.contains(name)) continue;
      const ptx::Tokens operands = ptx::operandsAt(body, at);
      if (!mentions(operands, addresses)) continue;
      if (writing.contains(name)) return true;
      // The results are one register, or several in braces.
      const auto last =
          std::ranges::find(operands, operands[0] == "{" ? "}" : ",", &ptx::Token::text);
      const ptx::Tokens results(operands.begin(), last), sources(last, operands.end());
      const bool viaPointer = mentions(sources, pointers);
      if (!mentions(sources, addresses) || (name == "ld" && !viaPointer)) continue;
      for (const ptx::Token& result : results) {
        if (result == "{" || result == ",") continue;
        addresses.insert(result.text);
        if (viaPointer) pointers.insert(result.text);
      }
    }
  }
  return false;
}

}  // namespace convoy::cuda
