"""Pictures, charts, the frame player and the labs."""
