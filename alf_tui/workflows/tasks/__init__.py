"""The standing tasks. Each is a workflow with triggers, written on the same kit as a person's own."""
