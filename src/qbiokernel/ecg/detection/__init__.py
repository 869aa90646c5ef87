"""Finding the heartbeats of a signal, and the stretches in which none can be found."""
