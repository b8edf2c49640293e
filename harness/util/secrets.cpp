#include "util/secrets.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "util/text.hpp"

namespace gpubench {
namespace {

std::set<std::string>& used_variables() {
  static std::set<std::string> names;
  return names;
}

}  // namespace

void note_environment_use(const std::string& name) { used_variables().insert(name); }

std::string without_secrets(std::string text) {
  constexpr std::array hints{"token", "secret", "password", "passwd", "credential",
                             "_key",  "apikey", "auth",     "jwt"};
  for (char** entry = environ; *entry != nullptr && !text.empty(); ++entry) {
    const std::string_view whole = *entry;
    const std::string name(whole.substr(0, whole.find('=')));
    const auto value = whole.substr(std::min(whole.size(), name.size() + 1));
    const bool has_login = mentions(value, "://") && mentions(value, "@");
    const bool is_secret = has_login || used_variables().contains(name) ||
                           std::ranges::any_of(hints, [lowered = lower(name)](const char* hint) {
                             return mentions(lowered, hint);
                           });
    if (is_secret && value.size() >= 8)
      text = replace_all(std::move(text), value, "{env." + name + "}");
  }
  return text;
}

}  // namespace gpubench
