#include "worlds/map_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "worlds/text.h"

namespace qtab {
namespace {

constexpr std::size_t kLongestTile = 40;
constexpr std::string_view kAsEmoji = "\xef\xb8\x8f";
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

/// A word of several tiles is a row. Words of one tile are cells, whose row ends with its line or
/// its bracket. Whatever could hide a missing cell is refused.
class MapParser {
 public:
  MapParser(std::string_view text, const Alphabet& alphabet, std::string_view hint)
      : text_(text), alphabet_(alphabet), hint_(hint) {
    for (const auto& [typed, meant] : alphabet) {
      if (typed.size() == 1) tiles_[static_cast<unsigned char>(typed[0])] = meant;
      spelled_out_ |= typed.size() > 1 || parse_index(typed);
    }
  }

  GridMap parse() && {
    while (at_ < text_.size()) {
      if (tile_at(at_).tile != 0) {
        read_word();
      } else {
        read_punctuation();
      }
    }
    end_line();
    if (open_brackets_ > 0) refuse(at_, "a bracket is never closed");
    if (map_.rows == 0) refuse(0, "the map is empty");
    // A list of strings is a list of rows, so ["S", "G"] is two.
    if (brackets_ == 1 && quoted_ && map_.rows == 1 && words_ == map_.columns) {
      std::swap(map_.rows, map_.columns);
    }
    return std::move(map_);
  }

 private:
  /// What lies between the last word, or the start of the line, and the next word.
  struct Gap {
    std::size_t delimiters = 0;
    std::size_t tabs = 0;
    bool quoted = false;

    std::size_t cells_passed() const { return delimiters > 0 ? delimiters : tabs; }
  };
  enum class Word { kNone, kCell, kRow };

  struct Found {
    char tile = 0;
    std::size_t length = 0;
  };

  Found tile_at(std::size_t offset) const {
    if (offset >= text_.size()) return {};
    const char plain = tiles_[static_cast<unsigned char>(text_[offset])];
    Found found{plain, plain != 0 ? 1U : 0U};
    if (!spelled_out_) return found;
    const std::string_view rest = text_.substr(offset, kLongestTile);
    // NumPy saves a map of numbers as 2.000000000000000000e+00.
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789+-.e"));
    const bool decimal = tiles_['.'] == 0 && digits.find_first_of(".+", 1) != digits.npos;
    for (const auto& [typed, meant] : alphabet_) {
      if (decimal && parse_whole(typed) && parse_whole(typed) == parse_whole(digits))
        return {meant, digits.size()};
      if (typed.size() > found.length && rest.starts_with(typed)) found = {meant, typed.size()};
    }
    if (found.tile != 0 && rest.substr(found.length).starts_with(kAsEmoji))
      found.length += kAsEmoji.size();
    return found;
  }

  std::size_t row_length() const { return map_.letters.size() - map_.rows * map_.columns; }
  [[noreturn]] void refuse(std::size_t offset, const std::string& cause) const {
    throw PlacedError(place_of(text_, offset), cause);
  }

  void read_punctuation() {
    const char mark = text_[at_];
    if (mark == '\n' || mark == '\r') {
      end_line();
    } else if (mark == ',' || mark == ';' || mark == '|') {
      ++gap_.delimiters;
    } else if (mark == '\t') {
      ++gap_.tabs;
    } else if (mark == ' ' || text_.substr(at_).starts_with(kNoBreakSpace)) {
      if (mark != ' ') ++at_;
    } else if (mark == '"' || mark == '\'') {
      gap_.quoted = quoted_ = true;
    } else if (mark == '[' || mark == '(') {
      end_line();
      ++brackets_;
      ++open_brackets_;
    } else if (mark == ']' || mark == ')') {
      if (open_brackets_-- == 0) refuse(at_, "this bracket was never opened");
      end_line();
    } else {
      refuse_unknown_tile();
    }
    ++at_;
  }

  [[noreturn]] void refuse_unknown_tile() const {
    std::size_t end = at_ + 1;
    while (end < text_.size() && (text_[end] & 0xc0) == 0x80) ++end;
    // The usual alphabet takes either case, and is shown by its letters.
    std::set<std::string> tiles;
    for (const auto& [typed, meant] : alphabet_) {
      tiles.insert(!hint_.empty() ? std::string(1, meant)
                   : typed == " " ? "space"
                                  : printable(typed));
    }
    refuse(at_, fmt::format("unknown tile {}; the tiles are {}{}",
                            quote(text_.substr(at_, end - at_)), fmt::join(tiles, " "), hint_));
  }

