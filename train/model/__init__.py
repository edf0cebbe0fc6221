"""The networks, and how each is fitted and calibrated."""
