#include <algorithm>

#include "spec/bench.hpp"

namespace gpubench::spec {
namespace {

bool applies(const Node& entry, const Scope& scope, const std::string& id) {
  const auto* cases = entry.find("cases");
  const auto* device = entry.find("device");
  const auto matches = [](const Node& globs, const std::string& text) {
    return std::ranges::any_of(globs.as_list(),
                               [&](const Node& glob) { return glob_match(glob.text, text); });
  };
  // With no device yet every entry is read, so that its faults show on any machine.
  return cases != nullptr && matches(*cases, id) &&
         (device == nullptr || scope.device() == nullptr || matches(*device, scope.device()->key));
}

}  // namespace

void check_override(const Node& entry, const Strings& ids) {
  if (entry.is(Node::Kind::invalid)) return;
  const auto* cases = entry.find("cases");
  const auto* reason = entry.find("reason");
  if (cases == nullptr) entry.fail("an override needs 'cases', a glob on case ids");
  if (reason == nullptr || (reason->is(Node::Kind::text) && trim(reason->text).empty()))
    entry.fail("an override needs a 'reason', for its reviewer");
  const auto* mode = entry.find("mode");
  if (entry.find("accept") == nullptr && entry.find("gate") == nullptr && mode == nullptr)
    entry.fail("an override needs 'accept', 'gate' or 'mode'");
  if (mode != nullptr && mode->text != "warn") mode->fail(R"('mode' must be "warn")");
  for (const auto& glob : cases->as_list()) {
    if (ids.empty() ||
        std::ranges::any_of(ids, [&](const auto& id) { return glob_match(glob.text, id); }))
      continue;
    glob.fail(
        fmt::format("'{}' matches no case of this spec, whose ids are like {}", glob.text, ids[0]));
  }
}

std::vector<const Node*> overrides_for(const Scope& scope, const std::string& id) {
  std::vector<const Node*> entries;
  if (scope.context().overrides == nullptr) return entries;
  for (const auto& entry : scope.context().overrides->items) {
    if (applies(entry, scope, id)) entries.push_back(&entry);
  }
  return entries;
}

}  // namespace gpubench::spec
