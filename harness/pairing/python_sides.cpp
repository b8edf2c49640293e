#include "pairing/python_sides.hpp"

#include "util/error.hpp"
#include "util/regex.hpp"

namespace gpubench::pairing {

void refuse_shared_install(const Case& old) {
  static const Regex installs(
      R"(\bpip3? install [^;&|]*(-e |--editable|\.+(\[\S*\])?( |;|$))|setup\.py (develop|install)\b)");
  static const Regex elsewhere(R"((-m venv|uv venv|virtualenv) |--(target|prefix)\b| -t )");
  const auto line = join(old.build, " ");
  if (installs.is_in(line) && !elsewhere.is_in(line))
    throw InputError(
        "the baseline revision of " + old.id +
        " would install itself over the current code, in the Python environment that both use. "
        "Install the project as editable before the run, "
        "and let 'build' make only its extension modules, as `setup.py build_ext --inplace` does");
}

Strings with_bytecode(Strings files) {
  for (const fs::path source : Strings(files)) {
    const auto cache = source.parent_path() / "__pycache__";
    if (source.extension() != ".py" || !fs::is_directory(cache)) continue;
    for (const auto& entry : fs::directory_iterator(cache)) {
      if (entry.path().extension() == ".pyc" && source_of_bytecode(entry) == source)
        files.push_back(entry.path());
    }
  }
  return files;
}

fs::path source_of_bytecode(const fs::path& file) {
  if (file.parent_path().filename() != "__pycache__") return file;
  return file.parent_path().parent_path() / (split(file.filename().string(), '.')[0] + ".py");
}

}  // namespace gpubench::pairing
