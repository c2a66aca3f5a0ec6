source "$(dirname "$0")/common.sh"

mount -t tmpfs tmpfs /run
ip netns add one
ip netns add two
ip link add link1 netns one type veth peer link2 netns two
for host in 1:one 2:two; do
  ip -n "${host#*:}" address add "10.0.0.${host%:*}/24" dev "link${host%:*}"
  ip -n "${host#*:}" link set "link${host%:*}" up
  ip -n "${host#*:}" link set lo up
done

# This stands for ssh. Each host has its own name, network and shared memory.
cat >on <<'END'
#!/bin/bash
[[ $1 == 10.0.0.1 ]] && host=one || host=two
exec ip netns exec $host unshare --uts --ipc --mount \
  sh -c "hostname $host; mount -t tmpfs tmpfs /dev/shm; ${*:2}"
END
chmod +x on
launch() {
  ./on 10.0.0.1 mpirun --allow-run-as-root --mca plm_rsh_agent "$PWD/on" --host 10.0.0.1:2,10.0.0.2:2 --bind-to none -x PATH \
    convoy run jets.toml --mpi --resume --device cpu --report report.json
}
ranks_on() { ip netns pids "$1" | grep -xFf <(pgrep -x convoy); }

launch &>first.log &
await has_commit .
[[ $(ranks_on one | wc -l) == 2 && $(ranks_on two | wc -l) == 2 ]]
kill -KILL "$(ranks_on two | sed -n 1p)"
if wait $!; then false; fi
[[ ! -e jets.csv ]]

launch &>second.log
grep -q 'resuming:' second.log
grep -q '"ranks":4' report.json
cmp jets.csv "$here/expected/jets.csv"
