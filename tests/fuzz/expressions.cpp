#include "spec/scope.hpp"
#include "target.hpp"
#include "util/quantities.hpp"

void gpubench::test::fuzz(const std::string& input) {
  parse_percent(input);
  Diagnostics diagnostics;
  spec::Context context{diagnostics};
  spec::Scope scope(context);
  const auto name = spec::flag_node("", "n", "4096");
  const auto node = spec::flag_node(input, "value", input);
  scope.define("n", name);
  scope.attempt([&] { scope.text(node); });
  scope.attempt([&] { scope.duration(node, 0); });
  scope.attempt([&] { spec::to_string(scope.value(node)); });
  diagnostics.throw_if_any();
}
