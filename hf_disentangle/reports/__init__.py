"""What several jobs' results share: the gate, the provenance, the page and the card."""
