"""accelerate launch recipes/train_blind.py MODEL --hide gender names --dataset D --output_dir O"""

import sys

from hf_disentangle.cli import main

if __name__ == "__main__":
    sys.exit(main(["blind", *sys.argv[1:]]))
