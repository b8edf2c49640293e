#include "report/formats.hpp"

#include "store/results_file.hpp"

namespace gpubench::report {

std::string render(const Results& run, Format format) {
  switch (format) {
    case Format::json:
      break;
  }
  return store::to_json(run);
}

}  // namespace gpubench::report
