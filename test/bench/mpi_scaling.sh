#!/usr/bin/env bash
# Times the jets job on 400 files of 300 events, on one rank and on eight, each of one thread.
# The files are one and the same, hence --force. 'convoy' has to be on the path.
set -euo pipefail
config=$(dirname "$(readlink -f "$0")")/../../config
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

sample=$config/data/ttbar_100.hepmc3.gz
zcat "$sample" "$sample" "$sample" >events
for i in {1..400}; do ln events "in$i.hepmc"; done

for ranks in 1 8; do
  TIMEFORMAT="$ranks ranks: %R s, with the start of MPI"
  time mpirun --allow-run-as-root --bind-to none -n $ranks convoy run "$config/jets.toml" 'in*.hepmc' \
    --mpi --force --device cpu --threads 1 --output-dir $ranks 2>&1 | grep 'events in'
done
cmp 1/jets.csv 8/jets.csv
