#!/usr/bin/env bash
# Runs the gate as a Slurm job array, and exits with the verdict of all its shards.
#
#   gate.sh SHARDS SPEC... [FLAG...]
#
# The current folder must be one that the nodes share. Choose a partition or a GPU model with
# sbatch's own variables, such as SBATCH_PARTITION, or SBATCH_GRES=gpu:h100:1.
set -euo pipefail

if [[ $1 == --task ]]; then
  exec gpubench run "${@:3}" --ci --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --out "$2/$SLURM_ARRAY_TASK_ID.json"
fi

mkdir -p gpubench-out
shards=$(mktemp -d "$PWD/gpubench-out/shards-XXXXXX")
# A shard that fails still leaves its results, and the report names one that left none.
sbatch --wait --job-name=gpubench --array="1-$1" --gres="${SBATCH_GRES:-gpu:1}" \
  --output="$shards/%a.log" "$0" --task "$shards" "${@:2}" || true
exec gpubench report "$shards" --out gpubench-out/results.json --report html=gpubench-out/report.html
