"""One module or package a workflow, with its prompts beside it."""
