#include "cuda/compiler/twin_writer.hpp"

#include <fmt/format.h>

#include "cuda/compiler/sweeping.hpp"

namespace convoy::cuda {

namespace {

/// Begins a twin. It finds the block's entry, and its number among the blocks of that entry.
constexpr std::string_view findEntryCode = R"(
	.reg .b64 %convoy_entry, %convoy_entries;
	.reg .b32 %convoy_block, %convoy_low, %convoy_high, %convoy_middle, %convoy_first;
	.reg .pred %convoy_test;
	ld.param.u64 %convoy_entries, [convoy_entries];
	cvta.to.global.u64 %convoy_entries, %convoy_entries;
	ld.param.u32 %convoy_high, [convoy_searched];
	mov.u32 %convoy_block, %ctaid.x;
	mov.u32 %convoy_low, %ctaid.y;
	mov.u32 %convoy_first, 0;
	setp.eq.u32 %convoy_test, %convoy_high, 0;
	@%convoy_test bra.uni $convoy_found;
$convoy_halve:
	add.u32 %convoy_middle, %convoy_low, %convoy_high;
	shr.u32 %convoy_middle, %convoy_middle, 1;
	mad.wide.u32 %convoy_entry, %convoy_middle, {entryBytes}, %convoy_entries;
	ld.global.nc.u32 %convoy_first, [%convoy_entry+{firstTeam}];
	setp.eq.u32 %convoy_test, %convoy_middle, %convoy_low;
	@%convoy_test bra.uni $convoy_found;
	setp.le.u32 %convoy_test, %convoy_first, %convoy_block;
	selp.b32 %convoy_low, %convoy_middle, %convoy_low, %convoy_test;
	selp.b32 %convoy_high, %convoy_high, %convoy_middle, %convoy_test;
	bra.uni $convoy_halve;
$convoy_found:
	mad.wide.u32 %convoy_entry, %convoy_low, {entryBytes}, %convoy_entries;
	sub.u32 %convoy_block, %convoy_block, %convoy_first;
	ld.global.nc.u32 %convoy_high, [%convoy_entry+{extent}];
	setp.eq.u32 %convoy_test, %convoy_high, 0;
	@%convoy_test ret;)";

/// A sweeper's block takes every `gridDim.x`th block of its entry, since the blocks that have work
/// are often neighbours.
constexpr std::string_view sweepCode = R"(
	.reg .b64 %convoy_entry;
	.reg .b32 %convoy_block, %convoy_blocks, %convoy_step;
	.reg .pred %convoy_test, %convoy_true;
	ld.param.u64 %convoy_entry, [convoy_entries];
	cvta.to.global.u64 %convoy_entry, %convoy_entry;
	mov.u32 %convoy_block, %ctaid.y;
	mad.wide.u32 %convoy_entry, %convoy_block, {entryBytes}, %convoy_entry;
	ld.global.nc.u32 %convoy_blocks, [%convoy_entry+{extent}];
	mov.u32 %convoy_block, %ctaid.x;
	mov.u32 %convoy_step, %nctaid.x;
	setp.eq.u32 %convoy_true, 0, 0;
$convoy_sweep:
	setp.ge.u32 %convoy_test, %convoy_block, %convoy_blocks;
	@%convoy_test ret;
	{{{body}
	}}
$convoy_next:{meet}
	add.u32 %convoy_block, %convoy_block, %convoy_step;
	bra $convoy_sweep;)";

/// A thread that has left the kernel no longer holds up a barrier. A sweeper's thread has not
/// really left, so it keeps passing the barrier until all threads say there that they are done.
constexpr std::string_view meetWhenDoneCode = R"(
	barrier.red.and.pred %convoy_test, 0, %convoy_true;
	@!%convoy_test bra $convoy_next;)";
constexpr std::string_view sweepersBarrier = "barrier.red.and.pred %convoy_test, 0, !%convoy_true";

/// Works out what stands in for the special registers. ptxas drops what the function does not use.
/// The loop runs at most once. It is there because ptxas turns a mere branch into predicates, and
/// the blocks of a flat grid would then step through the divisions too.
constexpr std::string_view readEntryCode = R"(
	.reg .v4 .b32 %convoy_ctaid, %convoy_nctaid;
	.reg .b32 %convoy_dynamic_smem_size;
	.reg .pred %convoy_flat;
	ld.global.nc.v2.u32 {{%convoy_nctaid.x, %convoy_nctaid.y}}, [%convoy_entry+{grid}];
	ld.global.nc.v2.u32 {{%convoy_nctaid.z, %convoy_dynamic_smem_size}}, [%convoy_entry+{grid}+8];
	mov.v4.b32 %convoy_ctaid, {{%convoy_block, 0, 0, 0}};
