"""Changes a pretrained model so that it no longer reacts to gendered words or to names."""
