#include "model/case_id.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpubench {

namespace {

/// The parts of an id before this place name its bench.
constexpr std::size_t first_axis = 2;

/// The axis of each part of an id, and what stands before its value; empty for the bench's parts.
std::vector<std::pair<std::string, std::string>> axes_of(const Strings& parts) {
  std::vector<std::pair<std::string, std::string>> axes(std::min(parts.size(), first_axis));
  int unnamed = 0;
  for (auto i = first_axis; i < parts.size(); ++i) {
    // Google Benchmark writes "n:8".
    const auto& part = parts[i];
    const auto end = mentions(part, "=")    ? part.find('=')
                     : mentions(part, "::") ? std::string::npos
                                            : part.find(':');
    if (end != std::string::npos) {
      axes.emplace_back(part.substr(0, end), part.substr(0, end + 1));
    } else {
      axes.emplace_back(++unnamed == 1 ? "name" : fmt::format("name{}", unnamed), "");
    }
  }
  return axes;
}

}  // namespace

Strings axes_in(const std::string& id) {
  Strings axes;
  for (const auto& [axis, start] : axes_of(split(id, '/'))) {
    if (!axis.empty()) add_unique(axes, axis);
  }
  return axes;
}

std::optional<std::string> id_with(const std::string& id, const std::string& axis,
                                   const std::string& value) {
  auto parts = split(id, '/');
  const auto axes = axes_of(parts);
  for (auto i = first_axis; i < parts.size(); ++i) {
    if (axes[i].first != axis) continue;
    parts[i] = axes[i].second + value;
    return join(parts, "/");
  }
  return std::nullopt;
}

std::pair<std::string, std::string> take_axes(const std::string& id, const Strings& wanted) {
  const auto parts = split(id, '/');
  const auto axes = axes_of(parts);
  Strings rest;
  Strings taken;
  for (std::size_t i = 0; i < parts.size(); ++i)
    (i >= first_axis && contains(wanted, axes[i].first) ? taken : rest).push_back(parts[i]);
  return {join(rest, "/"), join(taken, "/")};
}

std::string encode_id_part(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F || c == '%' || c == '/' || c == '=') {
      encoded += fmt::format("%{:02X}", byte);
    } else {
      encoded += c;
    }
  }
  return encoded;
}

std::string device_key(const std::string& name) {
  std::string key;
  for (const char c : replace_all(replace_all(lower(name), "(r)", ""), "(tm)", "")) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.') {
      key += c;
    } else if (!key.empty() && key.back() != '-') {
      key += '-';
    }
  }
  if (key.ends_with('-')) key.pop_back();
  return key;
}

std::string suite_of(std::string_view id) { return std::string(id.substr(0, id.find('/'))); }

std::string bench_of(std::string_view id) {
  return std::string(id.substr(0, id.find('/', id.find('/') + 1)));
}

std::string moved_to(const std::string& bench, std::string_view id) {
  return bench + std::string(id.substr(bench_of(id).size()));
}

bool Selection::selects(std::string_view id) const {
  return (only_case.empty() || id == only_case) && passes_globs(filters, id);
}

bool Selection::expects(std::string_view id) const {
  if (shard && (shard->index != 1 || std::ranges::binary_search(shard->others, id))) return false;
  const auto rename = renamed.find(bench_of(id));
  const auto now = rename == renamed.end() ? std::string(id) : moved_to(rename->second, id);
  return (only_case.empty() || id == only_case) && passes_globs(filters, now) &&
         std::ranges::none_of(set_axes,
                              [&](const auto& axis) { return bench_of(axis) == bench_of(now); });
}

bool is_within(std::string_view id, std::string_view whole) {
  return id.starts_with(whole) && (id.size() == whole.size() || id[whole.size()] == '/');
}

bool may_match_within(std::string_view glob, const std::string& whole) {
  const auto fixed = glob.substr(0, glob.find_first_of("*?"));
  return fixed.starts_with(whole + "/") || (fixed != glob && (whole + "/").starts_with(fixed));
}

bool Selection::may_select_within(const std::string& whole) const {
  if (!only_case.empty() && !is_within(only_case, whole)) return false;
  return filters.empty() || std::ranges::any_of(filters, [&](const auto& glob) {
           return may_match_within(glob, whole);
         });
}

}  // namespace gpubench
