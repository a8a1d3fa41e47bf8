"""What the training and the measuring of both video systems share."""
