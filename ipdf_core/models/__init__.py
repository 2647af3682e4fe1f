"""Gaussian mixtures, their statistics, subspaces and hidden Markov models."""
