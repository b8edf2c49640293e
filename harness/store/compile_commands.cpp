#include "store/compile_commands.hpp"

#include "store/archive.hpp"

namespace gpubench::store {

void fields(auto& field, CompileCommand& v) {
  field("directory", v.directory, Presence::required);
  field("file", v.file, Presence::required);
  field("command", v.command);
  field("arguments", v.arguments);
}

std::vector<CompileCommand> read_compile_commands(const fs::path& path) {
  const auto origin = display_path(path);
  return read_value<std::vector<CompileCommand>>(
      parse_json(read_text(path, std::size_t{1} << 30), origin), origin);
}

}  // namespace gpubench::store
