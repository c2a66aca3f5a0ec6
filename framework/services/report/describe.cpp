#include "report/describe.hpp"

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/parameters.hpp"
#include "config/wiring.hpp"

namespace convoy::detail {

namespace {

std::string kindName(const ModuleType& type) {
  constexpr std::array names{"source", "conditions module", "producer", "filter", "sink"};
  const bool producer = type.kind == Kind::Producer;
  return fmt::format("{}{}{}",
                     type.side == Side::Device             ? "device "
                     : type.side == Side::Host && producer ? "host "
                                                           : "",
                     type.calling == Calling::WholeBatch && producer ? "batch " : "",
                     names.at(static_cast<std::size_t>(type.kind)));
}

std::string entry(const Declaration& member, const std::string& details) {
  return fmt::format("  {:<16} {}\n  {:<16} {}\n", member.name, member.description, "", details);
}

std::string describePort(const ProductType& type, Place place) {
  std::string text = describeProduct(type) + (place == Place::Device ? ", on the device" : "");
  if (type.schema == nullptr) return text;
  std::vector<std::string> columns;
  for (const Column& column : type.schema->columns()) {
    columns.push_back(std::string(typeName(column.type)) + " " + column.name +
                      (column.notes.unit.empty() ? "" : " [" + column.notes.unit + "]"));
  }
  return fmt::format("{}: {}", text, fmt::join(columns, ", "));
}

std::string dotText(std::string text) {
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  boost::replace_all(text, "&", "&amp;");
  return text;
}

const char* styleOf(const Node& node) {
  if (node.role != Node::Role::Module) return R"(shape=plaintext, style="", fontcolor="#666666")";
  if (node.is(Kind::Filter)) return R"(fillcolor="#fdebc0")";
  if (node.onDevice) return R"(fillcolor="#d5ecc2")";
  return R"(fillcolor="#e4ecf5")";
}

}  // namespace

std::string listModules(const Registry& registry) {
  std::string text;
  for (const auto& [name, known] : registry.modules()) {
    text += fmt::format("{:<20} {:<21} {}\n", name, kindName(*known.type), known.type->description);
  }
  return text;
}

std::string describeModule(const Registry::Entry& known) {
  const ModuleType& type = *known.type;
  const auto module = type.make();
  std::string text =
      fmt::format("{}: {}\nA {}{}, from {}\n", type.name, type.description, kindName(type),
                  type.needsCuda ? " that needs CUDA" : "", known.shownAs);
  std::string inputs;
  for (const InputSpec* input : module->convoyInputs) {
    if (!input->hasKey()) continue;
    const bool anyTables = input->list && input->place == Place::Host;
    inputs += entry(*input, fmt::format("{}{}{}", input->list && !anyTables ? "a list, each " : "",
                                        anyTables ? "a list of tables"
                                                  : describePort(input->type, input->place),
                                        input->optional ? "; optional" : ""));
  }
  if (!inputs.empty()) text += "\nInputs\n" + inputs;
  if (!module->convoyOutputs.empty()) text += "\nOutputs\n";
  for (const OutputSpec* output : module->convoyOutputs)
    text += entry(*output, describePort(output->type, output->place));
  if (!module->convoyParameters.empty()) text += "\nParameters\n";
  for (const ParameterSpec* parameter : module->convoyParameters) {
    std::string byDefault = "required";
    if (parameter->byDefault) {
      const std::string value = formatItems(*parameter, *parameter->byDefault);
      byDefault = value.empty() ? "optional" : "default " + value;
    }
    text += entry(*parameter, describeType(*parameter) + "; " + byDefault);
  }
  return text;
}

std::string drawGraph(const Plan& plan) {
  std::string text = R"(digraph pipeline {
  node [shape=box, style="rounded,filled", fontname="Helvetica"];
  edge [fontname="Helvetica", fontsize=10];
)";
  for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
    const Node& node = plan.nodes[index];
    const std::string label = node.role == Node::Role::Module
                                  ? dotText(node.label) + "\\n" + dotText(node.instance->type->name)
                                  : node.typeName();
    text += fmt::format("  n{} [label=\"{}\", {}];\n", index, label, styleOf(node));
    for (const int input : node.inputs) {
      const Product& product = plan.products[input];
      text += fmt::format("  n{} -> n{} [label=\" {}\"];\n", product.node, index,
                          dotText(product.output->name));
    }
    for (const int filter : node.after) {
      if (node.inputs.empty()) text += fmt::format("  n{} -> n{} [style=dashed];\n", filter, index);
    }
    if (node.when != Node::none)
      text += fmt::format("  n{} -> n{} [label=\" when\", style=dashed];\n", node.when, index);
  }
  return text + "}\n";
}

}  // namespace convoy::detail
