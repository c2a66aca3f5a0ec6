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
  // In relocatable code, the names of a file's own variables begin with this.
  if (variable.starts_with("__nv_static_"))
    return variable.find('$') != std::string_view::npos ||
           variable.find("__unnamed") != std::string_view::npos;
  return variable.starts_with('$') || variable.starts_with("__") || variable.starts_with("_ZTV");
}

/// The names in one function that may hold the address of a variable.
class VariableAddresses {
 public:
  explicit VariableAddresses(const ptx::Module& module)
      : addresses_(module.pointers.begin(), module.pointers.end()), pointers_(addresses_) {
    for (const std::string_view variable : module.variables) {
      if (!isCompilersConstant(variable)) addresses_.insert(variable);
    }
  }

  std::size_t count() const { return addresses_.size() + pointers_.size(); }
  bool areIn(ptx::Tokens operands) const { return mentions(operands, addresses_); }

  /// Adds the results of an instruction that works on an address, or that `loads` one.
  void follow(ptx::Tokens operands, bool loads) {
    // The results are one register, or several in braces.
    const auto last =
        std::ranges::find(operands, operands[0] == "{" ? "}" : ",", &ptx::Token::text);
    const ptx::Tokens results(operands.begin(), last), sources(last, operands.end());
    const bool viaPointer = mentions(sources, pointers_);
    if (!areIn(sources) || (loads && !viaPointer)) return;
    for (const ptx::Token& result : results) {
      if (result == "{" || result == ",") continue;
      addresses_.insert(result.text);
      if (viaPointer) pointers_.insert(result.text);
    }
  }

 private:
  using Names = std::set<std::string_view>;

  static bool mentions(ptx::Tokens operands, const Names& names) {
    return std::ranges::any_of(operands,
                               [&](const ptx::Token& token) { return names.contains(token.text); });
  }

  Names addresses_;
  Names pointers_;  ///< Those from which another address can be loaded.
};

/// Whether the function writes to a variable, or lets the address of one out of its sight by
/// storing it or passing it on.
inline bool mayWriteVariable(const ptx::Function& function, const ptx::Module& module) {
  const std::set<std::string_view> writing{"atom", "red", "st"};
  const std::set<std::string_view> followed{"add", "and", "cvt", "cvta", "ld",   "mad", "max",
                                            "min", "mov", "or",  "selp", "shfl", "sub"};
  VariableAddresses addresses(module);
  const ptx::Tokens body = function.body;
  for (std::size_t known = 0; std::exchange(known, addresses.count()) != addresses.count();) {
    for (std::size_t at = 0; at < body.size(); ++at) {
      const std::string_view name = body[at].text.substr(0, body[at].text.find('.'));
      if (!writing.contains(name) && !followed.contains(name)) continue;
      const ptx::Tokens operands = ptx::operandsAt(body, at);
      if (!addresses.areIn(operands)) continue;
      if (writing.contains(name)) return true;
      addresses.follow(operands, name == "ld");
    }
  }
  return false;
}

}  // namespace convoy::cuda
