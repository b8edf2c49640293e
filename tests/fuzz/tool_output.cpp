#include "compile/cubin.hpp"
#include "compile/declarations.hpp"
#include "compile/fatbin.hpp"
#include "compile/option_words.hpp"
#include "diagnose/listing.hpp"
#include "target.hpp"

// What compilers and the disassembler write.
void gpubench::test::fuzz(const std::string& input) {
  if (input.starts_with("\177ELF")) {
    compile::read_cubin(input, input);
  } else if (input.starts_with("P\355U\272")) {
    compile::pick_from_fatbin(input, 90);
  } else {
    diagnose::parse_disassembly(input, "k");
    compile::declared_kernels(input);
    compile::parse_signature(input);
    compile::classify(input);
    compile::shell_words(input);
  }
}
