"""A seeded mutation fuzzer for every parser of ours. `__main__` tells how to run it for longer."""
