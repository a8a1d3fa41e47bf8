"""Random excerpts of the training set, as other voices might speak them and other rooms and microphones record them."""
