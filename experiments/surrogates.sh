#!/usr/bin/env bash
# The runs behind docs/colombo_2021.md. Finished runs are skipped.
# Usage: experiments/surrogates.sh DATA OUTPUT [PART ...]
# Parts: sentiment fair_happydb fair_amazon fair_longer categories gender
set -euo pipefail
data=$1 output=$2 parts=("${@:3}")
here=$(dirname "$0")
configs=$here/../recipes/configs/paper
weights=(0.3 2 10 50)
cheaper=(--per_device_train_batch_size 64 --critic_steps 3)

# The corpus, and its shared autoencoder's flags.
autoencoder() {
  local folder=$output/autoencoders/$1
  [[ -f $folder/README.md ]] ||
    hf-disentangle train-style --config "$configs/sentiment.yaml" --dataset "$data/$1" --output_dir "$folder" \
      --objective none --schedule joint --no_final_scores --save_strategy no --tiered_softmax true --num_layers 1 \
      --vocab_size 2000 --lr_scheduler_type linear --train_sampling_strategy group_by_length "${@:2}"
  corpus=(--dataset "$data/$1" --start_from "$folder")
}
narrow=(--hidden_size 64 --latent_size 96 --learning_rate 0.008 --max_length 32 --max_steps 1500)
yelp() { autoencoder yelp --learning_rate 0.005 --max_length 24 --max_steps 2500; }
yelp_domains() { autoencoder yelp_domains --attribute_column category "${narrow[@]}"; }
happydb() { autoencoder happydb --attribute_column gender "${narrow[@]}"; }
amazon() {
  autoencoder amazon --attribute_column category "${narrow[@]}" --max_length 48 --max_steps 1000 --vocab_size 4000 \
    --per_device_train_batch_size 64
}

keep_results() { cp "$output/$part/results.csv" "${RESULTS:-$here/results}/$part.csv"; }

# The command, and the flags that all curves share. `paper` and `default` hold each recipe's own.
curves() {
  local sweep=(hf-disentangle sweep "$@" "${corpus[@]}" --output_dir "$output/$part" --save_strategy no --jobs "${JOBS:-1}")
  paper+=("${cheaper[@]}")
  "${sweep[@]}" "${paper[@]}" --objectives none --mi_weights 0
  "${sweep[@]}" "${paper[@]}" --objectives adversarial vclub kl renyi --mi_weights "${weights[@]}"
  "${sweep[@]}" "${default[@]}" --name default
  keep_results
}

# The paper's corpus has equally common classes, so these are weighted to be.
fair_recipe=(--config "$configs/dial_sentiment.yaml" --latent_size 32 --balance_attribute true --learning_rate 0.003
  --critic_learning_rate 0.003)
classify() {
  paper=("${fair_recipe[@]}" --max_steps 300)
  # λ = 0 shows what the default's narrow z and rebalancing do alone.
  default=(--per_device_train_batch_size 64 --max_steps 600 --mi_weights 0 "${weights[@]}")
  curves train-fair --seeds 0 1 2 --brief_scores "$@"
}
country=(--label_column social --attribute_column country --max_length 32)
fair_happydb() { happydb && classify "${country[@]}"; }
fair_amazon() { amazon && classify --label_column sentiment --attribute_column category --max_length 48; }

# Are the runs merely too short? One λ and one seed, for ten times the steps.
fair_longer() {
  happydb
  hf-disentangle sweep train-fair "${corpus[@]}" "${country[@]}" "${fair_recipe[@]}" "${cheaper[@]}" --max_steps 3000 \
    --objectives adversarial vclub kl renyi --mi_weights 10 --seeds 0 --brief_scores \
    --output_dir "$output/$part" --save_strategy no --jobs "${JOBS:-1}"
  keep_results
}

# The attribute, the steps, and the flags of the paper's recipe.
generate() {
  paper=(--config "$configs/$part.yaml" --max_steps "$2" "${@:3}")
  default=(--max_steps $(($2 * 3 / 2)) --objectives renyi --mi_weights "${weights[@]}")
  curves train-style --attribute_column "$1" --conditional_scores --num_beams 1 --max_eval_rows 2000 \
    --language_model distilbert/distilgpt2 --max_fluency_rows 100
}
sentiment() { yelp && generate sentiment 500 --alphas 1.3 1.5 1.8; }
categories() { yelp_domains && generate category 400; }
gender() { happydb && generate gender 400; }

[[ ${#parts[@]} -gt 0 ]] || parts=(sentiment fair_happydb fair_amazon fair_longer categories gender)
for part in "${parts[@]}"; do "$part"; done
