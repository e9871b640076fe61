"""Kairo: a registry of prompts, features, configuration and AI models."""
