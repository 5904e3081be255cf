"""Self-stabilizing rings: rules, daemons, runs and exact analysis."""
