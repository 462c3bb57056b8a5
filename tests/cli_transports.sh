#!/usr/bin/env bash
# How the command tells the transport, and what happens when NCCL cannot be used.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"
export NCCL_SOCKET_IFNAME=lo

apply=(bench apply --lattice 4x4x4x8 --repeat 1 --submission --json)

needs_nccl() {
    starmg info --json
    [[ $(result features nccl) == true && $(result cuda_workers) == 1 ]] || skip "needs NCCL and one GPU"
}

names_the_transport() {
    starmg info --json
    equal '"none"' "$(result transport)"
    STARPU_NCUDA=0 ranks=2 starmg info --verbose
    holds stdout '^transport +starpu-mpi'
    holds stderr 'rank 1: the transport is starpu-mpi, not nccl: rank 0 drives 0 GPUs'
}

counts_self_exchange() {
    STARMG_SELF_EXCHANGE=zt starmg "${apply[@]}"
    is 'a == 4 && b == 2 * (128 + 64) * 48' "$(result per_rank messages)" "$(result per_rank message_bytes)"
}

warns_without_a_gpu() {
    STARPU_NCUDA=0 STARMG_TRANSPORT=NCCL ranks=2 starmg "${apply[@]}"
    holds stderr 'warning: the transport is starpu-mpi, not nccl: rank 0 drives 0 GPUs'
}

prefers_nccl_on_a_gpu_of_its_own() {
    needs_nccl
    export STARMG_SELF_EXCHANGE=t
    starmg info --json
    equal '"nccl"' "$(result transport)"
    STARMG_TRANSPORT=starpu-mpi starmg info --json
    equal '"starpu-mpi"' "$(result transport)"
    starmg info --json --memory-cap 1GiB
    equal '"starpu-mpi"' "$(result transport)"
    ranks=2 starmg info --verbose
    holds stderr 'not nccl: rank 0 shares its GPU'
}

# NCCL refuses two ranks of one host on one GPU.
falls_back_if_nccl_refuses() {
    needs_nccl
    STARMG_TRANSPORT=nccl ranks=2 starmg "${apply[@]}"
    holds stderr 'warning: the transport is starpu-mpi, not nccl: NCCL did not start'
}

falls_back_if_one_rank_cannot_start_nccl() {
    needs_nccl
    STARMG_TRANSPORT=nccl timeout 60 "$launch" -n 1 "$program" "${apply[@]}" : \
        -n 1 env NCCL_SOCKET_IFNAME=absent "$program" "${apply[@]}" >stdout 2>stderr
    holds stderr 'not nccl: NCCL did not start on rank 1'
    is 'a == 2' "$(result per_rank messages)"
}

refuses_setting() {
    export "${1?}"
    refuses "$1 must" info
}

check "info and the log name the transport" names_the_transport
check "bench counts self-exchange" counts_self_exchange
check "NCCL without a GPU" warns_without_a_gpu
check "the default on a GPU" prefers_nccl_on_a_gpu_of_its_own
check "NCCL refuses to start" falls_back_if_nccl_refuses
check "NCCL cannot start on one rank" falls_back_if_one_rank_cannot_start_nccl
check "an unknown transport" refuses_setting STARMG_TRANSPORT=ucx
check "an unknown axis" refuses_setting STARMG_SELF_EXCHANGE=1
check "a Schwarz block that does not fit" refuses "level 0: the Schwarz block 3x4x4x4" memory \
    --lattice 8x8x8x8 --smoother schwarz --schwarz-block 3x4x4x4
finish