$convoy_place:
	setp.lt.u32 %convoy_flat, %convoy_ctaid.x, %convoy_nctaid.x;
	@%convoy_flat bra.uni $convoy_placed;
	div.u32 %convoy_ctaid.z, %convoy_ctaid.x, %convoy_nctaid.x;
	rem.u32 %convoy_ctaid.x, %convoy_ctaid.x, %convoy_nctaid.x;
	rem.u32 %convoy_ctaid.y, %convoy_ctaid.z, %convoy_nctaid.y;
	div.u32 %convoy_ctaid.z, %convoy_ctaid.z, %convoy_nctaid.y;
	bra.uni $convoy_place;
$convoy_placed:)";
static_assert(offsetof(PlainEntry, sharedBytes) == offsetof(PlainEntry, grid) + 12);

std::string readEntry() {
  return fmt::format(readEntryCode, fmt::arg("grid", offsetof(PlainEntry, grid)));
}

bool has(ptx::Tokens tokens, std::string_view start) {
  return std::ranges::any_of(
      tokens, [&](const ptx::Token& token) { return token.text.starts_with(start); });
}

/// The heading of the copy of a device function that twins call. It is told their entry.
std::string headingOfCopy(const ptx::Function& function) {
  return fmt::format("\n.func{} {}{}(.reg .b64 %convoy_entry, .reg .b32 %convoy_block{}{}){}",
                     textOf(function.results), function.name, twinSuffix,
                     function.parameters.empty() ? "" : ",", textOf(function.parameters),
                     textOf(function.directives));
}

std::string emptyKernel(const ptx::Function& kernel, Obstacle obstacle) {
  return fmt::format("\n{} .entry {}{}{}{}()\n{{\n\tret;\n}}\n", kernel.linkage, kernel.name,
                     obstacleSuffix, static_cast<int>(obstacle), kernel.listParameters().size());
}

/// Each parameter's name becomes that of a register, which holds the argument's address.
std::string addressesOfArguments(const ptx::Function& kernel, EntryLayout& layout) {
  std::string code;
  for (const ptx::Parameter& parameter : kernel.listParameters()) {
    code += fmt::format("\n\t.reg .b64 {0};\n\tadd.u64 {0}, %convoy_entry, {1};", parameter.name,
                        layout.add(parameter.bytes));
  }
  return code;
}

std::string headingOfTwin(const ptx::Function& kernel, std::string_view suffix) {
  return fmt::format(
      "\n{} .entry {}{}{}(.param .u64 convoy_entries, .param .u32 convoy_searched){}",
      kernel.linkage, kernel.name, suffix, kernel.listParameters().size(),
      textOf(kernel.directives));
}

/// Begins a call of a function's copy, and moves `at` to the last token that this stands for.
std::string startOfCall(ptx::Tokens body, std::size_t& at, std::size_t callee) {
  const std::string start = fmt::format("{}{}{}, (%convoy_entry, %convoy_block", body[at].text,
                                        textOf(body.subspan(at + 1, callee - at)), twinSuffix);
  const bool hasList = callee + 3 < body.size() && body[callee + 1] == ",";
  at = callee + (hasList ? 2 : 0);
  return start + (!hasList ? ")" : body[at + 1] == ")" ? "" : ",");
}

/// Turns an opcode on the parameter space into one on `space`.
std::string inSpace(std::string_view opcode, std::string_view space) {
  const std::size_t start = opcode.find(".param");
  return fmt::format("{}{}{}", opcode.substr(0, start), space,
                     opcode.substr(std::min(opcode.find('.', start + 1), opcode.size())));
}

/// The results of calls lie in the parameter space too, but their addresses cannot be taken.
bool loadsArgument(ptx::Tokens operands, const std::set<std::string_view>& parameters) {
  const auto bracket = std::ranges::find(operands, "[", &ptx::Token::text);
  return operands.end() - bracket > 1 &&
         (bracket[1].text.starts_with('%') || parameters.contains(bracket[1].text));
}

}  // namespace

TwinWriter::TwinWriter(std::string_view text, bool relocatable)
    : module_(text), graph_(module_, relocatable) {
  for (const std::string_view suffix : {twinSuffix, obstacleSuffix}) {
    if (text.find(suffix) != std::string_view::npos) return;
  }
  for (const ptx::Function& function : module_.functions) {
    if (function.isKernel && function.name.find("6convoy6detail11runOnDevice") == std::string::npos)
      kernels_.push_back(&function);
  }
}

std::string TwinWriter::giveUp(Obstacle obstacle) const {
  std::string text;
  for (const ptx::Function* kernel : kernels_)
    text += emptyKernel(*kernel, std::max(obstacle, obstacleOf(*kernel).value_or(obstacle)));
  return text;
}

