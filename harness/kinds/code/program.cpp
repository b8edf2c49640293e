#include <algorithm>
#include <limits>

#include "kinds/code/reading.hpp"
#include "model/architecture.hpp"
#include "util/cpp_text.hpp"

namespace gpubench::kinds {
namespace {

constexpr std::int64_t max_block_threads = 1024;

/// Reads a program from tables of which each lends its keys to the one before.
class ProgramReader {
 public:
  ProgramReader(std::vector<const Node*> tables, Scope& scope, const UserCode& code)
      : tables_(std::move(tables)), scope_(scope), code_(code) {}

  template <class Step>
  bool read(std::string_view key, const Step& step) const {
    for (const auto* table : tables_) {
      if (table->find(key) == nullptr) continue;
      scope_.read(*table, key, step);
      return true;
    }
    return false;
  }

  Sources sources(bool for_call) const {
    Sources sources{.folder = scope_.context().folder};
    each("source", [&](const Node& node) { sources.files.push_back(source_file(node, for_call)); });
    read("source", [&](const Node& node) {
      const auto prebuilt = [](const auto& file) {
        return kind_of_source(file) == SourceKind::prebuilt;
      };
      if (sources.files.size() > 1 && std::ranges::any_of(sources.files, prebuilt))
        node.fail("a prebuilt file must be the only source");
    });
    each("include", [&](const Node& node) { sources.includes.push_back(existing(node)); });
    each("flags", [&](const Node& node) { sources.flags.push_back(scope_.text(node)); });
    each("link", [&](const Node& node) { sources.link.push_back(library(node)); });
    read("defines", [&](const Node& node) {
      if (!node.is(Node::Kind::table)) return append(sources.defines, scope_.texts(node));
      for (const auto& item : node.items)
        sources.defines.push_back(item.key + "=" + scope_.text(item));
    });
    read("arch", [&](const Node& node) {
      sources.arch = scope_.text(node);
      if (!parse_arch(sources.arch))
        node.fail(fmt::format("'arch' must be like sm_90 or sm_90a, not '{}'", sources.arch));
    });
    read("compile_commands", [&](const Node& node) { sources.compile_commands = existing(node); });
    add_targets(sources);
    return sources;
  }

  Launch launch(const Node& kernel) const {
    Launch launch{.at = kernel.at, .args_at = kernel.at, .kernel = trim(scope_.text(kernel))};
    const auto need = [&](const char* key, const auto& step) {
      if (!read(key, step))
        scope_.attempt(
            [&] { throw SpecError(kernel.key_at, "a kernel needs a 'grid' and a 'block'"); });
    };
    need("grid", [&](const Node& node) {
      launch.grid = extent(node, {std::numeric_limits<int>::max(), 65535, 65535});
    });
    need("block", [&](const Node& node) {
      launch.block_at = node.at;
      launch.block = extent(node, {max_block_threads, max_block_threads, 64});
      const auto threads = launch.block[0] * launch.block[1] * launch.block[2];
      if (threads > max_block_threads)
        node.fail(fmt::format("a block may have {} threads, not {}", max_block_threads, threads));
    });
    read("cluster", [&](const Node& node) {
      launch.cluster = extent(node, {16, 16, 16});
      for (std::size_t i = 0; i < launch.grid.size(); ++i) {
        if (launch.grid[i] % launch.cluster[i] != 0)
          node.fail("each side of the grid must be a multiple of the cluster's");
      }
    });
    read("shared_bytes",
         [&](const Node& node) { launch.shared_bytes = scope_.integer(node, 0, 1 << 20); });
    read("cooperative", [&](const Node& node) { launch.cooperative = scope_.condition(node); });
    read("args", [&](const Node& node) { launch.args_at = node.at; });
    each("args", [&](const Node& node) {
      launch.args.push_back(read_argument(node, scope_, code_.buffers));
    });
    return launch;
  }

 private:
  template <class Step>
  void each(std::string_view key, const Step& step) const {
    read(key, [&](const Node& list) {
      for (const auto& item : list.as_list()) scope_.attempt([&] { step(item); });
    });
  }

