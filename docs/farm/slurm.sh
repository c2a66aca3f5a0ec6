#!/bin/bash
#SBATCH --job-name=jets
#SBATCH --array=0-9
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --time=2:00:00
#SBATCH --requeue

# A task that is pre-empted goes on where it was. When all have ended:
#   convoy merge jets.csv shard{0..9}/jets.csv
exec convoy run jets.toml --resume \
  --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --output-dir "shard$SLURM_ARRAY_TASK_ID"
