"""Each job timed beside its peers, on the same data and one thread."""
