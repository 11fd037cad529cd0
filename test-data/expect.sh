#!/bin/sh
# Renews the numbers that the workflows' tests expect, after a change that is meant to alter them.
# A file expected/STEP.FILE, with _ for - in STEP, is renewed if it exists. Run: uv run sh test-data/expect.sh [WORKFLOW...]
set -eu
cd "$(dirname "$0")/../workflows"
[ $# -gt 0 ] || set -- $(dirname */*.cwl)
for name; do
    out=$(mktemp -d)
    cwltool --quiet --no-container --outdir "$out" "$name/$name.cwl" "$name/job.yml" >/dev/null
    for kept in "$name"/expected/*; do
        file=${kept##*/}
        cp "$out/$(echo "${file%%.*}" | tr _ -)/${file#*.}" "$kept"
    done
    rm -r "$out"
done
cd .. && python -m evocast.generate
