#include "workload/build_rules.hpp"

#include <chrono>
#include <cmath>

#include "util/elf.hpp"
#include "util/quantities.hpp"

namespace gpubench {
namespace {

constexpr const char* list_of_targets = "CMakeFiles/TargetDirectories.txt";

Strings names_in_rule(const std::string& text) {
  Strings names;
  for (const auto& word : split(text, ' ')) {
    if (!word.empty() && word != "|") names.push_back(replace_all(word, "\t", " "));
  }
  return names;
}

}  // namespace

BuildRules::BuildRules(fs::path folder)
    : folder_(std::move(folder)),
      target_folders_(split(trim(read_if_present(folder_ / list_of_targets)), '\n')) {
  read_rules(folder_ / "build.ninja");
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder_ / "CMakeFiles", ignored)) {
    if (entry.path().extension() == ".ninja") read_rules(entry);
  }
  for (const auto& target : target_folders_) read_rules(fs::path(target) / "build.make");
}

fs::path BuildRules::folder_of(const fs::path& file) {
  for (auto at = file.parent_path(); at.has_relative_path(); at = at.parent_path()) {
    if (std::error_code ignored; fs::exists(at / list_of_targets, ignored)) return at;
  }
  return {};
}

std::vector<fs::path> BuildRules::outputs() const {
  std::vector<fs::path> files;
  for (const auto& [file, inputs] : inputs_) files.emplace_back(file);
  return files;
}

void BuildRules::read_rules(const fs::path& file) {
  const bool is_ninja = file.extension() == ".ninja";
  const auto text = replace_all(read_if_present(file), is_ninja ? "$\n" : "\\\n", " ");
  copies_if_different_ = copies_if_different_ || mentions(text, "copy_if_different");
  for (auto line : split(text, '\n')) {
    if (!mentions(line, ":") || mentions(line, ": phony") ||
        (is_ninja ? !line.starts_with("build ") : line.starts_with('\t')))
      continue;
    // What follows two bars only sets an order.
    line = replace_all(line.substr(0, line.find(" || ")), is_ninja ? "$ " : "\\ ", "\t");
    const auto colon = line.find(':');
    for (const auto& output : names_in_rule(line.substr(0, colon)))
      inputs_[located(output)] += " " + line.substr(colon + 1);
  }
}

/// Ninja moves the compilers' lists into one file. Each of its records gives the next name, or else
/// an object, a time and the object's inputs.
void BuildRules::read_ninja_headers() {
  constexpr std::string_view start("# ninjadeps\n\4\0\0\0", 16);
  constexpr std::uint32_t lists_inputs = 1U << 31;
  auto& headers = ninja_headers_.emplace();
  const auto bytes = read_if_present(folder_ / ".ninja_deps");
  for (auto at = start.size(); bytes.starts_with(start) && at + 4 <= bytes.size();) {
    const auto head = read_at<std::uint32_t>(bytes, at);
    const std::size_t size = head & ~lists_inputs;
    if (size < 4 || size % 4 != 0 || at + 4 + size > bytes.size()) return;
    const auto record = slice(bytes, at + 4, size);
    at += 4 + size;
    if ((head & lists_inputs) == 0) {
      ninja_names_.emplace_back(record.substr(0, std::min(record.find('\0'), size - 4)));
    } else if (const auto object = read_at<std::uint32_t>(record, 0);
               object < ninja_names_.size()) {
      auto& inputs = headers[located(ninja_names_[object])] = {};
      for (std::size_t i = 12; i < size; i += 4)
        inputs.push_back(read_at<std::uint32_t>(record, i));
    }
  }
}

std::vector<fs::path> BuildRules::inputs_of(const fs::path& file) {
  if (!makes(file)) return {};
  std::vector<fs::path> inputs;
  if (file.extension() == ".o") {
    read_rules(file.string() + ".d");
    if (!ninja_headers_) read_ninja_headers();
    for (const auto place : ninja_headers_.value()[file]) {
      if (place < ninja_names_.size()) inputs.push_back(located(ninja_names_[place]));
    }
  }
  for (const auto& name : names_in_rule(inputs_.at(file))) inputs.push_back(located(name));
  return inputs;
}

bool BuildRules::has_logged(const fs::path& file) const {
  const auto written = std::chrono::file_clock::to_sys(fs::last_write_time(file));
  const auto written_ns = static_cast<double>(written.time_since_epoch().count());
  for (const auto& line : split(read_if_present(folder_ / ".ninja_log"), '\n')) {
    // The rule's start and end in milliseconds, a time within those, and its output.
    const auto fields = split(line, '\t');
    if (fields.size() < 4 || located(fields[3]) != file) continue;
    const auto number = [&](std::size_t i) { return parse_double(fields[i]).value_or(0); };
    if (std::abs(written_ns - number(2)) <= (number(1) - number(0) + 1) * millisecond) return true;
  }
  return false;
}

}  // namespace gpubench
