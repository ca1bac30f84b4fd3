"""The kinds of rewriter that `train-style` trains, one in each file."""
