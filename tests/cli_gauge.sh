#!/usr/bin/env bash
# starmg gauge: other codes' files, conversion and generation.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

# agrees_with_manifest FILE FORMAT DIMS PLAQUETTE LINK_TRACE
agrees_with_manifest() {
    local dims=() checksum=verified
    [[ $1 != julia* ]] || dims=(--dims "$3")
    [[ $1 != julia* && $2 != ddalphaamg && $2 != openqcd ]] || checksum=none
    starmg gauge --gauge "$data/gauge/$1" "${dims[@]}" --json
    equal "\"$2\"" "$(result format)"
    equal "[${3//x/,}]" "$(result dims)"
    equal "\"$checksum\"" "$(result checksum)"
    near "$(result plaquette)" "$4" 1e-12
    near "$(result link_trace)" "$5" 1e-12
}

conversion_keeps_the_links() {
    starmg gauge --generate 4x2x6x8 --sweeps 2 --out "a b.npy" --json
    local plaquette
    plaquette=$(result plaquette)
    has_layout "a b.npy" c16 "8, 6, 2, 4, 4, 3, 3"

    ranks=3 starmg gauge --gauge "a b.npy" --out copy.npy --json
    equal '"npy"' "$(result format)"
    equal "[4,2,6,8]" "$(result dims)"
    equal "$plaquette" "$(result plaquette)"
    cmp "a b.npy" copy.npy

    starmg gauge --gauge copy.npy --precision single --out single.npy
    holds stdout "^plaquette +${plaquette:0:10}"
    has_layout single.npy c8 "8, 6, 2, 4, 4, 3, 3"
    matches single.npy copy.npy 6e-8
}

seed_decides_the_field() {
    starmg gauge --generate 4x4x4x4 --sweeps 2 --seed 5 --out first.npy
    ranks=2 starmg gauge --generate 4x4x4x4 --sweeps 2 --seed 5 --out again.npy
    starmg gauge --generate 4x4x4x4 --sweeps 2 --seed 6 --out other.npy
    cmp first.npy again.npy
    differs other.npy first.npy
}

# Here and below, the tolerance is four standard deviations of one field of this size.
thermalises() {
    starmg gauge --generate 8x8x8x8 --sweeps 25 --json
    near "$(result plaquette)" 0.5937 0.008
}

# At strong coupling the plaquette is beta / 18 + beta^2 / 216.
follows_beta() {
    starmg gauge --generate 8x8x8x8 --beta 0.9 --sweeps 4 --json
    near "$(result plaquette)" 0.05375 0.006
}

boundary_is_for_operators() {
    generate_links 2x2x2x2 stored.npy
    starmg gauge --gauge stored.npy --boundary-t antiperiodic --out written.npy
    holds stderr "warning: --boundary-t"
    cmp stored.npy written.npy
}

folded_sign_is_reported() {
    local file=gauge/quda_8x8x8x4.scidac
    local job=(coarsen --gauge "$data/$file" --operator wilson --kappa 0.1 --block 4x4x4x4 --nvec 1)
    needs_data $file
    starmg gauge --gauge "$data/$file" --json
    equal true "$(result sign_folded)"
    starmg "${job[@]}" --quiet --out by-default
    equal "" "$(<stderr)"
    starmg "${job[@]}" --boundary-t periodic --out as-stored
    diff -r by-default as-stored
}

extents_must_be_given() {
    needs_data gauge/julia_8x8x8x8.ildg
    refuses "--dims" gauge --gauge "$data/gauge/julia_8x8x8x8.ildg" --out unwritten
}

# checksum_notices_damage FILE OFFSET
checksum_notices_damage() {
    needs_data "gauge/$1"
    cat "$data/gauge/$1" >damaged
    overwrite damaged "$2" '\x55'
    ranks=2 refuses "damaged: .*checksum" gauge --gauge damaged --out unwritten
}

reads_unverified_on_request() {
    {
        printf '%s\n' BEGIN_HEADER DIMENSION_{1..4}" = 2" "DATATYPE = 4D_SU3_GAUGE_3x3" \
            "CHECKSUM = 1" END_HEADER
        head -c $((16 * 4 * 9 * 8)) /dev/zero
    } >stale
    refuses "checksum.*--no-verify" gauge --gauge stale --out unwritten
    ranks=2 starmg gauge --gauge stale --no-verify --json
    equal '"mismatch" true' "$(result checksum) $(result no_verify)"
    equal 1 "$(grep -c "warning: stale: .*checksum" stderr)" "warnings"
}

# A warning about the home directory comes first, and must not hide this one.
warns_of_a_stale_plaquette() {
    needs_data gauge-variants/stale_plaquette.ildg
    HOME=/proc XDG_CACHE_HOME='' STARPU_HOME='' \
        starmg gauge --gauge "$data/gauge-variants/stale_plaquette.ildg" --json
    holds stderr "warning: .*plaquette"
}

manifest=$data/gauge/MANIFEST.tsv
if [[ -r $manifest ]]; then
    while IFS=$'\t' read -r file format dims _ plaquette link_trace _; do
        check "$file" agrees_with_manifest "$file" "$format" "$dims" "$plaquette" "$link_trace"
    done < <(tail -n +2 "$manifest")
else
    check "other codes' files" needs_data gauge/MANIFEST.tsv
fi
check "conversion to .npy" conversion_keeps_the_links
check "--seed" seed_decides_the_field
check "the plaquette at beta = 6.0" thermalises
check "the plaquette at beta = 0.9" follows_beta
check "--boundary-t" boundary_is_for_operators
check "links that hold the antiperiodic sign" folded_sign_is_reported
check "a file without extents" extents_must_be_given
check "a damaged MILC file, on 2 ranks" checksum_notices_damage milc_6x6x6x6_hisq_le.milc 300000
check "--no-verify" reads_unverified_on_request
check "a stale plaquette" warns_of_a_stale_plaquette
finish
