"""Training the network that reads lips from sound. `scripts/train_face.py` runs it."""
