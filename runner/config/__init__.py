"""Hydra composes; frozen, validated specs come out."""
