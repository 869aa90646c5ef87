"""From an ECG recording to labelled beats. For research; not a medical device."""
