#!/usr/bin/env bash
# starmg apply: identities that show each option to reach the operator.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

make_inputs() {
    generate_links 4x4x4x6 U.npy
    has_layout U.npy c16 "6, 4, 4, 4, 4, 3, 3"
    npy random wilson1.npy 1 1 "6, 4, 4, 4, 4, 3"
    npy random wilson2.npy 2 1 "6, 4, 4, 4, 4, 3"
    npy random staggered1.npy 3 1 "6, 4, 4, 4, 1, 3"
    npy random staggered2.npy 4 1 "6, 4, 4, 4, 1, 3"
}

# applied FAMILY OUTPUT OPTION...
applied() {
    starmg apply --gauge U.npy --in "${1}1.npy" --out "$2" "${@:3}"
}

reports_the_norms() {
    local norm2
    applied wilson b.npy "${clover[@]}" --json
    has_layout b.npy c16 "6, 4, 4, 4, 4, 3"
    read -r norm2 _ < <(npy dot b.npy b.npy)
    is '(a * a / b - 1) ^ 2 < 1e-24' "$(result out_norm)" "$norm2"
}

# <y, M x> = <M^+ y, x>, to the rounding of sums of this length
has_its_adjoint() {
    local left right
    applied "$1" mx.npy "${@:2}"
    starmg apply --gauge U.npy --in "${1}2.npy" --out my.npy "${@:2}" --dagger
    read -ra left < <(npy dot "${1}2.npy" mx.npy)
    read -ra right < <(npy dot my.npy "${1}1.npy")
    is '(a - c) ^ 2 + (b - d) ^ 2 < 1e-22 * (a * a + b * b)' "${left[@]}" "${right[@]}"
}

parities_are_orthogonal() {
    applied wilson even.npy "${clover[@]}" --schur even
    applied wilson odd.npy "${clover[@]}" --schur odd
    applied wilson asymmetric.npy "${clover[@]}" --schur odd --asymmetric
    equal "0 0" "$(npy dot even.npy odd.npy)"
    equal "0 0" "$(npy dot even.npy asymmetric.npy)"
    differs asymmetric.npy odd.npy
}

# The result is the double-precision one to the tolerance, but not to a thousandth of it.
rounds_to() {
    applied wilson rounded.npy "${clover[@]}" --precision "$1"
    has_layout rounded.npy c8 "6, 4, 4, 4, 4, 3"
    is 'a <= b && a > b / 1000' "$(npy error rounded.npy b.npy)" "$2"
}

# relates matches|differs FAMILY OPTION... -- OPTION...
relates() {
    local relation=$1 family=$2 first=()
    shift 2
    while [[ $1 != -- ]]; do
        first+=("$1")
        shift
    done
    applied "$family" first.npy "${first[@]}"
    applied "$family" second.npy "${@:2}"
    "$relation" first.npy second.npy 1e-13
}

changes_the_result() {
    applied wilson changed.npy "${clover[@]}" "$@"
    differs changed.npy b.npy
}

keeps_the_result() {
    applied wilson kept.npy "${clover[@]}" "$@"
    cmp kept.npy b.npy
}

applies_to_a_batch() {
    local header=128 spinor=$((6 * 64 * 12 * 16))
    npy random batch1.npy 1 1 "3, 6, 4, 4, 4, 4, 3"
    applied batch bs.npy "${clover[@]}"
    has_layout bs.npy c16 "3, 6, 4, 4, 4, 4, 3"
    { head -c $header b.npy && tail -c $spinor batch1.npy; } >last1.npy
    { head -c $header b.npy && tail -c $spinor bs.npy; } >from-batch.npy
    applied last alone.npy "${clover[@]}"
    matches from-batch.npy alone.npy 1e-15
}

clover=(--operator clover --kappa 0.13 --csw 1.7)
check "inputs" make_inputs
check "--json" reports_the_norms
check "a batch" applies_to_a_batch
check "the adjoint of twisted clover" has_its_adjoint wilson \
    --operator twisted-clover --kappa 0.13 --csw 1.7 --mu 0.2 --boundary 0.3,0,0.5,1
check "the adjoint of a Schur form" has_its_adjoint wilson "${clover[@]}" --schur odd
check "the adjoint of K M" has_its_adjoint staggered --operator hisq --mass 0.1 --kd
check "--schur and --asymmetric" parities_are_orthogonal
check "single precision" rounds_to single 2e-6
check "half precision" rounds_to half 5e-4
check "quarter precision" rounds_to quarter 5e-2
check "time is antiperiodic by default" keeps_the_result --boundary 0,0,0,1
ranks=2 check "2 ranks along y" keeps_the_result --ranks 1x2x1x1
check "--boundary-t periodic" changes_the_result --boundary-t periodic
check "--anisotropy" changes_the_result --anisotropy 0.5
check "--csw-time" changes_the_result --csw-time 1
check "clover without csw is Wilson" relates matches wilson \
    --operator clover --kappa 0.13 --csw 0 -- --operator wilson --kappa 0.13
check "--inverse-on-the-fly" relates matches wilson \
    "${clover[@]}" --schur even --inverse-on-the-fly -- "${clover[@]}" --schur even
check "--u0" relates differs staggered \
    --operator asqtad --mass 0.1 --u0 0.86 -- --operator asqtad --mass 0.1
finish
