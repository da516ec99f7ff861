"""A job is one supervised process, which outlives the engine that started it."""
