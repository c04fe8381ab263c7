"""Training the network that names speech sounds for the lips. `scripts/train_face.py` runs it."""
