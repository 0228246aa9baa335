"""Small learned models that judge facts. They need only numpy, and their weights are in `data/`."""
