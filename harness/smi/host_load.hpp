#pragma once

namespace gpubench::smi {

/// Measures how busy other programs keep the machine.
class HostLoad {
 public:
  HostLoad();
  /// The average number of cores used since construction, but not by this program or its children.
  double other_cores() const;

 private:
  double start_ns_;
  double others_s_;
};

}  // namespace gpubench::smi
