source "$(dirname "$0")/common.sh"

cat >/etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
SlurmdParameters=config_overrides
AuthInfo=cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
END
echo 'Name=gpu File=/dev/null,/dev/zero' >/etc/slurm/gres.conf
echo 'CgroupPlugin=disabled' >/etc/slurm/cgroup.conf
ip address add 10.0.0.1/32 dev lo # Slurm finds no address on a host that has only 127.0.0.1.
mkdir spool state
install -d -o munge /run/munge
setpriv --reuid munge --regid munge --init-groups munged --force
slurmctld
slurmd
is_idle() { sinfo --noheader --format %T | grep -x idle; }
await is_idle

job=$(as_user sbatch --parsable slurm.sh)
await has_commit shard3
scontrol requeue "${job}_3"
is_done() { [[ ! $(squeue --noheader) ]]; }
await is_done
check_shards "slurm-${job}_3.out"
