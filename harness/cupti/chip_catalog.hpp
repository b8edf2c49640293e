#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "counters/profiler.hpp"

struct CUpti_Profiler_Host_Object;

namespace gpubench::cupti {

using Image = std::vector<std::uint8_t>;

/// The names as CUPTI takes them; valid while `names` is.
std::vector<const char*> c_strings(const Strings& names);

/// CUPTI's host API for one chip: schedules metrics into passes, and decodes what was counted.
class ChipCatalog final : public counters::Catalog {
 public:
  explicit ChipCatalog(std::string chip);

  std::string chip() const override { return chip_; }
  std::optional<std::int64_t> passes(const Strings& metrics) override;
  const Strings& base_names() override;
  MetricInfo describe(const std::string& metric) override;
  std::string suggest(const std::string& metric) override;

  /// The schedule of these metrics for the profiler; empty if the chip lacks one of them.
  Image& configuration(const Strings& metrics);
  /// The metrics' values in one range of a counter data image.
  std::vector<double> evaluate(const Image& data, const Strings& metrics, std::size_t range = 0);

 private:
  using Host = std::shared_ptr<CUpti_Profiler_Host_Object>;
  Host make_host() const;
  Image configure(const Strings& metrics);

  std::string chip_;
  Host host_;
  bool host_is_configured_ = false;
  std::map<Strings, Image> configurations_;
  Strings bases_;
  std::map<std::string, int> types_;  ///< The `CUpti_MetricType` of each base.
};

}  // namespace gpubench::cupti
