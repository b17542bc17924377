"""The published methods, their baselines and their experiments, from the default's parts."""
