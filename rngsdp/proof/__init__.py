"""All that the false-alarm bound rests on, once the words are uniform."""
