"""Quantum-inspired kernel SVMs for biomedical data."""
