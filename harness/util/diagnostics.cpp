#include "util/diagnostics.hpp"

#include <fmt/core.h>

#include "util/error.hpp"

namespace gpubench {
namespace {

constexpr std::size_t max_shown = 100;
constexpr std::size_t max_context = 120;

std::string render(const SpecError& fault) {
  const auto& [source, line, column] = fault.at;
  auto text = fmt::format("{}:{}:{}: error: {}\n", source->name, line, column, fault.what());
  if (line == 0 || line > source->lines.size()) return text;
  const std::string_view whole = source->lines[line - 1];
  const auto first = offset_of_column(whole, column > max_context ? column - max_context : 1);
  const auto shown = [&](std::size_t end_column) {
    const auto part = whole.substr(first, offset_of_column(whole, end_column) - first);
    return replace_all(printable(part), "\t", " ");
  };
  const std::string indent(display_width(shown(column)), ' ');
  return text + fmt::format("{:>5} | {}\n      | {}^\n", line, shown(column + max_context), indent);
}

}  // namespace

std::size_t offset_of_column(std::string_view line, std::size_t column) {
  std::size_t seen = 0;
  for (std::size_t offset = 0; offset < line.size(); ++offset) {
    seen += display_width(line.substr(offset, 1));
    if (seen >= column) return offset;
  }
  return line.size();
}

void Diagnostics::add(const Position& at, const std::string& message) {
  faults_.try_emplace({at.source->name, at.line, at.column}, at, message);
}

void Diagnostics::throw_if_any() const {
  if (faults_.empty()) return;
  auto text = count_of(faults_.size(), "error") + " in the spec, so nothing was run\n";
  std::vector<SpecError> shown;
  for (const auto& [place, fault] : faults_) {
    if (shown.size() == max_shown) {
      text += fmt::format("and {} more\n", faults_.size() - max_shown);
      break;
    }
    text += render(shown.emplace_back(fault));
  }
  text.pop_back();
  throw SpecFaults(text, std::move(shown));
}

}  // namespace gpubench
