#include "model/array_file.hpp"
#include "target.hpp"

void gpubench::test::fuzz(const std::string& input) {
  parse_npy_header(input, input.size() % 2 == 0 ? std::optional(Element::bf16) : std::nullopt);
}