  /// What `gpubench_discover_tests` links comes after the spec's own, which so wins.
  void add_targets(Sources& sources) const {
    const auto& targets = scope_.context().targets;
    append(sources.includes, targets.includes);
    append(sources.link, targets.link);
    for (const auto& macro : targets.defines) {
      const auto is_set = [&](const auto& own) {
        return split(own, '=')[0] == split(macro, '=')[0];
      };
      if (std::ranges::none_of(sources.defines, is_set)) sources.defines.push_back(macro);
    }
    const auto names_standard = [](const auto& flag) { return mentions(flag, "-std"); };
    if (!targets.standard.empty() && sources.compile_commands.empty() &&
        std::ranges::none_of(sources.flags, names_standard))
      sources.flags.push_back("-std=c++" + targets.standard);
  }

  /// A path that must exist, unless the bench's `build` may make it.
  std::string existing(const Node& node) const {
    const auto path = scope_.path(node);
    std::error_code ignored;
    if (fs::exists(path, ignored) || code_.is_made_by_build) return path;
    Strings neighbours;
    for (const auto& entry : fs::directory_iterator(path.parent_path(), ignored))
      neighbours.push_back(entry.path().filename());
    node.fail(fmt::format("{} does not exist{}", display_path(path),
                          did_you_mean(path.filename().string(), neighbours)));
  }

  std::string source_file(const Node& node, bool for_call) const {
    const auto kind = kind_of_source(scope_.text(node));
    if (kind == SourceKind::other)
      node.fail(
          "a source is a .cu, .cuh, .cpp or header file, or a prebuilt .cubin, .ptx or .fatbin");
    if (kind == SourceKind::prebuilt && for_call)
      node.fail("a 'call' needs source code; name a prebuilt file's kernel with 'kernel'");
    return existing(node);
  }

  std::string library(const Node& node) const {
    auto name = scope_.text(node);
    const bool file = mentions(name, "/") || mentions(name, ".so") || name.ends_with(".a") ||
                      name.ends_with(".o");
    return file && !name.starts_with('-') ? existing(node) : name;
  }

  Extent extent(const Node& node, const Extent& most) const {
    const auto sides = node.as_list();
    if (sides.empty() || sides.size() > 3)
      node.fail(fmt::format("'{}' has one to three sides, not {}", node.key, sides.size()));
    Extent extent{1, 1, 1};
    for (std::size_t i = 0; i < sides.size(); ++i) extent[i] = scope_.integer(sides[i], 1, most[i]);
    return extent;
  }

  std::vector<const Node*> tables_;
  Scope& scope_;
  const UserCode& code_;
};

}  // namespace

Program read_program(const Node& key, const Node& table, const Node& bench, Scope& scope,
                     const UserCode& code) {
  const ProgramReader reader({&table, &bench}, scope, code);
  Program program{reader.sources(key.key == "call")};
  reader.read("setup", [&](const Node& node) { program.setup = scope.code(node); });
  if (key.key == "call") {
    program.call = scope.code(key);
    if (cpp_tokens(program.call).empty()) key.fail("'call' is empty");
    scope.read(table, "returns", [&](const Node& node) { program.returns = scope.code(node); });
    // A reference kernel may take its launch settings from the bench.
    if (table.find("verify") == nullptr)
      refuse_keys(table, {"grid", "block", "cluster", "shared_bytes", "cooperative", "args"},
                  "'call'", scope);
    return program;
  }
  refuse_keys(table, {"returns"}, "a named kernel", scope);
  if (!reader.read("source", [](const Node&) {}))
    key.fail("a kernel needs a 'source', the file that holds it");
  if (key.key == "kernel") {
    program.launches.push_back(reader.launch(key));
    return program;
  }
  if (key.is(Node::Kind::list) && key.items.empty()) key.fail("'launch' is empty");
  for (const auto& item : key.items) {
    scope.attempt([&] {
      if (item.find("kernel") == nullptr) item.fail("this launch has no 'kernel'");
      program.launches.push_back(
          ProgramReader({&item, &table, &bench}, scope, code).launch(*item.find("kernel")));
    });
  }
  return program;
}

}  // namespace gpubench::kinds
