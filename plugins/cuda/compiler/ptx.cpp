#include "cuda/compiler/ptx.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace convoy::cuda::ptx {

namespace {

bool isWordLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         std::string_view("_$%.").find(letter) != std::string_view::npos;
}

bool isName(const Token& token) { return token.text.find_first_of(".()0123456789") != 0; }

std::string_view firstNameIn(Tokens tokens) {
  const auto name = std::ranges::find_if(tokens, isName);
  return name != tokens.end() ? name->text : std::string_view();
}

std::size_t lengthThrough(std::string_view text, std::string_view end) {
  return std::min(text.find(end, 2), text.size() - end.size()) + end.size();
}

std::size_t lengthOfSpace(std::string_view text) {
  for (std::string_view rest = text;;) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (!rest.starts_with("//") && !rest.starts_with("/*")) return text.size() - rest.size();
    rest.remove_prefix(lengthThrough(rest, rest[1] == '/' ? "\n" : "*/"));
  }
}

std::size_t lengthOfToken(std::string_view text) {
  std::size_t length = 1;
  if (text[0] == '"') {
    while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  // An opcode may have a double colon in it, as ld.param::entry.u32 does.
  while (isWordLetter(text[0]) && length < text.size()) {
    const bool colons = text.substr(length).starts_with("::");
    if (!colons && !isWordLetter(text[length])) break;
    length += colons ? 2 : 1;
  }
  return length;
}

/// The position of the bracket or brace that closes the one at `open`, or else the end.
std::size_t closing(Tokens tokens, std::size_t open) {
  std::size_t at = open;
  for (int depth = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "(" || tokens[at] == "{") ++depth;
    if ((tokens[at] == ")" || tokens[at] == "}") && --depth == 0) break;
  }
  return at;
}

/// Takes the tokens of one function from the front of `rest`, which follows `.entry` or `.func`.
/// Returns false if it is only declared there.
bool takeFunction(Tokens& rest, Function& function) {
  const auto take = [&](std::size_t count) {
    const Tokens taken = rest.first(std::min(count, rest.size()));
    rest = rest.subspan(taken.size());
    return taken;
  };
  const auto takeEnclosed = [&](std::string_view opening) {
    if (rest.empty() || rest[0] != opening) return Tokens();
    const Tokens inside = take(closing(rest, 0)).subspan(1);
    take(1);
    return inside;
  };
  std::size_t name = 0;
  while (name < rest.size() && (rest[name] == "(" || rest[name].text.starts_with('.')))
    name = (rest[name] == "(" ? closing(rest, name) : name) + 1;
  function.results = take(name);
  if (rest.empty()) return false;
  function.name = take(1)[0].text;
  function.parameters = takeEnclosed("(");

  std::size_t end = 0;
  for (bool inPragma = false; end < rest.size() && rest[end] != "{"; ++end) {
    if (rest[end] == ";" && !inPragma) return false;
    if (rest[end] == ";" || rest[end] == ".pragma") inPragma = !inPragma;
  }
  function.directives = take(end);
  function.body = takeEnclosed("{");
  return true;
}

std::size_t numberIn(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::vector<Token> tokensOf(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t space = 0; (space = lengthOfSpace(text)) < text.size();) {
    const std::size_t length = lengthOfToken(text.substr(space));
    tokens.push_back({text.substr(0, space), text.substr(space, length)});
    text.remove_prefix(space + length);
  }
  return tokens;
}

}  // namespace

Module::Module(std::string_view text) : tokens(tokensOf(text)) {
  bool inInitialiser = false;
  std::string_view previous, declared;
  for (Tokens rest = tokens; !rest.empty();) {
    const std::string_view word = rest[0].text;
    rest = rest.subspan(1);
    if (word == ".entry" || word == ".func") {
      Function function{};
      function.isKernel = word == ".entry";
      if (previous == ".visible" || previous == ".weak") function.linkage = previous;
      if (takeFunction(rest, function)) functions.push_back(function);
    }
    if (word == ".global" || word == ".const") declared = firstNameIn(rest);
    if (word == ".global") variables.push_back(declared);
    isDebugBuild |= word == "debug" && previous == "," && !inInitialiser;
    inInitialiser = word == "=" || (inInitialiser && word != ";");
    if (inInitialiser) initialisers.push_back(word);
    if (inInitialiser && isName(Token{{}, word}) && std::ranges::count(variables, word) > 0 &&
        !word.starts_with('$'))
      pointers.push_back(declared);
    previous = word;
  }
}

std::vector<Parameter> Function::listParameters() const {
  std::vector<Parameter> all(parameters.empty() ? 0 : 1);
  std::string_view previous;
  for (const auto& [before, word] : parameters) {
    Parameter& last = all.back();
    if (word == ",") {
      all.emplace_back();
    } else if (previous == "[") {
      last.bytes *= numberIn(word);
    } else if (previous == ".align") {
      // After the type, it is the alignment of what a pointer points to.
      if (last.bytes == 0) last.alignment = numberIn(word);
    } else if (word.starts_with('.')) {
      if (last.bytes == 0 && word.size() > 2) last.bytes = numberIn(word.substr(2)) / 8;
    } else if (isWordLetter(word[0])) {
      last.name = word;
    }
    previous = word;
  }
  return all;
}

std::optional<std::size_t> calleeAt(Tokens body, std::size_t at) {
  if ((body[at] != "call" && body[at] != "call.uni") || at + 1 == body.size()) return std::nullopt;
  // The results, if there are any, come first.
  const std::size_t callee = body[at + 1] == "(" ? closing(body, at + 1) + 2 : at + 1;
  return callee + 1 < body.size() ? std::optional(callee) : std::nullopt;
}

Tokens operandsAt(Tokens body, std::size_t at) {
  const Tokens rest = body.subspan(at + 1);
  return {rest.begin(), std::ranges::find(rest, ";", &Token::text)};
}

std::string textOf(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) text.append(token.before).append(token.text);
  return text;
}

}  // namespace convoy::cuda::ptx
