#pragma once

namespace gpubench::smi {

inline constexpr const char* mps_warning =
    "MPS is running, so counts may include other clients' work and be too high; stop it with "
    "`echo quit | nvidia-cuda-mps-control`";

/// Whether a CUDA program started now would find an MPS daemon.
bool is_mps_running();

}  // namespace gpubench::smi
