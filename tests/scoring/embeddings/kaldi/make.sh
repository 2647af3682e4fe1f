#!/bin/sh
# Writes this folder's files with Kaldi's own programs (conda-forge's kaldi 5.5), from the
# synthetic vectors of tests/synthetic_embeddings.py. Run it from the project's root.
set -e
here=$PWD/tests/scoring/embeddings/kaldi
work=$(mktemp -d)
python -c "import pathlib, tests.synthetic_embeddings as s; s.write_recipe(pathlib.Path('$work'), 8)"
cd "$work"
awk '{ids[$2] = ids[$2] " " $1} END {for (s in ids) print s ids[s]}' dev/utt2spk | sort > dev/spk2utt

prepared() {
    echo "ark:ivector-subtract-global-mean mean.vec $1 ark:- |
        transform-vec transform.mat ark:- ark:- | ivector-normalize-length ark:- ark:- |"
}
ivector-mean scp:dev/xvector.scp mean.vec.txt
copy-vector --binary=true mean.vec.txt mean.vec
ivector-compute-lda --total-covariance-factor=0.0 --dim=5 scp:dev/xvector.scp ark:dev/utt2spk transform.mat
ivector-compute-plda ark:dev/spk2utt "$(prepared scp:dev/xvector.scp)" plda
copy-matrix --binary=false transform.mat transform.mat.txt
ivector-copy-plda --binary=false plda plda.txt
ivector-mean ark:test/spk2utt scp:test/xvector.scp ark:models.ark ark:num_utts.ark
ivector-plda-scoring --normalize-length=true --num-utts=ark:num_utts.ark plda \
    "$(prepared ark:models.ark)" "$(prepared scp:test/xvector.scp)" \
    "cut -d ' ' -f 1,2 test/model_trials |" scores
cp mean.vec* transform.mat* plda* scores "$here"
rm -r "$work"
