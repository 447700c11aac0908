#include "qtab/model/message.h"

#include <algorithm>

namespace qtab {

Message& Message::operator+=(const Message& more) {
  for (const auto& [name, value, begin, end] : more.mentions) {
    mentions.push_back({name, value, text.size() + begin, text.size() + end});
  }
  text += more.text;
  return *this;
}

Message mention(const std::string& name, const std::string& value) {
  Message message(value.empty() ? name : name + '=' + value);
  message.mentions.push_back({name, value, 0, message.text.size()});
  return message;
}

std::string as_flag(const Mention& setting) {
  std::string flag = "--" + setting.name;
  std::replace(flag.begin(), flag.end(), '_', '-');
  return setting.value.empty() || setting.value == "true" ? flag : flag + ' ' + setting.value;
}

std::string respelled(std::string_view text, std::span<const Mention> mentions,
                      const Spelling& spelling) {
  std::string result;
  std::size_t done = 0;
  for (const Mention& setting : mentions) {
    result.append(text.substr(done, setting.begin - done)).append(spelling(setting));
    done = setting.end;
  }
  return result.append(text.substr(done));
}

}  // namespace qtab
