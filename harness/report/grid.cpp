#include "report/grid.hpp"

#include <algorithm>
#include <array>

namespace gpubench::report {
namespace {

constexpr std::size_t gutter = 2;
constexpr std::size_t note_indent = 4;

}  // namespace

std::string Style::paint(const std::string& text, Tone tone) const {
  constexpr std::array codes{"", "\033[32m", "\033[1;31m", "\033[33m", "\033[2m"};
  if (!colour || tone == Tone::plain || text.empty()) return printable(text);
  return codes.at(static_cast<std::size_t>(tone)) + printable(text) + "\033[0m";
}

std::string wrap(const std::string& text, std::size_t first_indent, std::size_t indent) {
  const auto lines = split(printable(text), '\n');
  std::string wrapped(first_indent, ' ');
  std::size_t column = first_indent;
  bool fresh = true;
  for (const auto& word : split(lines.front(), ' ')) {
    if (!fresh && column + 1 + display_width(word) > page_width) {
      wrapped += "\n" + std::string(indent, ' ');
      column = indent;
      fresh = true;
    }
    wrapped += fresh ? word : " " + word;
    column += display_width(word) + (fresh ? 0 : 1);
    fresh = false;
  }
  // Further lines are another program's output, and stay as it wrote them.
  for (std::size_t i = 1; i < lines.size(); ++i)
    wrapped += "\n" + std::string(indent, ' ') + lines[i];
  return wrapped + "\n";
}

Grid::Grid(const Strings& headings) : rows_(1) {
  for (const auto& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    rows_[0].cells.emplace_back(heading.substr(right_aligned_.back() ? 1 : 0), Tone::dim);
  }
}

void Grid::add_row(std::vector<Cell> cells) {
  cells.resize(right_aligned_.size());
  for (auto& cell : cells) cell.text = printable(cell.text);
  rows_.push_back({std::move(cells)});
}

void Grid::add_note(const std::string& text) {
  if (!text.empty()) rows_.back().notes += wrap(text, note_indent, note_indent + 2);
}

std::vector<std::size_t> Grid::widths() const {
  std::vector<std::size_t> widths(right_aligned_.size());
  std::size_t others = 0;
  for (std::size_t column = 1; column < widths.size(); ++column) {
    for (std::size_t row = 1; row < rows_.size(); ++row) {
      widths[column] = std::max(widths[column], display_width(rows_[row].cells[column].text));
    }
    if (widths[column] == 0) continue;
    widths[column] = std::max(widths[column], display_width(rows_[0].cells[column].text));
    others += gutter + widths[column];
  }
  for (const auto& row : rows_) {
    const auto width = display_width(row.cells[0].text);
    if (width + others <= page_width) widths[0] = std::max(widths[0], width);
  }
  return widths;
}

std::string Grid::render(const Style& style) const {
  const auto width = widths();
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < width.size(); ++column) {
      if (column > 0 && width[column] == 0) continue;
      const auto& cell = row.cells[column];
      const auto painted = style.paint(cell.text, cell.tone);
      if (display_width(cell.text) > width[column]) {
        line += painted + "\n" + std::string(width[column] + gutter, ' ');
        continue;
      }
      const std::string padding(width[column] - display_width(cell.text), ' ');
      line += (right_aligned_[column] ? padding + painted : painted + padding) +
              std::string(gutter, ' ');
    }
    line.erase(line.find_last_not_of(" \n") + 1);
    text += line + "\n" + row.notes;
  }
  return text;
}

}  // namespace gpubench::report
