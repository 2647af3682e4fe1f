#!/bin/sh
# Writes prepared.ark from synthetic cepstra with Kaldi's own programs (conda-forge's kaldi 5.5).
set -e
cd "$(dirname "$0")"
python -c "import kaldiio, numpy; r = numpy.random.default_rng(0); kaldiio.save_ark('raw.ark', {f'u{n}': r.normal(3, 1, (n, 2)).astype('f4') for n in (5, 330)})"
add-deltas --delta-window=3 --delta-order=2 ark:raw.ark ark:- |
    apply-cmvn-sliding --norm-vars=false --center=true --cmn-window=300 ark:- ark:prepared.ark
