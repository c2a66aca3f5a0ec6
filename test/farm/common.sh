# What the three tests share. Each works in a folder of its own.
set -Eeuo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cd "$(mktemp -d -p "$here")"
cp "$here"/{jets.toml,slurm.sh,htcondor.sub} .
PATH=$PATH:/opt/convoy/bin
trap 'tail -n 20 ./*.log ./*.out 2>/dev/null' ERR

await() {
  local deadline=$((SECONDS + 180))
  until "$@" &>/dev/null; do ((SECONDS < deadline)); sleep 0.05; done
}
has_commit() { compgen -G "$1/jets.csv.pieces/*.commit"; }

# The batch systems run no job of root's.
as_user() {
  id physicist &>/dev/null || useradd --create-home physicist
  chown physicist . ./*
  setpriv --reuid physicist --regid physicist --init-groups env HOME=/home/physicist USER=physicist "$@"
}

# The argument is the log of the shard that was interrupted.
check_shards() {
  grep -q 'resuming:' "$1"
  convoy merge jets.csv shard{0..9}/jets.csv
  cmp jets.csv "$here/expected/jets.csv"
}
