#pragma once

#include <string>
#include <vector>

#include "util/text.hpp"

namespace gpubench::report {

/// No line for a terminal is wider, but for a single word that is.
inline constexpr std::size_t page_width = 100;

enum class Tone { plain, good, bad, warning, dim };

/// How text for a terminal is dressed.
struct Style {
  bool colour = false;

  /// The text, made safe for a terminal, in the colour of a tone.
  std::string paint(const std::string& text, Tone tone) const;
};

/// Text broken at spaces into lines that fit the page; it keeps its own line breaks.
std::string wrap(const std::string& text, std::size_t first_indent, std::size_t indent);

/// Aligned columns. A first cell that is too long for the page gets a line of its own, so that a
/// case id is never cut.
class Grid {
 public:
  struct Cell {
    Cell(std::string content = {}, Tone colour = Tone::plain)
        : text(std::move(content)), tone(colour) {}
    std::string text;
    Tone tone;
  };

  /// A heading that starts with '>' makes a right-aligned column. Empty columns are left out.
  explicit Grid(const Strings& headings);
  void add_row(std::vector<Cell> cells);
  /// Text that stands under the last row.
  void add_note(const std::string& text);
  bool empty() const { return rows_.size() == 1; }
  std::string render(const Style& style) const;

 private:
  struct Row {
    std::vector<Cell> cells;
    std::string notes;
  };

  std::vector<std::size_t> widths() const;

  std::vector<bool> right_aligned_;
  std::vector<Row> rows_;
};

}  // namespace gpubench::report
