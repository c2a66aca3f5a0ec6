#!/bin/bash
#SBATCH --job-name=jets
#SBATCH --array=0-9
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=16G
#SBATCH --export=ALL
#SBATCH --time=2:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

# This is not the size of the array, so that 'sbatch --array=3' runs the same share again.
shards=10

# A task that is pre-empted goes on where it was. When all have ended:
#   convoy merge jets.csv shard{0..9}/jets.csv
exec convoy run jets.toml --resume --device cuda --threads "$SLURM_CPUS_PER_TASK" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --output-dir "shard$SLURM_ARRAY_TASK_ID"
