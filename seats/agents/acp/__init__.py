"""Agents that speak the Agent Client Protocol: one adapter, and a small module of facts for each CLI."""
