#!/usr/bin/env bash
# Two ranks in network namespaces of their own, which can reach each other only by TCP over a virtual
# cable, write the same files as one rank.
if [[ ${1-} == --agent ]]; then
    # The launcher calls this in place of ssh, with a host and a command. Like ssh, it hands on none
    # of StarPU's variables.
    unset "${!STARPU_@}"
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
script=$(realpath "$0")
tracer=$PWD/src/trace/starmg-trace
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

connect() {
    mount -t tmpfs none /run
    # UCX finds its network devices there.
    mount -t sysfs none /sys
    hostname first
    ip netns add second
    ip link add near type veth peer name far netns second
    ip address add 10.77.0.1/24 dev near
    ip -n second address add 10.77.0.2/24 dev far
    ip link set lo up
    ip link set near up
    ip -n second link set lo up
    ip -n second link set far up
    # A link takes up to a second to report that it runs, and UCX ignores it until then.
    for _ in {1..100}; do
        [[ $(ip link show near) != *"state UP"* || $(ip -n second link show far) != *"state UP"* ]] || return 0
        sleep 0.1
    done
    fail "the cable does not come up"
}

# Sets the launcher's flags for a rank on each host.
use_both_hosts() {
    printf '#!/bin/bash\nexec %q --agent "$@"\n' "$script" >agent
    chmod +x agent
    if is_open_mpi; then
        mpirun_flags=(--host "10.77.0.1,10.77.0.2" --mca plm_rsh_agent "$PWD/agent" --mca btl "self,tcp"
            --mca btl_tcp_if_include 10.77.0.0/24 --mca oob_tcp_if_include 10.77.0.0/24
            -x STARPU_NCPU -x STARPU_NCUDA -x STARPU_WORKERS_NOBIND -x STARPU_MPI_NOBIND)
    else
        mpirun_flags=(-hosts "10.77.0.1,10.77.0.2" -launcher rsh -launcher-exec "$PWD/agent" -iface near
            -genv UCX_TLS "self,tcp")
    fi
}

bytes_on_the_cable() {
    awk '$1 == "near:" { print $2 + $10 }' /proc/net/dev
}

solves_across_the_cable() {
    local job=(solve --generate 4x4x4x8 --sweeps 2 --operator clover --kappa 0.13 --block 2x2x2x2 --nvec 8 --source point)
    starmg "${job[@]}" --out alone.npy
    use_both_hosts
    ranks=2 starmg "${job[@]}" --out across.npy
    cmp alone.npy across.npy
    is 'a > 1e7' "$(bytes_on_the_cable)"
}

# The flags have -x, with which Open MPI refuses some ways to list more variables.
traces_across_the_cable() {
    use_both_hosts
    # shellcheck disable=SC2016 # the ranks expand these
    "$tracer" --record-only "a trace" "$launch" "${mpirun_flags[@]}" -n 2 \
        sh -c 'echo "$STARPU_FXT_TRACE" >"$STARPU_FXT_PREFIX/prof_file_$(hostname)"'
    equal 1 "$(<"a trace/prof_file_first")"
    equal 1 "$(<"a trace/prof_file_second")"
}

export STARPU_NCPU=1 STARPU_NCUDA=0
check "two hosts" connect
check "a multigrid solve over TCP" solves_across_the_cable
check "a trace is recorded on both hosts" traces_across_the_cable
finish
