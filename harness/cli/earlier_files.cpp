#include "cli/earlier_files.hpp"

namespace gpubench::cli {

EarlierFiles::EarlierFiles(const Strings& files) {
  for (const auto& file : files) {
    auto& state = states_[resolved(file)];
    if (fs::exists(file)) state = State{read_if_present(file), fs::last_write_time(file)};
  }
}

void EarlierFiles::restore() const {
  for (const auto& [file, state] : states_) {
    std::error_code ignored;
    if (!state) {
      fs::remove(file, ignored);
      continue;
    }
    write_atomically(file, state->bytes);
    fs::last_write_time(file, state->date, ignored);
  }
}

}  // namespace gpubench::cli
