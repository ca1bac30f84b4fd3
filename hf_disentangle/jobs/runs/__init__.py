"""What every training run shares: its common settings, its folder, and its steps from checks to card."""
