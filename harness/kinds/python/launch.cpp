#include "kinds/python/launch.hpp"

#include "compile/digest.hpp"
#include "process/programs.hpp"
#include "store/protocol.hpp"
#include "util/environment.hpp"

namespace gpubench::kinds {

std::string PythonLaunch::recipe() const {
  Strings words{interpreter, folder, kernels, store::to_json(start)};
  for (const auto& [name, value] : environment) append(words, {name, value});
  return join(words, "\n");
}

PlainProcess PythonLaunch::process(const Machine& machine, const PythonStart& how) const {
  const bool on_gpu = machine.device().can().run_kernels;
  auto variables = environment;
  // On the host device, nothing would wait for work on a GPU.
  variables["CUDA_VISIBLE_DEVICES"] = on_gpu ? machine.visible_device() : "";
  // No window must wait to be closed, and JAX must leave memory for the other rounds.
  for (const auto& [name, value] :
       {std::pair{"MPLBACKEND", "Agg"}, {"XLA_PYTHON_CLIENT_PREALLOCATE", "false"}}) {
    if (env(name).empty()) variables.try_emplace(name, value);
  }
  // The user's relative entries are not meant to start from the bench's folder.
  if (auto folders = split(env("PYTHONPATH"), ':'); folders != Strings{""}) {
    for (auto& entry : folders) entry = fs::current_path() / entry;
    variables.try_emplace("PYTHONPATH", join(folders, ":"));
  }
  // PyTorch builds extensions of one name in one folder, whichever revision they are of.
  if (old_side || !start.other.empty())
    variables["TORCH_EXTENSIONS_DIR"] = cache_folder() / "torch-extensions" /
                                        compile::digest(interpreter + start.other).substr(0, 16);
  auto first = how;
  first.device = on_gpu ? "0" : "host";
  return {{{interpreter, process::worker_program().parent_path() / "python/launch.py"},
           folder,
           variables},
          store::to_json(first)};
}

}  // namespace gpubench::kinds
