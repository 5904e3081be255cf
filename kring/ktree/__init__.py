"""K trees on a ring: the structure, protocols, simulation and exact analysis."""
