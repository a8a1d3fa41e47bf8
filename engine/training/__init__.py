"""Making the training set, fitting the model and measuring it."""
