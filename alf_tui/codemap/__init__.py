"""The code map: definitions, references and imports of a commit. `atlas.Atlas` is the way in."""
