#include "store/results_file.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "store/imports.hpp"
#include "store/json_schema.hpp"
#include "store/result_fields.hpp"

namespace gpubench::store {
namespace {

void take_header(Json& json, const std::string& origin) {
  if (!json.is_object() || json["format"] != "gpubench") {
    throw InputError(origin + R"( is not a gpubench file: it lacks "format": "gpubench")");
  }
  const auto& version = json["version"];
  if (!version.is_number() || version < 1) {
    throw InputError(origin + R"(: "version" must be a number, 1 or more)");
  }
  if (version > format_version) {
    throw InputError(fmt::format(
        "{} has format version {}, from a newer gpubench; this one reads version {}. Upgrade it",
        origin, version.dump(), format_version));
  }
  json.erase("format");
  json.erase("version");
}

/// What is wrong with a case that has the right fields; empty if nothing is.
std::string fault_of(const CaseResult& result) {
  if (suite_of(result.id).empty()) return "has no suite in its id";
  if (result.gates && result.gates->time_pct.value_or(1) <= 0)
    return "has a threshold that is not positive";
  if (result.code && result.code->main &&
      (result.code->main->grid.size() != 3 || result.code->main->block.size() != 3))
    return "has a launch whose grid or block lacks a side";
  if (result.not_timed && result.timing) return R"(is "not_timed" but has a "timing")";
  if (!result.timing)
    return result.status == Status::ok && !result.profile && !result.not_timed
               ? R"(is "ok" but has no "timing")"
               : "";
  const auto& timing = *result.timing;
  const auto negative = [](double ns) { return ns < 0; };
  if (negative(timing.time_ns) || std::ranges::any_of(timing.rounds_ns, negative)) {
    return "has a negative time";
  }
  if (timing.setup.chunk < 0 || timing.tick_ns < 0) return "has a negative chunk or tick";
  if (timing.confirm_from < 0 || timing.confirm_from > std::ssize(timing.rounds_ns)) {
    return R"(has a "confirm_from" outside its rounds)";
  }
  return {};
}

/// Checks each case as it comes, so that a bad file is refused before it has taken much memory.
class CaseChecker {
 public:
  CaseChecker(const std::string& origin, bool unmeasured)
      : origin_(origin), unmeasured_(unmeasured) {}

  void operator()(CaseResult& result) {
    const auto fault = ids_.insert(result.id).second ? fault_of(result) : "is there twice";
    if (!fault.empty() && !unmeasured_)
      throw InputError(fmt::format("{}: case '{}' {}", origin_, result.id, fault));
    if (result.timing && result.timing->rounds_ns.empty())
      result.timing->rounds_ns = {result.timing->time_ns};
  }

 private:
  const std::string& origin_;
  bool unmeasured_;
  std::unordered_set<std::string> ids_;
};

Results results_in(Json json, const std::string& origin, bool need_times) {
  take_header(json, origin);
  auto cases = Json::array();
  if (json.contains("cases") && json["cases"].is_array()) std::swap(cases, json["cases"]);
  auto results = read_value<Results>(std::move(json), origin);
  if (need_times && results.unmeasured)
    throw InputError(origin + " is from `check`, and holds no times");
  try {
    check_shared_size(Json::array({results.device.key,
                                   Writer::write(results.environment.value_or(Provenance{}))}),
                      cases.size());
  } catch (const InputError& error) {
    throw InputError(origin + ": " + error.what());
  }
  CaseChecker check(origin, results.unmeasured);
  std::deque<CaseResult> read;
  for (auto& each : cases)
    check(read.emplace_back(
        read_value<CaseResult>(std::move(each), origin, fmt::format(".cases[{}]", read.size()))));
  results.cases.reserve(read.size());
  for (; !read.empty(); read.pop_front()) results.cases.push_back(std::move(read.front()));
  return results;
}

/// The item of a list that stands for the same thing as one of another: by its name, else its
/// place.
Json* same_item(Json& list, const Json& item, std::size_t place) {
  for (const char* key : {"name", "metric", "reason"}) {
    if (!item.is_object() || !item.contains(key)) continue;
    const auto is_same = [&](const Json& each) { return each.value(key, Json()) == item[key]; };
    if (place < list.size() && is_same(list[place])) return &list[place];
    const auto found = std::ranges::find_if(list, is_same);
    return found == list.end() ? nullptr : &*found;
  }
  return place < list.size() ? &list[place] : nullptr;
}

/// Adds to `target` what `whole` has and `known` lacks, at every depth.
void graft(const Json& whole, const Json& known, Json& target) {
  for (std::size_t i = 0; whole.is_array() && target.is_array() && i < whole.size(); ++i) {
    if (auto* item = whole[i] == known[i] ? nullptr : same_item(target, whole[i], i))
      graft(whole[i], known[i], *item);
  }
  if (!whole.is_object() || !target.is_object()) return;
  for (const auto& [key, value] : whole.items()) {
    if (!known.contains(key)) {
      target.emplace(key, value);
    } else if (target.contains(key)) {
      graft(value, known[key], target[key]);
    }
  }
}

template <class T>
void keep_unknown(const T& stored, T& replacement) {
  const auto whole = Writer::write(stored);
  const auto known = Writer::write(stored, Unknown::dropped);
  if (whole == known) return;
  auto target = Writer::write(replacement);
  graft(whole, known, target);
  replacement = read_value<T>(std::move(target), "a merged entry");
}

}  // namespace

std::string to_json(const Results& results, Unknown unknown) {
  auto json = Writer::write(results, unknown);
  json["format"] = "gpubench";
  json["version"] = format_version;
  return dump(json, 2);
}

Results parse_results(std::string_view text, const std::string& origin) {
  return results_in(parse_json(text, origin), origin, false);
}

std::vector<Results> parse_any_results(std::string_view text, const std::string& origin) {
  const bool may_be_foreign = mentions(text, R"("benchmarks")");
  auto json =
      may_be_foreign ? parse_json(without_non_finite(text), origin) : parse_json(text, origin);
  std::vector<Results> runs;
  if (auto imported = import_results(json, origin)) {
    std::ranges::for_each(runs.emplace_back(std::move(*imported)).cases,
                          CaseChecker(origin, false));
  } else if (json.is_array() && !json.empty()) {
    for (auto& each : json) runs.push_back(results_in(std::move(each), origin, true));
  } else {
    runs.push_back(results_in(std::move(json), origin, true));
  }
  return runs;
}

std::string results_schema() {
  auto schema = SchemaWriter::describe<Results>();
  schema.update({{"$schema", "http://json-schema.org/draft-07/schema#"},
                 {"title", "gpubench results and baselines"}});
  schema["properties"].update(
      {{"format", {{"const", "gpubench"}}}, {"version", {{"const", format_version}}}});
  for (const char* key : {"format", "version"}) schema["required"].push_back(key);
  return dump(schema, 2);
}

Results read_results(const fs::path& path) {
  const auto origin = display_path(path);
  auto json = parse_json(read_text(path, max_results_bytes), origin);
  auto results = results_in(std::move(json), origin, true);
  std::erase_if(results.cases,
                [](const CaseResult& result) { return result.is_missing() || result.not_timed; });
  return results;
}

void keep_unknown_fields(const CaseResult& stored, CaseResult& replacement) {
  keep_unknown(stored, replacement);
}

void keep_unknown_fields(const Results& stored, Results& replacement) {
  keep_unknown(stored, replacement);
}

}  // namespace gpubench::store
