#include "cuda/compiler/call_graph.hpp"

#include "cuda/compiler/sweeping.hpp"
#include "cuda/compiler/variable_writes.hpp"

namespace convoy::cuda {

namespace {

/// The functions that the driver supplies.
bool isSystemCall(std::string_view name) {
  return name == "vprintf" || name == "__assertfail" || name == "malloc" || name == "free";
}

std::optional<Obstacle> obstacleIn(std::string_view word) {
  for (const char* start : {"%cluster", "%nclusterid", "clusterlaunchcontrol.", ".explicitcluster",
                            ".reqnctapercluster"}) {
    if (word.starts_with(start)) return Obstacle::Clusters;
  }
  if (word == "%gridid" || word == "%total_smem_size" || word == "%aggr_smem_size")
    return Obstacle::Register;
  return std::nullopt;
}

}  // namespace

bool comesFromEntry(std::string_view word) {
  word = word.substr(0, word.find('.'));
  return word == "%ctaid" || word == "%nctaid" || word == "%dynamic_smem_size";
}

CallGraph::CallGraph(const ptx::Module& module, bool relocatable) {
  for (const ptx::Function& function : module.functions) nodes_[function.name];
  for (const std::string_view word : module.initialisers) {
    if (nodes_.contains(word)) pointedTo_.insert(word);
  }
  for (const ptx::Function& function : module.functions) {
    read(function);
    if (mayWriteVariable(function, module)) nodes_.at(function.name).add(Obstacle::WritesVariable);
  }
  while (inherit(relocatable)) {
  }
}

void CallGraph::read(const ptx::Function& function) {
  Node& node = nodes_.at(function.name);
  for (const ptx::Tokens part : {function.directives, function.body}) {
    for (const ptx::Token& token : part) {
      node.needsEntry |= comesFromEntry(token.text);
      node.add(obstacleIn(token.text));
    }
  }
  const ptx::Tokens body = function.body;
  for (std::size_t at = 0; at < body.size(); ++at) {
    node.bindsBlock |= bindsBlock(function, at);
    node.threadsMeet |= makesThreadsMeet(body[at].text);
    if (const auto callee = ptx::calleeAt(body, at)) {
      const std::string_view name = body[at = *callee].text;
      if (nodes_.contains(name)) {
        node.callees.insert(name);
      } else if (name.starts_with('%')) {
        node.callsPointer = node.bindsBlock = true;
      } else if (!isSystemCall(name)) {
        node.add(Obstacle::OtherFile);
      }
    } else if (nodes_.contains(body[at].text)) {
      pointedTo_.insert(body[at].text);
    }
  }
}

bool CallGraph::inherit(bool relocatable) {
  // A call through a pointer reaches the function itself, which sees the merged grid.
  const bool pointersAreSafe =
      !relocatable && std::ranges::none_of(pointedTo_, [this](std::string_view name) {
        return needsEntry(name) || obstacleOf(name);
      });
  const bool pointersMayWrite = std::ranges::any_of(pointedTo_, [this](std::string_view name) {
    return obstacleOf(name) == Obstacle::WritesVariable;
  });
  bool changed = false;
  for (auto& [name, node] : nodes_) {
    const auto facts = [&own = node] {
      return std::tuple(own.needsEntry, own.obstacle, own.bindsBlock, own.threadsMeet);
    };
    const std::tuple before = facts();
    if (node.callsPointer && !pointersAreSafe)
      node.add(pointersMayWrite ? Obstacle::WritesVariable : Obstacle::FunctionPointer);
    for (const std::string_view callee : node.callees) {
      node.needsEntry |= needsEntry(callee);
      node.add(obstacleOf(callee));
      node.bindsBlock |= nodes_.at(callee).bindsBlock;
      node.threadsMeet |= threadsMeet(callee);
    }
    changed |= before != facts();
  }
  return changed;
}

bool CallGraph::needsEntry(std::string_view function) const {
  const auto found = nodes_.find(function);
  return found != nodes_.end() && found->second.needsEntry;
}

}  // namespace convoy::cuda
