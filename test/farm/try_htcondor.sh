source "$(dirname "$0")/common.sh"

cat >/etc/condor/config.d/50-test.config <<END
use ROLE : Personal
CONDOR_HOST = 127.0.0.1
NETWORK_INTERFACE = 127.0.0.1
ENABLE_IPV6 = false
ALLOW_READ = *
ALLOW_WRITE = *
ALLOW_DAEMON = *
ALLOW_NEGOTIATOR = *
ALLOW_ADMINISTRATOR = *
BASE_CGROUP =
NUM_CPUS = 16
MEMORY = 64000
MACHINE_RESOURCE_GPUs = GPU-0, GPU-1
MACHINE_RESOURCE_INVENTORY_GPUs =
RUNBENCHMARKS = false
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
UPDATE_INTERVAL = 2
END
rm -rf /var/spool/condor/* /var/log/condor/*
install -d -o condor /run/condor /run/lock/condor /var/lock/condor
condor_master
is_ready() { condor_q && [[ $(condor_status -autoformat Name) ]]; }
await is_ready

as_user condor_submit -terse htcondor.sub
await has_commit shard3
as_user condor_vacate_job -constraint 'ProcId == 3'
condor_wait jets.log
check_shards shard3.log
