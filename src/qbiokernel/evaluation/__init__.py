"""Tuning, metrics and tests of significance, the same for every kernel and every benchmark."""
