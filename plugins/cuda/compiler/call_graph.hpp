#pragma once

#include <map>
#include <set>

#include "cuda/compiler/ptx.hpp"
#include "cuda/twin.hpp"

namespace convoy::cuda {

/// Whether a word is a special register whose value a twin takes from its entry.
bool comesFromEntry(std::string_view word);

/// What holds for each function of a file, together with all that it may call.
class CallGraph {
 public:
  /// A `relocatable` file will be linked with others, so a pointer may lead into one of those.
  CallGraph(const ptx::Module& module, bool relocatable);

  /// Whether the function needs to know the entry that it runs for.
  bool needsEntry(std::string_view function) const;
  std::optional<Obstacle> obstacleOf(std::string_view function) const {
    return nodes_.at(function).obstacle;
  }
  /// Whether a kernel can have a sweeper, and whether its threads must then end each block
  /// together.
  bool canBeSwept(std::string_view kernel) const { return !nodes_.at(kernel).bindsBlock; }
  bool threadsMeet(std::string_view kernel) const { return nodes_.at(kernel).threadsMeet; }

 private:
  struct Node {
    bool needsEntry = false;
    std::optional<Obstacle> obstacle;
    std::set<std::string_view> callees;
    bool callsPointer = false;
    bool bindsBlock = false, threadsMeet = false;

    void add(std::optional<Obstacle> other) { obstacle = std::max(obstacle, other); }
  };

  void read(const ptx::Function& function);
  /// Has each function inherit from its callees. Returns whether that has changed anything.
  bool inherit(bool relocatable);

  std::map<std::string_view, Node> nodes_;
  std::set<std::string_view> pointedTo_;
};

}  // namespace convoy::cuda
