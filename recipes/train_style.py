"""accelerate launch recipes/train_style.py --dataset D --attribute_column C --output_dir O [--config YAML]"""

import sys

from hf_disentangle.cli import main

if __name__ == "__main__":
    sys.exit(main(["train-style", *sys.argv[1:]]))
