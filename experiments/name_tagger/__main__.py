"""Makes the package's name tagger and its lists. docs/people.md names the corpora that DATA holds.

python -m experiments.name_tagger lists                # hf_disentangle/people/resources/names.json, ordinary_words.txt
python -m experiments.name_tagger teach --data DATA    # the large tagger's readings
python -m experiments.name_tagger train --data DATA    # hf_disentangle/people/resources/tagger.safetensors
"""

import argparse
from pathlib import Path

from hf_disentangle.people.names import RESOURCES
from hf_disentangle.people.small_tagger import ADAPTER

from .examples import Examples
from .lists import write_lists
from .teacher import write_readings
from .training import train

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("step", choices=["lists", "teach", "train"])
parser.add_argument("--data", type=Path, default=Path("data"))
parser.add_argument("--readings", type=Path, default=Path("readings.jsonl"))
parser.add_argument("--output", type=Path, default=ADAPTER)
parser.add_argument("--start", type=Path, help="An adapter to go on from.")
parser.add_argument("--steps", type=int, default=3300)
parser.add_argument("--learning_rate", type=float, default=1.5e-3)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
if args.step == "lists":
    write_lists(RESOURCES)
elif args.step == "teach":
    write_readings(args.data, args.readings)
else:
    train(Examples(args.data, args.readings, args.seed), args.output, args.steps, args.learning_rate, args.start)
