"""python recipes/train_eraser.py MODEL --dataset D --attribute_column C --output_dir O"""

import sys

from hf_disentangle.cli import main

if __name__ == "__main__":
    sys.exit(main(["train-eraser", *sys.argv[1:]]))
