#!/usr/bin/env bash
# Bad files, shapes and values: one line, status 2 on every rank, and no output.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

readonly npy_header_bytes=128

make_inputs() {
    generate_links 4x4x4x8 U.npy
    head -c 50000 U.npy >short.npy
    echo "plaquette 0.59" >notes.txt
    npy random V.npy 1 1 "8, 4, 4, 4, 4, 3, 2"
    npy random zeros.npy 1 0 "8, 4, 4, 4, 4, 3, 2"
    npy random small.npy 1 1 "4, 4, 4, 4, 4, 3, 2"
    npy random staggered.npy 1 1 "8, 4, 4, 4, 1, 3"
    npy random huge.npy 1 1e200 "8, 4, 4, 4, 4, 3"
    npy random singular.npy 1 0 "8, 4, 4, 4, 2, 6, 6"

    local site=$((((7 * 4 + 3) * 4 + 2) * 4 + 1))
    cp V.npy nan.npy
    overwrite nan.npy $((npy_header_bytes + site * 24 * 16)) '\xff\xff\xff\xff\xff\xff\xff\xff'
    starmg "${coarsen[@]}" --vectors V.npy --out earlier
}

keeps_the_earlier_output() {
    cp -r earlier target
    ranks=2 refuses "is zero" "${coarsen[@]}" --vectors zeros.npy --out target
    diff -r earlier target
}

notices_an_edited_operator() {
    cp -r earlier edited
    overwrite edited/Y.npy $npy_header_bytes '\x01\x02\x03'
    refuses "Y.npy.*checksum" coarsen --operator coarse --from edited --block 1x1x1x2 --nvec 2 \
        --out unwritten
}

# Coarsening then derives backward links from forward ones, which is wrong for this operator.
false_symmetry_fails_the_check() {
    starmg "${coarsen[@]}" --vectors V.npy --even-odd --out asymmetric
    sed -i 's/"symmetric": false/"symmetric": true/' asymmetric/manifest.json
    ranks=2 stops_with 1 "Galerkin check failed" \
        coarsen --operator coarse --from asymmetric --quiet --block 1x1x1x2 --nvec 2 --out unwritten
}

clover=(--gauge U.npy --operator clover --kappa 0.13)
coarsen=(coarsen "${clover[@]}" --block 2x2x2x2)
out=(--out unwritten)
check "inputs" make_inputs

check "a missing file" refuses "absent: .*No such file" gauge --gauge absent "${out[@]}"
check "a text file" refuses "notes.txt: is not a NERSC" gauge --gauge notes.txt "${out[@]}"
ranks=2 check "a truncated file, on 2 ranks" refuses "short.npy: .*truncated" \
    gauge --gauge short.npy "${out[@]}"
check "wrong --dims" refuses "4x4x4x8.*4x4x8x4" gauge --gauge U.npy --dims 4x4x8x4 "${out[@]}"
check "vectors as links" refuses "V.npy: has shape" gauge --gauge V.npy "${out[@]}"
check "an edited coarse operator" notices_an_edited_operator

ranks=4 check "an aggregate that does not divide, on 4 ranks" refuses "3 along x.*1, 2, 4" \
    coarsen "${clover[@]}" --block 3x4x4x4 --nvec 2 "${out[@]}"
check "the same, before a long generation" refuses "3 along t.*1, 2, 4, 8" \
    coarsen --generate 8x8x8x8 --sweeps 1000000 "${clover[@]:2}" --block 4x4x4x3 --nvec 2 \
    "${out[@]}"
check "too many vectors" refuses "97 vectors.*96 components" "${coarsen[@]}" --nvec 97 "${out[@]}"
check "long links on short aggregates" refuses "long links.*2 along y" \
    coarsen --gauge U.npy --operator hisq --mass 0.01 --block 4x2x4x4 --nvec 2 "${out[@]}"
check "vectors of another lattice" refuses "small.npy .*4x4x4x4.*4x4x4x8" \
    "${coarsen[@]}" --vectors small.npy "${out[@]}"
check "a spinor of another operator" refuses "staggered.npy .*1, 3.*4, 3" \
    apply "${clover[@]}" --in staggered.npy "${out[@]}"

ranks=2 check "a NaN that only rank 1 reads" refuses 'nan.npy: .*\(1, 2, 3, 7\) is NaN' \
    "${coarsen[@]}" --vectors nan.npy --ranks 1x1x1x2 --precision half "${out[@]}"
check "a singular clover term" refuses '\(0, 0, 0, 0\) is singular' \
    "${coarsen[@]}" --clover singular.npy --even-odd --vectors V.npy "${out[@]}"
check "values that overflow" refuses "huge.npy.*too large" \
    apply "${clover[@]}" --in huge.npy "${out[@]}"
check "a failed check has status 1, on 2 ranks" false_symmetry_fails_the_check
check "a failure keeps the earlier output" keeps_the_earlier_output

check "--out below a file" refuses "U.npy/a/b: .*Not a directory" \
    "${coarsen[@]}" --nvec 2 --out U.npy/a/b
check "--out in a missing directory" refuses "unwritten/U.npy: .*No such file" \
    gauge --gauge U.npy --out unwritten/U.npy
check "a directory as the output file" refuses "earlier: is a directory" \
    gauge --gauge U.npy --out earlier
finish
