#include "store/cmake_presets.hpp"

#include <set>

#include "store/archive.hpp"

namespace gpubench::store {
namespace {

using Presets = std::map<std::string, Json>;
using Values = std::map<std::string, std::string>;

/// A member that is a list, or one item in place of a list.
Json list_in(const Json& object, const char* key) {
  if (!object.is_object() || !object.contains(key)) return Json::array();
  return object[key].is_array() ? object[key] : Json::array({object[key]});
}

std::string text_of(const Json& value) {
  if (value.is_object()) return text_of(value.value("value", Json()));
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void gather(const fs::path& file, std::set<fs::path>& seen, Presets& presets) {
  if (!fs::exists(file) || !seen.insert(resolved(file)).second) return;
  const auto json = parse_json(read_text(file, std::size_t{1} << 24), display_path(file));
  for (const auto& preset : list_in(json, "configurePresets")) {
    if (preset.contains("name") && preset["name"].is_string()) presets[preset["name"]] = preset;
  }
  for (const auto& included : list_in(json, "include")) {
    if (included.is_string())
      gather(file.parent_path() / included.get<std::string>(), seen, presets);
  }
}

/// A preset's own value goes before its parents', and the first parent's before the second's.
void inherit(const Presets& presets, const Json& name, std::set<std::string>& seen,
             Values& variables, Values& environment) {
  if (!name.is_string() || !presets.contains(name) || !seen.insert(name).second) return;
  const auto& preset = presets.at(name);
  for (const auto& own : list_in(preset, "cacheVariables")) {
    for (const auto& [variable, value] : own.items())
      variables.try_emplace(variable, text_of(value));
  }
  if (preset.contains("toolchainFile"))
    variables.try_emplace("CMAKE_TOOLCHAIN_FILE", text_of(preset["toolchainFile"]));
  for (const auto& own : list_in(preset, "environment")) {
    for (const auto& [variable, value] : own.items())
      environment.try_emplace(variable, text_of(value));
  }
  for (const auto& parent : list_in(preset, "inherits"))
    inherit(presets, parent, seen, variables, environment);
}

void fill_from(const Values& environment, Values& variables) {
  for (const auto& [name, value] : environment) {
    if (const auto variable = cache_variable_from(name); !variable.empty())
      variables.try_emplace(variable, value);
  }
  for (auto& [variable, text] : variables) {
    for (const auto& [name, value] : environment)
      text = replace_all(text, "$env{" + name + "}", value);
  }
}

}  // namespace

std::string cache_variable_from(const std::string& name) {
  static const Values filled{{"CC", "CMAKE_C_COMPILER"},
                             {"CXX", "CMAKE_CXX_COMPILER"},
                             {"CUDACXX", "CMAKE_CUDA_COMPILER"},
                             {"CUDAHOSTCXX", "CMAKE_CUDA_HOST_COMPILER"},
                             {"CUDAARCHS", "CMAKE_CUDA_ARCHITECTURES"},
                             {"CFLAGS", "CMAKE_C_FLAGS"},
                             {"CXXFLAGS", "CMAKE_CXX_FLAGS"},
                             {"CUDAFLAGS", "CMAKE_CUDA_FLAGS"},
                             {"LDFLAGS", "CMAKE_EXE_LINKER_FLAGS"}};
  if (name.starts_with("CMAKE_")) return name;
  return filled.contains(name) ? filled.at(name) : "";
}

CmakePresets read_cmake_presets(const fs::path& folder) {
  Presets presets;
  std::set<fs::path> files;
  gather(folder / "CMakePresets.json", files, presets);
  CmakePresets all;
  for (const auto& [name, preset] : presets) {
    std::set<std::string> seen;
    Values environment;
    inherit(presets, name, seen, all[name], environment);
    fill_from(environment, all[name]);
  }
  return all;
}

}  // namespace gpubench::store