  void read_word() {
    std::size_t end = at_;
    std::size_t tiles = 0;
    for (Found found; (found = tile_at(end)).tile != 0; ++tiles) end += found.length;
    const Word word = tiles == 1 ? Word::kCell : Word::kRow;
    check_gap(word);
    if (map_.letters.size() + tiles > kMaxStates) {
      refuse(at_, fmt::format("the map is past the limit of {} cells", kMaxStates));
    }
    if (last_word_ == Word::kRow) end_row();
    while (at_ < end) {
      if (map_.rows > 0 && row_length() == map_.columns) first_extra_ = at_;
      const Found found = tile_at(at_);
      map_.letters += found.tile;
      at_ += found.length;
    }
    word_end_ = end;
    last_word_ = word;
    gap_ = {};
    ++words_;
  }

  void check_gap(Word word) {
    if (last_word_ == Word::kNone) {
      if (word == Word::kRow || brackets_ > 0) return;
      // A block of cells may start in any column of a spreadsheet, but all its rows in the same.
      if (map_.rows == 0) indent_ = gap_.cells_passed();
      if (gap_.cells_passed() != indent_) {
        refuse(at_, "this row starts in another column than the first; write F or . for floor");
      }
      return;
    }
    const bool only_spaces = gap_.cells_passed() == 0 && !gap_.quoted;
    if (word != last_word_ || (word == Word::kRow && only_spaces)) {
      refuse(
          word_end_,
          fmt::format("a gap inside a row; write F or . for floor, and one row a line{}", hint_));
    }
    if (word == Word::kCell && gap_.cells_passed() > 1) {
      refuse(at_, "a cell before this one is empty; write F or . for floor");
    }
  }

  void end_row() {
    const std::size_t length = row_length();
    if (length == 0) return;
    if (map_.rows == 0) map_.columns = length;
    if (length != map_.columns) {
      refuse(length > map_.columns ? first_extra_ : word_end_,
             fmt::format("this row has {} tile{}, but the first has {}", length,
                         length == 1 ? "" : "s", map_.columns));
    }
    ++map_.rows;
  }

  void end_line() {
    end_row();
    last_word_ = Word::kNone;
    gap_ = {};
  }

  std::string_view text_;
  const Alphabet& alphabet_;
  std::string_view hint_;
  bool spelled_out_ = false;  // Whether a tile may take several bytes.
  std::array<char, 256> tiles_{};
  GridMap map_;
  std::size_t at_ = 0;
  std::size_t word_end_ = 0;
  std::size_t first_extra_ = 0;
  std::size_t words_ = 0;
  std::size_t brackets_ = 0;
  std::size_t open_brackets_ = 0;
  std::size_t indent_ = 0;
  bool quoted_ = false;
  Word last_word_ = Word::kNone;
  Gap gap_;
};

}  // namespace

Alphabet alphabet_of(std::string_view typed, std::string_view meant) {
  Alphabet alphabet;
  for (std::size_t i = 0; i < typed.size(); ++i)
    alphabet.emplace_back(std::string(1, typed[i]), meant[i]);
  return alphabet;
}

Alphabet parse_alphabet(std::string_view text) {
  const std::vector<std::string> kinds = {"floor", "wall", "start", "goal", "hole"};
  Alphabet alphabet;
  for (std::size_t start = 0, end = 0; end != text.npos; start = end + 1) {
    end = text.find(',', start);
    const std::string_view entry = text.substr(start, end - start);
    const std::size_t equals = entry.rfind('=');
    std::string typed(equals == entry.npos ? ""
                      : equals == 1        ? entry.substr(0, 1)
                                           : trim(entry.substr(0, equals)));
    if (typed.ends_with(kAsEmoji)) typed.resize(typed.size() - kAsEmoji.size());
    if (typed.empty() || typed.size() > kLongestTile / 2 ||
        typed.find_first_of("\r\n") != typed.npos) {
      throw InputError(
          fmt::format("option tiles takes a list such as 0=floor,1=wall, and {} is not TILE=KIND",
                      quote(entry)));
    }
    if (typed == "space") typed = " ";
    const std::string kind = lower_case(trim(entry.substr(equals + 1)));
    const std::size_t place = std::find(kinds.begin(), kinds.end(), kind) - kinds.begin();
    if (place == kinds.size()) throw InputError(unknown_name("kind of tile", kind, kinds));
    for (const auto& earlier : alphabet) {
      if (earlier.first == typed) throw InputError("option tiles gives " + quote(typed) + " twice");
    }
    alphabet.emplace_back(typed, "FWSGH"[place]);
  }
  return alphabet;
}

GridMap parse_map(std::string_view text, const Alphabet& alphabet, std::string_view hint) {
  return MapParser(text, alphabet, hint).parse();
}

}  // namespace qtab
