#include "qtab/algorithms/detail/named_arrays.h"

#include "qtab/model/errors.h"

namespace qtab {

void refuse_damaged(std::string_view what) {
  throw InputError("it is damaged: its " + printable(what) + " is missing or impossible");
}

std::vector<std::uint64_t> NamedArrays::take_array(const std::string& name, bool real,
                                                   std::size_t& count) {
  const auto entry = arrays.extract(name);
  if (entry.empty() || entry.mapped().words.empty()) return {};
  Array& array = entry.mapped();
  if (array.real != real || (count != 0 && count != array.words.size())) refuse_damaged(name);
  count = array.words.size();
  return std::move(array.words);
}

}  // namespace qtab
