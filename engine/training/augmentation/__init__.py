"""Random excerpts of the tape, as other voices might speak them and other rooms and microphones record them."""
