"""The vocabulary that every other part shares: channels, takes, characters and poses."""
