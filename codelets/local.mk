# One codelet per stage.
