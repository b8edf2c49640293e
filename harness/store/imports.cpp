#include "store/imports.hpp"

#include "store/tool_results.hpp"
#include "util/quantities.hpp"

namespace gpubench::store {

std::optional<double> number_in(const Json& value) {
  if (value.is_string()) return parse_double(value.get<std::string>());
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::string word_in(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

void check_shared_size(const Json& shared, std::size_t cases) {
  constexpr std::size_t usual_bytes = 8 << 10;
  constexpr std::size_t most_bytes = 16 << 20;
  if (const auto size = dump(shared, -1).size(); size > usual_bytes && size * cases > most_bytes)
    throw InputError(fmt::format(
        "its device, program and environment take {} bytes, which is too much to keep with each "
        "of {} cases",
        size, cases));
}

std::string without_non_finite(std::string_view text) {
  std::string mended;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto rest = text.substr(i + (text[i] == '-' ? 1 : 0));
    if (const std::size_t size = quoted                         ? 0
                                 : rest.starts_with("NaN")      ? 3
                                 : rest.starts_with("Infinity") ? 8
                                                                : 0;
        size > 0) {
      mended += "null";
      i = text.size() - rest.size() + size - 1;
      continue;
    }
    mended += text[i];
    if (text[i] == '"') quoted = !quoted;
    if (text[i] == '\\' && i + 1 < text.size()) mended += text[++i];
  }
  return mended;
}

std::optional<Results> import_results(Json& json, const std::string& origin) {
  if (!json.is_object() || json.contains("format") || !json.contains("benchmarks"))
    return std::nullopt;
  const bool nvbench = json.contains("devices") || json.contains("meta");
  try {
    return nvbench ? import_nvbench(json) : import_gbench(json);
  } catch (const InputError& error) {
    throw InputError(origin + ": " + error.what());
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is not as {} writes it: {}", origin,
                                 nvbench ? "NVBench" : "Google Benchmark", error.what()));
  }
}

Results parse_tool_results(const std::string& text) {
  const auto mended = without_non_finite(text);
  // Google Benchmark writes each benchmark as it ends, and the closing brackets at its exit.
  for (const char* end : {"", "]}"}) {
    auto json = Json::parse(mended + end, nullptr, false);
    if (auto results = import_results(json, "the program's file of results"))
      return std::move(*results);
  }
  return {};
}

}  // namespace gpubench::store
