/// Reads as much of PTX as is needed to copy a function with changes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace convoy::cuda::ptx {

/// A name, an opcode, a directive, a number, a string or one other character.
struct Token {
  std::string_view before;  ///< The spaces and comments since the last token.
  std::string_view text;

  bool operator==(std::string_view other) const { return text == other; }
};
using Tokens = std::span<const Token>;

struct Parameter {
  std::string_view name;
  std::size_t bytes = 0;  ///< 0 for an opaque type.
  std::size_t alignment = 0;
};

/// A kernel or a device function that the file defines.
struct Function {
  bool isKernel;
  std::string_view linkage;  ///< ".visible", ".weak" or nothing.
  std::string_view name;
  Tokens results;     ///< What stands before the name.
  Tokens parameters;  ///< Without the brackets.
  Tokens directives;  ///< What stands before the body.
  Tokens body;        ///< Without the braces.

  std::vector<Parameter> listParameters() const;
};

/// The text has to outlive the module.
struct Module {
  explicit Module(std::string_view text);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  std::vector<Token> tokens;
  std::vector<Function> functions;
  std::vector<std::string_view> initialisers;  ///< The words that give variables their values.
  std::vector<std::string_view> variables;     ///< Those in global memory.
  std::vector<std::string_view>
      pointers;  ///< Variables and constants that begin with the address of one.
  bool isDebugBuild = false;
};

/// If a `call` instruction begins at `at`, returns the position of the function or the register
/// that it calls.
std::optional<std::size_t> calleeAt(Tokens body, std::size_t at);

/// What follows the opcode at `at`, up to the semicolon.
Tokens operandsAt(Tokens body, std::size_t at);

std::string textOf(Tokens tokens);

}  // namespace convoy::cuda::ptx
