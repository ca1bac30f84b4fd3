"""accelerate launch recipes/train_fair.py --dataset D --attribute_column C --label_column L --output_dir O"""

import sys

from hf_disentangle.cli import main

if __name__ == "__main__":
    sys.exit(main(["train-fair", *sys.argv[1:]]))
