"""Model cards, terminal summaries and the audit's page."""
