#!/usr/bin/env bash
# The runs behind docs/shibaev_2023.md. Finished runs are skipped.
# Usage: experiments/architectures.sh YELP OUTPUT [PART ...], with any of: texar shifted tian shen choose study penalty
set -euo pipefail
yelp=$(realpath "$1") output=$2 parts=("${@:3}")
here=$(dirname "$0")
configs=$here/../recipes/configs/architectures

sweep() {
  hf-disentangle sweep train-style --dataset "$yelp" --attribute_column sentiment --output_dir "$output/${folder:-runs}" \
    --seeds 0 1 2 --jobs "${JOBS:-1}" --no_final_scores --vocab_size 2000 --max_length 24 \
    --embedding_size 64 --latent_size 96 --style_size 32 --filters 32 --train_sampling_strategy group_by_length \
    --encoder_dropout 0.1 --decoder_dropout 0.1 --output_dropout 0 --save_steps 400 --save_total_limit 1 "$@"
}
attentive=(--max_steps 1300 --reconstruction_share 0.55 --per_device_train_batch_size 32 --learning_rate 0.003
  --lr_scheduler_type warmup_stable_decay --lr_scheduler_kwargs '{"num_decay_steps": 200}' --max_grad_norm 1)

texar() { sweep "${attentive[@]}" --classifier_weight 0.3 --configs "$configs"/{baseline,zdiscr}.yaml; }
shifted() { sweep "${attentive[@]}" --classifier_weight 0.3 --configs "$configs"/{sae,sae_zdiscr}.yaml; }
tian() { sweep "${attentive[@]}" --configs "$configs"/tian_*.yaml; }

# Without attention it learns slowly, and only a narrow z makes it use the style.
shen() {
  sweep --configs "$configs/shen.yaml" --max_steps 3200 --reconstruction_share 0.875 --per_device_train_batch_size 64 \
    --learning_rate 0.007 --lr_scheduler_type linear --adam_beta1 0.9 --max_grad_norm 5 --encoder_dropout 0.3 \
    --latent_size 48 --style_size 80 --filters 16
}

# The result's name, the sweep, and flags. It runs inside OUTPUT, so that the result holds no path.
measure() {
  (cd "$output" && hf-disentangle study "${@:2}" --dataset "$yelp" --attribute_column sentiment --output_dir "studies/$1")
  cp "$output/studies/$1/study.csv" "${RESULTS:-$here/results}/$1.csv"
}
choose() { measure architectures_validation runs --split validation --max_rows 1000; }
study() { measure architectures runs --references_column references; }

# On the best in validation. Its task loss is summed over tokens, so λ = 12 is about λ = 1 elsewhere.
penalty() {
  folder=penalty sweep "${attentive[@]}" --configs "$configs/tian_without_lm.yaml" --objectives renyi --mi_weights 3 30
  measure penalty penalty --references_column references
}

[[ ${#parts[@]} -gt 0 ]] || parts=(texar shifted tian shen choose study penalty)
for part in "${parts[@]}"; do "$part"; done