std::string TwinWriter::twins(const BlockSizes& blockSizes) const {
  // The debugger's tables name the labels within functions, which copies would repeat.
  if (module_.isDebugBuild) return giveUp(Obstacle::DebugBuild);
  std::string declarations, definitions;
  for (const ptx::Function& function : module_.functions) {
    if (function.isKernel || !graph_.needsEntry(function.name)) continue;
    declarations += headingOfCopy(function) + ";";
    definitions += headingOfCopy(function) + "\n{" + readEntry() + bodyOf(function) + "\n}\n";
  }
  for (const ptx::Function* kernel : kernels_) {
    const std::optional<Obstacle> obstacle = obstacleOf(*kernel);
    definitions += obstacle ? emptyKernel(*kernel, *obstacle) : twinOf(*kernel, blockSizes);
  }
  return declarations + definitions;
}

std::string TwinWriter::sweepers() const {
  std::string text;
  for (const ptx::Function* kernel : kernels_) {
    if (!module_.isDebugBuild && !obstacleOf(*kernel) && graph_.canBeSwept(kernel->name))
      text += sweeperOf(*kernel);
  }
  return text;
}

std::optional<Obstacle> TwinWriter::obstacleOf(const ptx::Function& kernel) const {
  const std::optional<Obstacle> inCode = graph_.obstacleOf(kernel.name);
  for (const ptx::Parameter& parameter : kernel.listParameters()) {
    if (parameter.bytes == 0 ||
        (parameter.alignment > EntryLayout::alignment && has(kernel.body, "cvta.param")))
      return std::max(inCode, std::optional(Obstacle::Parameter));
  }
  return inCode;
}

std::string TwinWriter::twinOf(const ptx::Function& kernel, const BlockSizes& blockSizes) const {
  EntryLayout layout;
  const std::string addresses = addressesOfArguments(kernel, layout);
  std::string heading = headingOfTwin(kernel, twinSuffix);
  const bool bounded = has(kernel.directives, ".maxn") || has(kernel.directives, ".reqntid");
  if (const auto size = blockSizes.find(kernel.name); size != blockSizes.end() && !bounded)
    heading += fmt::format("\n.maxntid {}", size->second);
  return fmt::format("{}\n{{{}{}{}{}\n}}\n", heading,
                     fmt::format(findEntryCode, fmt::arg("entryBytes", layout.entryBytes()),
                                 fmt::arg("firstTeam", offsetof(detail::EntryHeader, firstTeam)),
                                 fmt::arg("extent", offsetof(detail::EntryHeader, extent))),
                     readEntry(), addresses, bodyOf(kernel));
}

std::string TwinWriter::sweeperOf(const ptx::Function& kernel) const {
  EntryLayout layout;
  const std::string addresses = addressesOfArguments(kernel, layout);
  return fmt::format(
      "{}\n{{{}\n}}\n", headingOfTwin(kernel, sweeperSuffix),
      fmt::format(sweepCode, fmt::arg("entryBytes", layout.entryBytes()),
                  fmt::arg("extent", offsetof(detail::EntryHeader, extent)),
                  fmt::arg("body", readEntry() + addresses + bodyOf(kernel, true)),
                  fmt::arg("meet", graph_.threadsMeet(kernel.name) ? meetWhenDoneCode : "")));
}

std::string TwinWriter::bodyOf(const ptx::Function& function, bool sweeps) const {
  const ptx::Tokens body = function.body;
  std::set<std::string_view> parameters;
  for (const ptx::Parameter& parameter : function.listParameters())
    parameters.insert(parameter.name);

  std::string text;
  for (std::size_t at = 0; at < body.size(); ++at) {
    const std::string_view word = body[at].text;
    text += body[at].before;
    if (const auto callee = ptx::calleeAt(body, at);
        callee && graph_.needsEntry(body[*callee].text)) {
      text += startOfCall(body, at, *callee);
    } else if (sweeps && leavesKernel(word)) {
      text += "bra $convoy_next";
    } else if (sweeps && isPlainBarrier(body, at)) {
      text += sweepersBarrier;
      ++at;
    } else if (comesFromEntry(word)) {
      text.append("%convoy_").append(word.substr(1));
    } else if (function.isKernel && word.starts_with("ld.param") &&
               loadsArgument(ptx::operandsAt(body, at), parameters)) {
      text += inSpace(word, ".global.nc");
    } else if (word.starts_with("cvta.param") || word.starts_with("cvta.to.param")) {
      text += inSpace(word, ".global");
    } else {
      text += word;
    }
  }
  return text;
}

}  // namespace convoy::cuda
