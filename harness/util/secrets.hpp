#pragma once

#include <string>

namespace gpubench {

/// Notes that a spec used an environment variable, whose value may then show in a compiler's words.
void note_environment_use(const std::string& name);
/// Another program's output, fit to be stored: the value of each variable that a spec used, or
/// whose name suggests a secret, becomes `{env.NAME}`. Values under eight characters stay.
std::string without_secrets(std::string text);

}  // namespace gpubench
