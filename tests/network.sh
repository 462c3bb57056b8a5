#!/usr/bin/env bash
# Two ranks in network namespaces of their own, which can reach each other only by TCP over a virtual
# cable, write the same files as one rank.
if [[ ${1-} == --agent ]]; then
    # Open MPI calls this in place of ssh, with a host and a command.
    exec ip netns exec second unshare --uts sh -c "hostname second; ${*:3}"
fi
if [[ ${1-} != --inside ]]; then
    # All that the test sets up lies in these namespaces, and ends with them.
    isolated=(unshare --net --mount --uts)
    if ! command -v ip >/dev/null || ! "${isolated[@]}" true 2>/dev/null; then
        echo "1..0 # SKIP needs iproute2, and the right to make namespaces"
        exit
    fi
    exec "${isolated[@]}" "$0" --inside
fi
agent="$(realpath "$0") --agent"
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

connect() {
    mount -t tmpfs none /run
    hostname first
    ip netns add second
    ip link add near type veth peer name far netns second
    ip address add 10.77.0.1/24 dev near
    ip -n second address add 10.77.0.2/24 dev far
    ip link set lo up
    ip link set near up
    ip -n second link set lo up
    ip -n second link set far up
}

bytes_on_the_cable() {
    awk '$1 == "near:" { print $2 + $10 }' /proc/net/dev
}

solves_across_the_cable() {
    local job=(solve --generate 4x4x4x8 --sweeps 2 --operator clover --kappa 0.13 --block 2x2x2x2 --nvec 8 --source point)
    export STARPU_NCPU=1 STARPU_NCUDA=0
    starmg "${job[@]}" --out alone.npy
    mpirun_flags=(--host "10.77.0.1,10.77.0.2" --mca plm_rsh_agent "$agent" --mca btl "self,tcp"
        --mca btl_tcp_if_include 10.77.0.0/24 --mca oob_tcp_if_include 10.77.0.0/24)
    ranks=2 starmg "${job[@]}" --out across.npy
    cmp alone.npy across.npy
    is 'a > 1e7' "$(bytes_on_the_cable)"
}

check "two hosts" connect
check "a multigrid solve over TCP" solves_across_the_cable
finish
