#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace qtab {

/// Finds the state or the action that a file names: by its name, exactly or loosely, else by its
/// number. It refers to the names.
class LabelIndex {
 public:
  LabelIndex(const std::vector<std::string>& names, std::size_t count, bool labelled);

  /// Of two with the same name, `expected` is preferred.
  std::optional<std::size_t> find(const std::string& text, std::size_t expected = -1) const;

 private:
  const std::vector<std::string>& names_;
  std::size_t
      count_;  // 0 where labels are numbers, so that a missing one is not taken for another.
  std::unordered_map<std::string_view, std::size_t> exact_;
  std::unordered_map<std::string, std::size_t> loose_;
};

}  // namespace qtab
