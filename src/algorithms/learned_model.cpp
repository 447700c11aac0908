#include "qtab/algorithms/detail/learned_model.h"

namespace qtab {

LearnedModel::LearnedModel(std::size_t states, std::size_t actions)
    : actions_(actions), slots_(states * actions, kNone), first_links_(states, kNone) {}

void LearnedModel::save(NamedArrays& arrays) const { arrays.put<Record>("model", records_); }

void LearnedModel::load(NamedArrays& arrays) {
  for (const Record& record : arrays.take<Record>("model")) remember_with_links(record);
  rebuild_queue();
}

void LearnedModel::append(const Record& seen) {
  slots_[seen.state * actions_ + seen.action] = records_.size();
  records_.push_back(seen);
}

void LearnedModel::remember_with_links(const Record& seen) {
  const std::uint32_t& slot = slots_[seen.state * actions_ + seen.action];
  if (slot == kNone) {
    links_.emplace_back();
  } else {
    unlink(slot);
  }
  remember(seen);
  link(slot);
}

void LearnedModel::link(std::uint32_t slot) {
  std::uint32_t& first = first_links_[records_[slot].next];
  links_[slot] = {kNone, first};
  if (first != kNone) links_[first].previous = slot;
  first = slot;
}

void LearnedModel::unlink(std::uint32_t slot) {
  const auto [previous, next] = links_[slot];
  (previous == kNone ? first_links_[records_[slot].next] : links_[previous].next) = next;
  if (next != kNone) links_[next].previous = previous;
}

// A raised priority leaves its old entry in the queue; `dequeue` skips those.
void LearnedModel::enqueue(std::uint32_t slot, double priority) {
  records_[slot].priority = priority;
  queue_.emplace(priority, slot);
  if (queue_.size() > 2 * records_.size() + 64) rebuild_queue();
}

std::uint32_t LearnedModel::dequeue() {
  while (!queue_.empty()) {
    const auto [priority, slot] = queue_.top();
    queue_.pop();
    if (records_[slot].priority != priority) continue;
    records_[slot].priority = 0;
    return slot;
  }
  return kNone;
}

void LearnedModel::rebuild_queue() {
  queue_ = {};
  for (std::uint32_t slot = 0; slot < records_.size(); ++slot) {
    if (records_[slot].priority > 0) queue_.emplace(records_[slot].priority, slot);
  }
}

}  // namespace qtab
