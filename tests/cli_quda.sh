#!/usr/bin/env bash
# coarsen and apply against QUDA's own results, from $STARMG_DATA/quda.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

# QUDA rounds each term of its sums to fixed point.
tolerance=2e-4

# parameter KEY, of the current case and without quotes; empty if the case has none
parameter() {
    json "$folder/params.json" "$1" 2>/dev/null | tr -d '"[]' || true
}

# Sets `operator` to the options for the case. Its links hold every phase already.
describe_operator() {
    local type
    type=$(parameter operator)
    operator=(--operator "$type")
    case $type in
    coarse) operator+=(--from "$inputs") ;;
    staggered) operator+=(--fat-links "$inputs/U.npy") ;;
    asqtad) operator+=(--fat-links "$inputs/U.npy" --long-links "$inputs/L.npy") ;;
    *) operator+=(--gauge "$inputs/U.npy" --boundary-t periodic) ;;
    esac
    local keys=(kappa csw mu) key value
    [[ -z $(parameter mass) ]] || keys=(mass)
    for key in "${keys[@]}"; do
        value=$(parameter "$key")
        [[ -z $value ]] || operator+=("--$key" "$value")
    done
}

agrees_with_quda() {
    local folder=$data/quda/$1 inputs operator coarsening=() form=() y_from file
    needs_data "quda/$1"
    inputs=$data/quda/$(parameter inputs)
    y_from=$(parameter Y_from)
    describe_operator
    [[ $(parameter pc) == false ]] || coarsening=(--even-odd) form=(--schur even)
    [[ $(parameter kd) == false ]] || coarsening=(--kd) form=(--kd)

    starmg coarsen "${operator[@]}" "${coarsening[@]}" --mu-factor "$(parameter mu_factor)" \
        --block "$(parameter block_xyzt)" --vectors "$inputs/V.npy" --inverse --out "$1"
    starmg apply --operator coarse --from "$1" --in "$inputs/csrc.npy" --out "$1/Mcsrc.npy"
    [[ ! -e $folder/Msrc.npy ]] ||
        starmg apply "${operator[@]}" "${form[@]}" --in "$inputs/src.npy" --out "$1/Msrc.npy"

    for file in "$folder"/*.npy "$inputs/V.npy" ${y_from:+"$data/quda/$y_from/Y.npy"}; do
        matches "$1/${file##*/}" "$file" $tolerance
    done
}

takes_qudas_clover_term() {
    local inputs=$data/quda/inputs_wilson
    needs_data quda/clover
    starmg apply --gauge "$inputs/U.npy" --boundary-t periodic --operator clover --kappa 0.125 \
        --clover "$inputs/clover.npy" --in "$inputs/src.npy" --out Msrc.npy
    matches Msrc.npy "$data/quda/clover/Msrc.npy" $tolerance
}

for name in wilson clover clover_pc twisted_mass{,_pc}{,_mufactor} twisted_clover{,_pc} \
    staggered{,_kd} asqtad{,_kd} coarse{,_pc}; do
    check "$name" agrees_with_quda "$name"
done
check "--clover" takes_qudas_clover_term
finish
